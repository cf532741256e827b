"""A Japanese hands-free voice assistant. Programs use `Assistant`; pack authors import from `voice_agent.api`."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from voice_agent.assistant import Assistant, Dialogue, Recognizer, Synthesizer, Turn, UserError, Vad

__all__ = ["Assistant", "Dialogue", "Recognizer", "Synthesizer", "Turn", "UserError", "Vad"]


def __getattr__(name: str) -> Any:
    """At first use, so that `--help` does not wait for the models' libraries."""
    if name not in __all__:
        raise AttributeError(name)
    from importlib import import_module

    return getattr(import_module("voice_agent.assistant"), name)
