"""The bundled packs. Each uses only `voice_agent.api`, as anyone's pack would."""

from pathlib import Path

SPEECH_ADAPTER = Path(__file__).with_name("speech_adapter.npz")  # trained on all of these packs' examples
