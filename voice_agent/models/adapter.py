"""A low-rank change to Whisper's weights, which conversion merges in."""

from pathlib import Path
from typing import NamedTuple

KEPT_TOKENS = "kept_tokens.npy"  # in an adapted model's folder: the tokenizer's id for each of the model's own


class Adapter(NamedTuple):
    file: Path
    strength: float = 1.0
