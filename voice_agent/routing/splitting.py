"""The likeliest ways to cut an utterance into clauses, and a clause into attempts."""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np

from voice_agent.agent.examples import CORRECTION, NEW_COMMAND
from voice_agent.japanese.phrase import PAUSE
from voice_agent.routing.analysis import Analysis
from voice_agent.routing.model import OTHER, SPLIT, RouterModel
from voice_agent.routing.reader import BEGINS, CORRECTS, GOES_ON, Structure

Span = tuple[int, int]
_MOST_SPLITS = 4
_NEGLIGIBLE, _AT_A_TELLING_PAUSE, _INSIDE_A_COMPOUND = -6.0, -3.0, -3.0  # log odds


class Split(NamedTuple):
    clauses: list[list[Span]]  # each as its attempts in order: a later attempt corrects the earlier ones
    by_the_reader: float  # log odds against the split that it likes best
    by_the_pack: float  # the same, by the splitter that the pack's own sequences fitted


def splits(analysis: Analysis, structure: Structure, model: RouterModel) -> list[Split]:
    """The uncut utterance is always among them."""
    read = np.log(structure.cuts + 1e-7)
    read -= read[:, [GOES_ON]]
    read[list(_inside_compounds(analysis)), BEGINS] += _INSIDE_A_COMPOUND
    fitted = np.zeros_like(read)
    if model.knows(SPLIT):
        gaps, margins = model.gap_margins(SPLIT, analysis.shape)
        fitted[:, 1:] = -2
        for cut, mark in ((BEGINS, NEW_COMMAND), (CORRECTS, CORRECTION)):
            for index, gap in enumerate(gaps[1:-1] if mark in margins else (), 1):
                fitted[analysis.starts[gap], cut] = margins[mark][index] - margins[OTHER][index]
    else:
        for position in _between_like_things(analysis):
            read[position, BEGINS] = max(read[position, BEGINS], _AT_A_TELLING_PAUSE)
    odds = read + fitted * (structure.cuts[:, [GOES_ON]] < 1)
    beam: list[tuple[float, dict[int, int]]] = [(0.0, {})]
    for position, cut in zip(*np.nonzero(odds[:, 1:] > _NEGLIGIBLE), strict=True):
        place, kind = int(position), int(cut) + 1
        beam += [(score + odds[place, kind], cuts | {place: kind}) for score, cuts in beam if place not in cuts]
        beam = sorted(beam, key=lambda item: -item[0])[: 4 * _MOST_SPLITS]
    chosen = [cuts for score, cuts in beam[:_MOST_SPLITS] if score > beam[0][0] + _NEGLIGIBLE]
    return [
        Split(
            as_clauses(cuts, len(read)),
            *(float(sum(table[cut] for cut in cuts.items()) - table.max(axis=1).sum()) for table in (read, fitted)),
        )
        for cuts in chosen + [{}] * ({} not in chosen)
    ]


def _between_like_things(analysis: Analysis) -> Iterator[int]:
    """The pauses with a number, or a name of one argument, on either side: the reader may not know these words."""
    sorts = [[m.start for m in found if m.exact] for found in analysis.mentions.values()]
    sorts.append([quantity.start for quantity in analysis.quantities])
    edges = [0, *(pause.end() for pause in re.finditer(f"{PAUSE}+(?!$)", analysis.phrase.sound))]
    for start, cut, end in zip(edges, edges[1:], [*edges[2:], len(analysis.phrase.sound)], strict=False):
        if any({at < cut for at in found if start <= at < end} == {True, False} for found in sorts):
            yield cut


def _inside_compounds(analysis: Analysis) -> Iterator[int]:
    """Between two kanji, as in 請求確認, unless something known begins or ends there."""
    known = [(m.start, m.end) for found in analysis.mentions.values() for m in found]
    known += [(term.start, term.end) for term in analysis.terms]
    known += [*analysis.moments, *((quantity.start, quantity.end) for quantity in analysis.quantities)]
    edges = {len(analysis.phrase.sound), *(edge for span in known for edge in span)}
    joints = re.finditer("(?<=[一-鿿]{2})(?=[一-鿿]{2})", analysis.phrase.text)
    return (position for joint in joints if (position := analysis.phrase.position(joint.start())) not in edges)


def as_clauses(cuts: Mapping[int, int], length: int) -> list[list[Span]]:
    clauses: list[list[Span]] = [[]]
    start = 0
    for position, cut in [*sorted(cuts.items()), (length, CORRECTS)]:
        clauses[-1].append((start, position))
        clauses += [[]] * (cut == BEGINS)
        start = position
    return clauses
