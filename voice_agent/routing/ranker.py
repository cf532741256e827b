"""The ranker: scores rows of evidence. A reading's score is the sum of its rows', and a softmax calibrates them."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from voice_agent.routing.linear import Floats

READING_WEIGHTS = Path(__file__).with_name("ranker.npz")


class Ranker:
    """One hidden layer, beside a linear term. `training/train_ranker.py` makes the weights."""

    def __init__(self, file: Path = READING_WEIGHTS) -> None:
        with np.load(file) as weights:
            self._columns = {name: column for column, name in enumerate(weights["features"].tolist())}
            self._hidden, self._bias, self._output, self._linear = (
                weights[name].astype(np.float32) for name in ("hidden", "bias", "output", "linear")
            )

    def __call__(self, rows: Sequence[Mapping[str, float]]) -> list[float]:
        inputs = as_matrix(rows, self._columns)
        return (np.maximum(inputs @ self._hidden + self._bias, 0) @ self._output + inputs @ self._linear).tolist()


def as_matrix(rows: Sequence[Mapping[str, float]], columns: Mapping[str, int]) -> Floats:
    matrix = np.zeros((len(rows), len(columns) + 1), np.float32)
    for index, row in enumerate(rows):
        matrix[index, [columns.get(name, -1) for name in row]] = list(row.values())
    return matrix[:, :-1]
