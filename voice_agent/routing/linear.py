"""A linear classifier over hashed features. Fitting needs scikit-learn; using one needs only NumPy."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from voice_agent.routing.features import Features, Hashes

FLAG_WEIGHT = 0.2
MEANING_WEIGHT = 0.9
_NUDGES, _LESSON_LEAD = 5, 1.8
Floats = NDArray[np.float32]


@dataclass(frozen=True)
class Linear:
    labels: NDArray[np.str_]
    hashes: Hashes  # sorted
    rarity: Floats
    weights: Floats  # a row for each hash, then one for each dimension of the embedding
    bias: Floats

    @classmethod
    def fit(cls, rows: Sequence[Features], labels: Sequence[str], regularization: float = 1.0) -> Linear:
        from scipy import sparse
        from sklearn.exceptions import ConvergenceWarning
        from sklearn.svm import LinearSVC

        hashes, counts = np.unique(np.concatenate([part for row in rows for part in row[:2]]), return_counts=True)
        rarity = (np.log((1 + len(rows)) / (1 + counts)) + 1).astype(np.float32)
        if len(rows) > 5000:  # with plenty of data, a feature seen once is not worth its memory
            hashes, rarity = hashes[counts > 1], rarity[counts > 1]
        width = len(hashes) + (0 if rows[0].meaning is None else len(rows[0].meaning))
        names = np.unique(labels)
        blank = cls(names, hashes, rarity, np.zeros((width, 1), np.float32), np.ones(1, np.float32))
        if len(names) == 1:
            return blank
        columns, values = zip(*map(blank._vector, rows), strict=True)
        starts = np.cumsum([0, *map(len, columns)], dtype=np.int32)
        parts = (np.concatenate(values, dtype=np.float64), np.concatenate(columns, dtype=np.int32), starts)
        del columns, values
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", ConvergenceWarning)
            warnings.filterwarnings("ignore", "The number of unique classes")
            svm = LinearSVC(C=regularization, dual=True, tol=0.05, max_iter=100, random_state=0)
            svm.fit(sparse.csr_matrix(parts, shape=(len(rows), width)), labels)
        weights, bias = svm.coef_.T, svm.intercept_
        if len(names) == 2:
            weights, bias = np.hstack([-weights, weights]), np.hstack([-bias, bias])
        return cls(names, hashes, rarity, np.ascontiguousarray(weights, np.float32), bias.astype(np.float32))

    def nudged(self, lessons: Sequence[tuple[Features, str]]) -> Linear:
        """Changed as little as will put each lesson's label clearly first. Meaning, which all rows share, stays."""
        hashes = np.union1d(self.hashes, np.concatenate([part for row, _ in lessons for part in row[:2]]))
        labels, old = np.union1d(self.labels, [label for _, label in lessons]), np.searchsorted(hashes, self.hashes)
        rarity, columns = np.full(len(hashes), self.rarity.max(), np.float32), np.searchsorted(labels, self.labels)
        weights = np.zeros((len(hashes) + len(self.weights) - len(self.hashes), len(labels)), np.float32)
        bias = np.full(len(labels), -1, np.float32)
        rarity[old], bias[columns] = self.rarity, self.bias
        weights[np.ix_([*old, *range(len(hashes), len(weights))], columns)] = self.weights
        new = Linear(labels, hashes, rarity, weights, bias)
        for features, label in [*lessons] * _NUDGES:
            margins, wanted = new.margins(features), labels.tolist().index(label)
            lead, margins[wanted] = margins[wanted], -np.inf
            rows, values = new._vector(features._replace(meaning=None))
            rarest = values * (rarity[rows] / rarity.max()) ** 2  # what this lesson shares with others moves least
            step = np.clip(_LESSON_LEAD - lead + margins.max(), 0, None) / (2 * rarest @ values + 1e-9)
            weights[rows, wanted] += step * rarest
            weights[rows, margins.argmax()] -= step * rarest
        return new

    def margins(self, features: Features) -> Floats:
        columns, values = self._vector(features)
        return values @ self.weights[columns] + self.bias

    def _vector(self, features: Features) -> tuple[NDArray[Any], Floats]:
        grams, flags = self._columns(features.grams), self._columns(features.flags)
        rarity = self.rarity[grams]
        # Unseen n-grams count towards the length, so that one familiar word in strange talk weighs little.
        unseen = (len(features.grams) - len(grams)) * float(self.rarity[0] if not len(grams) else rarity.mean()) ** 2
        columns = [grams, flags]
        values = [rarity / np.sqrt(rarity @ rarity + unseen + 1e-9), np.full(len(flags), FLAG_WEIGHT)]
        if features.meaning is not None:
            columns.append(np.arange(len(self.hashes), len(self.hashes) + len(features.meaning)))
            values.append(features.meaning * MEANING_WEIGHT)
        return np.concatenate(columns, dtype=np.int32), np.concatenate(values, dtype=np.float32)

    def _columns(self, hashes: Hashes) -> NDArray[np.intp]:
        at = np.minimum(np.searchsorted(self.hashes, hashes), len(self.hashes) - 1)
        return at[self.hashes[at] == hashes]
