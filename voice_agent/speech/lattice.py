"""How well sequences of phonemes fit a clip: the best CTC path, for many alternatives at once."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from voice_agent.speech.phoneme_head import Scores
from voice_agent.speech.phonemes import BLANK, ENDS, GOES_ON, PHONEMES

_LEAST = -20.0  # no one frame rules a phoneme out
_IMPOSSIBLE = -1e4
_BLANK, _ENDS, _GOES_ON = map(PHONEMES.index, (BLANK, ENDS, GOES_ON))


class Way(NamedTuple):
    """One way to fill a place in a sentence."""

    written: str
    phonemes: Sequence[int]


Place = Sequence[Way]


class Lattice:
    """A path is, for each moment, the best score of having said all its phonemes by then. The best of all scores 0."""

    def __init__(self, scores: Scores) -> None:
        self._given = scores
        self.scores = np.maximum(scores, _LEAST)
        self.scores[:, _BLANK] = np.logaddexp.reduce(self.scores[:, [_BLANK, _ENDS, _GOES_ON]], axis=1)
        self.scores[:, [_ENDS, _GOES_ON]] = _LEAST
        self.best = self.scores.max(axis=1)
        self._sums = np.pad((self.scores - self.best[:, None]).cumsum(axis=0).T, ((0, 0), (1, 0)))
        self.start: Scores = self._sums[_BLANK]

    @cached_property
    def backwards(self) -> Lattice:
        return Lattice(self._given[::-1])

    @property
    def goes_on(self) -> float:
        """The chance that the voice breaks off in mid-sentence, by its tone."""
        ends, goes_on = np.exp(self._given[:, [_ENDS, _GOES_ON]]).sum(axis=0)
        return float(goes_on / (ends + goes_on + 1e-3))

    @property
    def blur(self) -> float:
        """The probability that the best path lacks, for each of its phonemes."""
        return float(-self.best.sum() / (np.count_nonzero(self.scores.argmax(axis=1)) + 3))

    def after(self, paths: Scores, place: Place) -> Scores:
        """Each of the paths, continued in each way: (ways, paths, moments)."""
        continued, blank = np.repeat(paths[None], len(place), axis=0), self._sums[_BLANK]
        for step in range(max(len(way.phonemes) for way in place)):
            going = [index for index, way in enumerate(place) if len(way.phonemes) > step]
            sums = self._sums[[place[index].phonemes[step] for index in going], None]
            said = np.full((len(going), *paths.shape), _IMPOSSIBLE, np.float32)
            said[..., 1:] = np.maximum.accumulate(continued[going] - sums, axis=-1)[..., :-1] + sums[..., 1:]
            continued[going] = np.maximum.accumulate(said - blank, axis=-1) + blank
        return continued

    def through(self, path: Scores, places: Sequence[Place]) -> Scores:
        """The path continued in whichever ways fit best."""
        for place in places:
            path = self.after(path[None], place).max(axis=(0, 1))
        return path

    def before(self, rest: Scores, places: Sequence[Place]) -> Scores:
        """`through` for a path that runs backwards from the end."""
        mirrored = [[Way("", way.phonemes[::-1]) for way in place] for place in reversed(places)]
        return self.backwards.through(rest, mirrored)

    def fillings(self, path: Scores, places: Sequence[Place], rest: Scores, most: int) -> list[tuple[str, float]]:
        """The best ways through the places, between a path and one that runs backwards, each with its whole score."""
        rests = [rest]
        for place in reversed(places[1:]):
            rests.append(self.before(rests[-1], [place]))
        written, paths, scores = [""], path[None], path[:0]
        for place, ahead in zip(places, reversed(rests), strict=True):
            paths = self.after(paths, place).reshape(-1, len(path))
            every = [start + way.written for way in place for start in written]
            scores = (paths + ahead[::-1]).max(axis=1)
            kept = np.argsort(-scores, kind="stable")[:most]
            written, paths, scores = [every[index] for index in kept], paths[kept], scores[kept]
        return list(zip(written, scores.tolist(), strict=True))
