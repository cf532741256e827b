"""Which number goes to which argument: by its unit, its size and the words around it, as the examples show them."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import permutations
from statistics import fmean
from typing import Any, NamedTuple

from voice_agent.agent.arguments import Code, Date, Days, Integer, Length, Minutes, Number, Time, Yen
from voice_agent.agent.tool import Tool
from voice_agent.japanese.phrase import PAUSE, sound_of
from voice_agent.japanese.quantities import COUNT, YEN, Quantity
from voice_agent.japanese.units import agreement, is_foreign, value_in
from voice_agent.routing.analysis import Analysis

_REACH, _MOST_NUMBERS = 9, 5
_LEAST_BARE_YEN = 10_000
_NUMBERED = re.compile("[番号]$")
_PARTICLES = re.compile("(わ|[はがのもおでにね、]|です|って)+$")


@dataclass
class Habits:
    """How one argument's numbers were said in the examples."""

    seen: int = 0
    cues: dict[str, int] = field(default_factory=dict)
    unit: str = ""
    size: float = 0  # the mean logarithm
    spread: float = 2


class Heard(NamedTuple):
    quantity: Quantity
    cues: frozenset[str]
    around: str  # the sound on either side of it, up to the next number


class Bound(NamedTuple):
    value: int | float
    doubtful: bool
    quantity: Quantity


class Binding(NamedTuple):
    values: dict[str, Bound]
    score: float
    evidence: dict[str, float]


def numeric_arguments(tool: Tool) -> dict[str, Number]:
    """Beside a date, days are the length of the period that it names."""
    of_moments = (Minutes, Days) if any(isinstance(kind, Date) for kind in tool.kinds.values()) else (Minutes,)
    return {
        name: kind for name, kind in tool.kinds.items() if isinstance(kind, Number) and not isinstance(kind, of_moments)
    }


def codes_apart(tool: Tool, analysis: Analysis, wants_one: bool = True) -> tuple[list[str], Analysis]:
    """The tool's codes, and the analysis without their digits. Digits alone are a code only when it `wants_one`."""
    if not any(isinstance(kind, Date | Time | Minutes) for kind in tool.kinds.values()):
        analysis = replace(analysis, quantities=analysis.with_moments)
    if not any(isinstance(kind, Code) for kind in tool.kinds.values()):
        return [], analysis
    spans = [(code.code, code.start, code.end) for code in analysis.codes if not code.code.isdigit()]
    text, offsets = analysis.phrase.text, analysis.phrase.offsets
    bare = [q for q in analysis.quantities if not q.unit or _NUMBERED.search(text[offsets[q.start] : offsets[q.end]])]
    is_spare = len(analysis.quantities) > len(numeric_arguments(tool).keys() & set(tool.required))
    if (
        wants_one
        and not spans
        and (first := next((q for q in bare if q.value % 1 == 0 and (q.unit or is_spare)), None))
    ):
        digits = next((code.code for code in analysis.codes if code.start == first.start), str(abs(int(first.value))))
        spans = [(digits, first.start, first.start + 1)]
    free = [q for q in analysis.quantities if not any(start <= q.start < end for _, start, end in spans)]
    return [code for code, _, _ in spans], replace(analysis, quantities=free)


def numbers_heard(analysis: Analysis) -> list[Heard]:
    sound, quantities = analysis.phrase.sound, analysis.quantities[-_MOST_NUMBERS:]
    edges = [(0, 0), *((q.start, q.end) for q in quantities), (len(sound), len(sound))]
    named = [(c.start, c.end) for c in analysis.codes if c.is_certain] + analysis.masked
    heard = []
    for (_, earliest), quantity, (latest, _) in zip(edges, quantities, edges[2:], strict=False):
        digits_end = max(
            (n.end for n in analysis.numbers if quantity.start <= n.start < quantity.end), default=quantity.end
        )
        earliest = max([earliest, *(end for _, end in named if end <= quantity.start - 4)])
        before = _PARTICLES.sub("", sound[earliest : quantity.start]).rpartition(PAUSE)[2][-_REACH:]
        after = sound[digits_end : max(latest, quantity.end)].partition(PAUSE)[0][:_REACH]
        is_last = latest == len(sound) or PAUSE in sound[digits_end:latest]
        cues = {f"<{before[-size:]}" for size in (2, 3, 4) if len(before) >= size}
        cues |= {f">{after[:size]}" for size in (1, 2, 3, 5) if len(after) >= size}
        # A name may stand before its number or after it: 入り数6, and 6個入り.
        cues |= {
            side[at : at + 2]
            for side in (before[-5:], after[: _REACH if is_last else 4])
            for at in range(len(side) - 1)
        }
        heard.append(Heard(quantity, frozenset(cues), f"{before}{PAUSE}{after if is_last else after[:4]}"))
    return heard


