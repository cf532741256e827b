"""Learns from a tool's examples how each of its numbers is said, though few examples label them."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import permutations
from statistics import fmean, pstdev

from voice_agent.agent.arguments import Days, Length, Number, Yen
from voice_agent.agent.examples import Example
from voice_agent.agent.tool import Tool
from voice_agent.japanese.quantities import MILLIMETRES, YEN
from voice_agent.japanese.units import said_unit, unit_in_name, value_in
from voice_agent.routing.analysis import Analysis
from voice_agent.routing.binding import (
    Binding,
    Habits,
    Heard,
    bindings,
    codes_apart,
    magnitude,
    numbers_heard,
    numeric_arguments,
    suits,
)

_ROUNDS = 3
_MANY = 200  # examples, of which the few that are out of order do no harm


def learn_habits(tool: Tool, examples: Sequence[tuple[Example, Analysis]]) -> dict[str, Habits]:
    """Unlabelled numbers first go in the declared order, and then where the other examples suggest."""
    kinds, examples = numeric_arguments(tool), [(example, codes_apart(tool, its)[1]) for example, its in examples]
    said = [(analysis, numbers_heard(analysis), example) for example, analysis in examples if analysis.quantities]
    labelled = [_labelled(kinds, example, analysis, heard) for analysis, heard, example in said]
    given = [
        labels or dict(zip(kinds, heard[-len(kinds) :], strict=False))
        for labels, (_, heard, _) in zip(labelled, said, strict=True)
    ]
    if len(kinds) > 1 and not any(labelled):
        given = _in_the_commonest_order(kinds, given)
    for _ in range(_ROUNDS * (len(said) < _MANY)):
        for at, (analysis, heard, _) in enumerate(said):
            if not labelled[at] and (len(heard) > 1 or len(kinds) > 1):
                others = _habits(kinds, given[:at] + given[at + 1 :])
                best = next(iter(bindings(tool, others, analysis)), Binding({}, 0, {}))
                given[at] = {n: h for n, bound in best.values.items() for h in heard if h.quantity is bound.quantity}
    return _habits(kinds, given)


def _in_the_commonest_order(kinds: Mapping[str, Number], given: list[dict[str, Heard]]) -> list[dict[str, Heard]]:
    """The first full example is taken to follow the declaration, and each of the others to agree with those before."""
    settled: list[dict[str, Heard]] = []
    for each in given:
        if len(each) == len(kinds) and any(len(earlier) == len(kinds) for earlier in settled):
            habits = _habits(kinds, [earlier for earlier in settled if len(earlier) == len(kinds)])
            ways = (dict(zip(kinds, order, strict=True)) for order in permutations(each.values()))
            each = max(ways, key=lambda way: sum(suits(n, kinds[n], habits, number) for n, number in way.items()))
        settled.append(each)
    return settled


def _labelled(
    kinds: Mapping[str, Number], example: Example, analysis: Analysis, heard: Sequence[Heard]
) -> dict[str, Heard]:
    """By a mark around it, or by its value in the header."""
    phrase = analysis.phrase
    spans = {name: range(phrase.position(start), phrase.position(end)) for name, start, end in example.marks}
    return {
        name: number
        for name in kinds
        for number in heard
        if number.quantity.start in spans.get(name, ()) or example.arguments.get(name) == number.quantity.value
    }


def _habits(kinds: Mapping[str, Number], given: Sequence[Mapping[str, Heard]]) -> dict[str, Habits]:
    habits = {}
    for name, kind in kinds.items():
        its = [each[name] for each in given if name in each]
        spoken = Counter(said_unit(number.quantity) for number in its if number.quantity.unit).most_common(1)
        usual = next(
            (unit for sort, unit in ((Length, MILLIMETRES), (Yen, YEN), (Days, "日")) if isinstance(kind, sort)), ""
        )
        unit = usual or kind.unit or unit_in_name(name) or (spoken[0][0] if spoken else "")
        sizes = [magnitude(float(value_in(number.quantity, unit))) for number in its] or [0]
        cues = Counter(cue for number in its for cue in number.cues)
        habits[name] = Habits(
            len(its), dict(cues), unit, fmean(sizes), math.hypot(pstdev(sizes), 0.25 + 1.5 / (len(its) + 1))
        )
    return habits


def share_habits(habits: Mapping[str, dict[str, Habits]]) -> None:
    """An argument that several tools have, such as the subject's number, is said alike in all of them."""
    for name in {name for its in habits.values() for name in its}:
        same = [its[name] for its in habits.values() if name in its and its[name].seen]
        units = Counter(each.unit for each in same if each.unit).most_common(1)
        for its in (its for its in habits.values() if name in its and units):
            its[name].unit = its[name].unit or units[0][0]
