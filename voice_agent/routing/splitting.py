"""Where one command ends and the next, or a correction, begins."""

from collections.abc import Iterator
from itertools import pairwise

from voice_agent.agent.examples import CORRECTION, NEW_COMMAND
from voice_agent.japanese.phrase import Phrase
from voice_agent.routing.analysis import NUMBER, Analysis, is_slot
from voice_agent.routing.model import OTHER, SPLIT, RouterModel

_MOST_CUTS = 12
_SHORTEST_PIECE = 4
_ENOUGH = -0.2
# One command has one value and one of each kind of name, so a repeat lowers the margin that a cut needs.
_ENOUGH_BETWEEN_NAMES, _ENOUGH_BETWEEN_NUMBERS = -0.9, -1.3


def split(analysis: Analysis, model: RouterModel) -> Iterator[list[Phrase]]:
    """Each command, as its attempts in order: a later attempt corrects the earlier ones."""
    places, margins = model.gap_margins(SPLIT, analysis.shape)
    candidates = sorted(
        (
            (float(margins[mark][i] - margins[OTHER][i]), gap, mark)
            for mark in (NEW_COMMAND, CORRECTION)
            if mark in margins
            for i, gap in enumerate(places[1:-1], 1)
            if analysis.phrase.starts_word(analysis.starts[gap])
        ),
        reverse=True,
    )
    cuts: dict[int, str] = {}

    def cut(gap: int, mark: str) -> None:
        apart = all(abs(analysis.starts[gap] - analysis.starts[other]) >= _SHORTEST_PIECE for other in cuts)
        if apart and len(cuts) < _MOST_CUTS:
            cuts[gap] = mark

    for margin, gap, mark in candidates:
        if margin > _ENOUGH:
            cut(gap, mark)
    for symbol in dict.fromkeys(filter(is_slot, analysis.shape)):
        enough = _ENOUGH_BETWEEN_NUMBERS if symbol == NUMBER else _ENOUGH_BETWEEN_NAMES
        for first, second in pairwise(i for i, other in enumerate(analysis.shape) if other == symbol):
            best = next((c for c in candidates if first < c[1] <= second and c[0] > enough), None)
            if best and not any(first < gap <= second for gap in cuts):
                cut(*best[1:])
    attempts: list[Phrase] = []
    start = 0
    for gap, mark in [*sorted(cuts.items()), (len(analysis.shape), NEW_COMMAND)]:
        attempts.append(analysis.phrase.cut(start, analysis.starts[gap]))
        start = analysis.starts[gap]
        if mark == NEW_COMMAND:
            yield attempts
            attempts = []