def _bound(kind: Number, habits: Habits, quantity: Quantity) -> Bound | None:
    """None if it cannot be this kind of number."""
    if isinstance(kind, Length):
        length = quantity.as_length()
        return Bound(length.value, length.doubtful, quantity) if quantity.is_length else None
    if isinstance(kind, Yen) and not (
        quantity.unit == YEN
        or (not quantity.unit and quantity.value >= min(_LEAST_BARE_YEN, math.exp(habits.size) / 10))
    ):
        return None
    if agreement(quantity, habits.unit) < 0:
        return None
    value, doubtful = value_in(quantity, habits.unit), quantity.doubtful or is_foreign(quantity, kind.unit)
    if isinstance(kind, Integer):
        return Bound(round(value), doubtful or value % 1 != 0, quantity)
    return Bound(float(value), doubtful, quantity)


def magnitude(value: float) -> float:
    return math.log(abs(value) + 1)


def _signs(name: str, kind: Number, habits: Mapping[str, Habits], heard: Heard, bound: Bound) -> dict[str, float]:
    own = habits[name]
    rivals = [other for other_name, other in habits.items() if other_name != name and other.seen]

    def share(its: Habits, cue: str) -> float:
        return (its.cues.get(cue, 0) + 0.3) / (its.seen + 2)

    known = [cue for cue in heard.cues if any(cue in its.cues for its in habits.values())]
    contrast = (
        sum(math.log(share(own, cue) / max(share(rival, cue) for rival in rivals)) for cue in known) if rivals else 0
    )
    names = [sound_of(word) for word in (kind.title, kind.unit) if len(sound_of(word)) > 1]
    return {
        "contrast": contrast / math.sqrt(len(known) or 1),
        "familiar": min(1.0, sum(own.cues.get(cue, 0) for cue in heard.cues) / (2 * own.seen or 1)),
        "titled": any(name in heard.around or name[:3] in heard.around for name in names),
        "unit_agrees": agreement(heard.quantity, own.unit),
        "unit_is_strange": bool(own.unit and own.unit != COUNT) != bool(heard.quantity.unit != COUNT)
        and heard.quantity.unit != "",
        "size_is_off": min(4.0, abs(magnitude(bound.value) - own.size) / own.spread) if own.seen else 0,
        "out_of_range": not kind.allows(bound.value),
    }


_WEIGHTS = {
    "contrast": 1,
    "familiar": 1.5,
    "titled": 2.5,
    "unit_agrees": 1.5,
    "unit_is_strange": -1,
    "size_is_off": -0.9,
    "out_of_range": -2,
}
_FOR_EACH_VALUE, _FOR_THE_ORDER = 4.0, 0.5


def bindings(
    tool: Tool, habits: Mapping[str, Habits], analysis: Analysis, standing: Mapping[str, Any] | None = None
) -> list[Binding]:
    """The likeliest first. `standing` are values that these numbers may correct."""
    kinds, heard = numeric_arguments(tool), numbers_heard(analysis)
    options: dict[tuple[str, int], tuple[Bound, dict[str, float], float]] = {}
    for name, kind in kinds.items():
        for at, number in enumerate(heard):
            if bound := _bound(kind, habits[name], number.quantity):
                signs = _signs(name, kind, habits, number, bound)
                options[name, at] = bound, signs, _FOR_EACH_VALUE + sum(_WEIGHTS[sign] * v for sign, v in signs.items())
    found = []
    for pairs in _pairings(list(kinds), len(heard)):
        if all(pair in options for pair in pairs):
            places = [at for _, at in pairs]
            in_order = places == sorted(places)
            score = sum(options[pair][2] for pair in pairs) + _FOR_THE_ORDER * in_order + 0.05 * sum(places)
            score += sum(name in tool.required for name, _ in pairs) * (not standing)
            score += sum(_as_a_correction(options[pair][0].value, (standing or {}).get(pair[0])) for pair in pairs)
            evidence = {f"number_{sign}": fmean(options[pair][1][sign] for pair in pairs) for sign in _WEIGHTS}
            found.append(
                Binding(
                    {name: options[name, at][0] for name, at in pairs}, score, evidence | {"numbers_in_order": in_order}
                )
            )
    return sorted(found, key=lambda binding: -binding.score)


def _as_a_correction(new: float, old: object) -> float:
    """In 「700じゃなくて720」 the number that stands is the one taken back, and its replacement is usually near it."""
    if not isinstance(old, int | float):
        return 0
    return -6 if new == old else 1.5 - min(3.0, 2 * abs(magnitude(new) - magnitude(old)))


def _pairings(names: Sequence[str], numbers: int) -> Iterator[list[tuple[str, int]]]:
    """Every way to give some of the numbers to some of the arguments."""
    if not names:
        return
    ways = dict.fromkeys(
        permutations([*range(numbers), *[-1] * (len(names[:_MOST_NUMBERS]) - 1)], len(names[:_MOST_NUMBERS]))
    )
    yield from ([(name, at) for name, at in zip(names, way, strict=False) if at >= 0] for way in ways if max(way) >= 0)


def suits(name: str, kind: Number, habits: Mapping[str, Habits], heard: Heard) -> float:
    bound = _bound(kind, habits[name], heard.quantity)
    return sum(_WEIGHTS[sign] * v for sign, v in _signs(name, kind, habits, heard, bound).items()) if bound else -9
