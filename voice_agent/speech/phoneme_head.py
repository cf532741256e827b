"""A few convolutions that turn the encoder's states into each phoneme's log probability, fifty times a second."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

STATE_SAMPLES = 320  # for each of the encoder's states
WIDTH, DILATIONS = 5, (1, 2, 3)
Scores = NDArray[np.float32]


class PhonemeHead:
    def __init__(self, weights: Mapping[str, Scores]) -> None:
        self._layers = {
            name: (np.ascontiguousarray(weights[f"head.{name}.weight"].T, np.float32), weights[f"head.{name}.bias"])
            for name in ("in", *map(str, DILATIONS), "out")
        }

    @classmethod
    def of(cls, adapter: Path) -> PhonemeHead | None:
        with np.load(adapter) as weights:
            return cls(weights) if "head.in.weight" in weights else None

    def __call__(self, states: Scores) -> Scores:
        x = self._convolve(states, "in")
        for dilation in DILATIONS:
            x += self._convolve(np.maximum(x, 0), str(dilation), dilation)
        x = self._convolve(np.maximum(x, 0), "out")
        return np.asarray(x - np.logaddexp.reduce(x, axis=1, keepdims=True))

    def _convolve(self, x: Scores, name: str, dilation: int = 1) -> Scores:
        taps, bias = self._layers[name]
        padded = np.pad(x, [(len(taps) // 2 * dilation,) * 2, (0, 0)])
        return np.asarray(sum((padded[place * dilation :][: len(x)] @ tap for place, tap in enumerate(taps)), bias))
