"""Speech recognition and synthesis."""

from pathlib import Path

BUNDLED_ADAPTER = Path(__file__).with_name("adapter.npz")  # trained on the bundled packs' examples
