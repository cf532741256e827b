"""The texts that a clip could be: the decoder's, the phrasebook's, and each with the figures that sound best."""

import math
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from voice_agent.speech.figures import Sounding
from voice_agent.speech.transcript import Transcript

_MOST_RIVALS, _RIVAL_MARGIN = 2, 6.0
_TEMPERATURE = 1.5  # the head is too sure of itself
_MISFIT_WEIGHT = 0.3  # beside the decoder's log probability, in choosing between spellings


class Version(NamedTuple):
    text: str
    decoded: Transcript | None  # what the decoder wrote, before any figure was changed; None from the phrasebook
    misfit: float | None = None  # how far its best path falls short of the phonemes' own, as a log probability
    figures_share: float = 1.0  # of the probability of all fillings of its figures

    @property
    def as_a_spelling(self) -> float:
        """Of versions that mean the same, the highest is kept."""
        return (self.decoded.log_probability if self.decoded else -1000) - _MISFIT_WEIGHT * (self.misfit or 0)


def versions(sounding: Sounding, decoded: Transcript | None, *, with_rivals: bool) -> Iterator[Version]:
    """With the best figures, with the decoder's own, and with the nearest rival of one figure or another."""
    best = {index: next(iter(figure.scores)) for index, figure in enumerate(sounding.figures)}
    yield _filled(sounding, best, decoded)
    if decoded:
        yield _filled(sounding, {i: sounding.text[f.start : f.end] for i, f in enumerate(sounding.figures)}, decoded)
    rivals = sorted(
        (figure.scores[best[index]] - score, index, written)
        for index, figure in enumerate(sounding.figures)
        for written, score in list(figure.scores.items())[1:]
    )
    for loss, index, written in rivals[: _MOST_RIVALS * with_rivals]:
        if loss < _RIVAL_MARGIN:
            yield _filled(sounding, best | {index: written}, decoded)


def _filled(sounding: Sounding, fillings: Mapping[int, str], decoded: Transcript | None) -> Version:
    text, misfit, share = sounding.text, -sounding.score, 1.0
    for index, figure in reversed(list(enumerate(sounding.figures))):
        best, its = max(figure.scores.values()), figure.scores[fillings[index]]
        text, misfit = text[: figure.start] + fillings[index] + text[figure.end :], misfit + best - its
        odds = {written: math.exp((score - best) / _TEMPERATURE) for written, score in figure.scores.items()}
        share *= odds[fillings[index]] / sum(odds.values())
    return Version(text, decoded, misfit, share)
