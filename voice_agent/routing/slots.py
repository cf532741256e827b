"""Hears the value of each kind of argument in a command. Written once per kind, never per tool."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from datetime import date
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from voice_agent.agent import arguments as kinds
from voice_agent.agent.examples import EARLIER
from voice_agent.agent.statement import Said
from voice_agent.agent.tool import Tool
from voice_agent.agent.turn import Request
from voice_agent.japanese.calendar_words import Found
from voice_agent.japanese.dates import in_place_of
from voice_agent.japanese.moments import find_moments
from voice_agent.japanese.months import find_month
from voice_agent.japanese.names import Names
from voice_agent.japanese.numbers import lone_number
from voice_agent.japanese.phrase import Phrase
from voice_agent.japanese.quantities import Quantity, find_yen
from voice_agent.japanese.units import value_in
from voice_agent.japanese.words import find_words
from voice_agent.routing.alternatives import Alternative, carried, options
from voice_agent.routing.analysis import Analysis
from voice_agent.routing.binding import Binding, bindings, codes_apart, numeric_arguments
from voice_agent.routing.model import ABSENT, END, START
from voice_agent.routing.pieces import Piece
from voice_agent.routing.reader import KEPT

_OUTWEIGHS_A_NAME, _SURELY_NOT_KEPT = 0.7, 0.15
_MOST_FILLINGS, _MOST_BINDINGS, _BINDING_MARGIN = 8, 4, 6.0


class Slot(NamedTuple):
    value: Any
    probability: float = 1.0
    doubtful: bool = False
    start: int | None = None  # of the number that gave it, whose unit may have been another


class Filling(NamedTuple):
    slots: dict[str, Slot]
    evidence: dict[str, float]
    promise: float = 0

    def plus(self, slots: Mapping[str, Slot], evidence: Mapping[str, float], promise: float) -> Filling:
        summed = {name: self.evidence.get(name, 0) + sign for name, sign in evidence.items()}
        return Filling(self.slots | dict(slots), self.evidence | summed, self.promise + promise)


class SlotFiller:
    def __init__(self, request: Request) -> None:
        self._request = request
        self._asked = request.question.detail if request.question else ""
        self._just_said: list[Any] = []

    def fillings(
        self,
        tool: Tool,
        piece: Piece,
        known: Mapping[str, Any],
        breath: Sequence[Said],
        before: Sequence[Said],
        *,
        whole: bool,
    ) -> list[Filling]:
        """The ways in which the piece could give arguments. Only a `whole` command is read by the learnt heads."""
        # A command earlier in the same breath is nearer than anything on screen.
        self._just_said = [value for _, arguments in breath for value in arguments.values()]
        is_filed, has_few = tool.name in self._request.screen.filers, tool.name in piece.model.portraits
        coded = [name for name, kind in tool.kinds.items() if isinstance(kind, kinds.Code) and not is_filed]
        codes, analysis = codes_apart(tool, piece.analysis, wants_one=whole or not known.keys() >= set(coded))
        numeric = numeric_arguments(tool)
        found = [Filling({name: Slot(code) for name, code in zip(coded, codes[-len(coded) :], strict=False)}, {})]
        if numeric and not is_filed:
            found = _with_numbers(found[0], bindings(tool, piece.model.habits[tool.name], analysis, known))
        for name, kind in tool.kinds.items():
            if name in numeric and has_few and whole and not is_filed and name not in known:
                subjects = list(carried(tool, name, breath, before))
                found += [
                    f.plus({name: Slot(v)}, signs, -0.3)
                    for f in found
                    if name not in f.slots
                    for v, signs, _ in subjects
                ]
            is_the_filers = is_filed and not isinstance(kind, kinds.Utterance) and type(kind) is not kinds.Choice
            if is_the_filers or name in numeric or name in found[0].slots:
                continue
            is_open = has_few and whole and not is_filed
            is_named = any(mention.exact for mention in piece.analysis.mentions.get(name, ()))
            subjects = list(carried(tool, name, breath, before)) if is_open and not (name in known or is_named) else []
            if is_open and type(kind) is kinds.Choice and (name not in known or name in piece.analysis.mentions):
                ways = [*options(tool, name, kind, piece), *subjects]
                found = [
                    f.plus(_as_slots(name, way, is_doubtful=way in subjects and _opens_strangely(piece)), *way[1:])
                    for f in found
                    for way in ways
                ]
            else:
                found = [
                    way for filling in found for way in self._heard(filling, tool, name, piece, known, whole, subjects)
                ]
            found = sorted(found, key=lambda filling: -filling.promise)[:_MOST_FILLINGS]
        return found

    def _heard(
        self,
        so_far: Filling,
        tool: Tool,
        name: str,
        piece: Piece,
        known: Mapping[str, Any],
        whole: bool,
        subjects: Sequence[Alternative],
    ) -> list[Filling]:
        values = {**known, **{other: slot.value for other, slot in so_far.slots.items()}}
        is_a_code = isinstance(tool.kinds[name], kinds.Code)  # and none was said
        if not is_a_code and (slot := self._hear(tool, name, piece, values, whole=whole)):
            return [so_far.plus({name: slot}, {}, 0)]
        return [so_far, *(so_far.plus({name: Slot(value)}, signs, 0.1) for value, signs, _ in subjects)]

    def _hear(self, tool: Tool, name: str, piece: Piece, others: Mapping[str, Any], *, whole: bool) -> Slot | None:
        kind, analysis, head = tool.kind(name, others), piece.analysis, f"{tool.name}.{name}"
        declared = tool.kinds[name]
        match kind:
            case kinds.Choice() if whole and kind is declared and piece.model.knows(head):
                return self._learnt_choice(head, name, kind, piece)
            case kinds.Choice():
                key = str(others[declared.argument]) if isinstance(declared, kinds.ValueOf) else name
                named = [mention for mention in analysis.mentions.get(key, []) if kind.option(mention.value)]
                named = [mention for mention in named if mention.exact] or named
                return Slot(named[-1].value) if named else None
            case kinds.Named():
                return self._named(head if whole else "", name, piece, others)
            case kinds.Length():
                lengths = [quantity.as_length() for quantity in analysis.quantities if quantity.is_length]
                # In 「700じゃなくて720」, the number that stands already is the one being taken back.
                return _last([length for length in lengths if length.value != others.get(name)] or lengths)
            case kinds.Date() | kinds.Time() | kinds.Minutes() | kinds.Days():
                return self._moment(tool, kind, name, analysis.phrase, others, whole=whole)
            case kinds.Month():
                month = find_month(analysis.phrase, [(int(n.value), n.start, n.end) for n in analysis.numbers])
                return Slot(month) if month else None
            case kinds.Rows() if rules := self._request.screen.rows.get(name):
                rows = rules.hear(analysis.phrase.text, "" if whole else self._asked, others.get(name, []))
                return Slot(rows) if rows else None
            case kinds.Yen():
                return _last(find_yen(analysis.phrase, analysis.numbers))
            case kinds.Integer() | kinds.Real():
                return _plain_number(kind, analysis)
            case kinds.Code():
                codes = [found.code for found in analysis.codes]
                return Slot(max(codes, key=lambda code: (not code.isdigit(), len(code)))) if codes else None
            case kinds.Text() if whole:
                marked = not isinstance(kind, kinds.Utterance) and piece.model.knows(head)
                text = _span(head, piece, tool) if marked else analysis.phrase.text
                return Slot(text) if (text := text.strip("、。 ,:")) else None
        return None

    def answer(self, tool: Tool, name: str, piece: Piece, others: Mapping[str, Any]) -> Slot | None:
        """The value, when a question has just asked for it: a bare number or word will do."""
        kind, analysis = tool.kind(name, others), piece.analysis
        if isinstance(kind, kinds.Text):
            return Slot(text) if (text := analysis.phrase.text.strip("、。 ")) else None
        if name in numeric_arguments(tool):
            analysis = codes_apart(tool, analysis, wants_one=False)[1]
            found = (binding.values for binding in bindings(tool, piece.model.habits[tool.name], analysis, others))
            if bound := next((values[name] for values in found if name in values), None):
                return Slot(bound.value, doubtful=bound.doubtful, start=bound.quantity.start)
        learnt = isinstance(kind, kinds.Choice) and piece.label == tool.name
        for whole in (True, False) if learnt else (False,):
            if slot := self._hear(tool, name, piece, others, whole=whole):
                return slot
        if isinstance(kind, kinds.Integer | kinds.Real):
            if (lone := lone_number(analysis.phrase)) is not None:
                return Slot(int(lone))
            if len(analysis.numbers) == 1 and (number := analysis.numbers[0]).value % 1 == 0:
                rest = analysis.phrase.sound[: number.start] + analysis.phrase.sound[number.end :]
                if re.fullmatch("、*(ばん|かい|こ)?(です|だ|ね)?、*", rest) or (
                    number.certain and type(kind) is not kinds.Length
                ):
                    return Slot(int(number.value))
        return None

    def _moment(
        self, tool: Tool, kind: kinds.Kind, name: str, phrase: Phrase, others: Mapping[str, Any], *, whole: bool
    ) -> Slot | None:
        days = (self._request.focus.get(other) for other, its in tool.kinds.items() if isinstance(its, kinds.Date))
        talked_about = next(filter(None, days), None)
        standing = (others.get(other) for other, its in tool.kinds.items() if isinstance(its, kinds.Date))
        day = next(
            (day for day in standing if day and not whole and not kinds.Date().problem(day, {}, ())), talked_about
        )
        anchor = date.fromisoformat(day) if day else None
        part = others.get(kind.part, "") if isinstance(kind, kinds.Time) else ""
        moments = find_moments(phrase, self._request.now, anchor, part)
        if isinstance(kind, kinds.Days):
            return (
                Slot(moments.dates[-1].days)
                if moments.dates and (moments.dates[-1].days > 1 or name in others)
                else None
            )
        if not isinstance(kind, kinds.Date | kinds.Time):
            relative = {found.start for found in moments.times}  # 2時間後 is a time, and no length
            lengths = [found.value for found in moments.minutes if found.start not in relative]
            return Slot(lengths[-1]) if lengths else None
        found: list[Found[Any]] = list(moments.dates if isinstance(kind, kinds.Date) else moments.times)
        found = [each for each in found if not (kind.which == "target" and moments.describes_a_thing(each, phrase))]
        found = found[:1] if kind.which == "first" else found
        if not found:
            return (
                Slot(talked_about) if whole and anchor and isinstance(kind, kinds.Date) and kind.carries_over else None
            )
        value = found[-1].value
        if isinstance(kind, kinds.Date) and name in others and not kind.problem(others[name], {}, ()):
            value = in_place_of(date.fromisoformat(others[name]), found[-1], phrase, self._request.now.date())
        if value is None:  # it does not exist, and the checks will say so
            return Slot(phrase.written(found[-1].start, found[-1].end))
        is_a_guess = found[-1].is_partial and not tool.effects.read_only
        return Slot(value.strftime("%Y-%m-%d" if isinstance(kind, kinds.Date) else "%H:%M"), doubtful=is_a_guess)

    def _learnt_choice(self, head: str, name: str, choice: kinds.Choice, piece: Piece) -> Slot | None:
        label, probability = piece.guess(head)
        value = json.loads(label)
        named = {mention.value for mention in piece.analysis.mentions.get(name, []) if mention.exact}
        if len(named) == 1 and label != ABSENT and probability < _OUTWEIGHS_A_NAME:
            value, probability = named.pop(), _OUTWEIGHS_A_NAME
        if label == ABSENT or value == EARLIER:
            taught = {json.loads(known) for known in piece.odds(head)}
            # An option that no example mentions, such as one added to a data file, is known by its name alone.
            untaught = [m.value for m in piece.analysis.mentions.get(name, []) if m.exact and m.value not in taught]
            earlier = [self._request.focus.get(name), *filter(choice.option, self._just_said)]
            value = untaught[-1] if untaught else earlier[-1] if value == EARLIER else None
        return Slot(value, probability) if choice.option(value) else None

    def _named(self, head: str, name: str, piece: Piece, others: Mapping[str, Any]) -> Slot | None:
        screen, focus, phrase = self._request.screen, self._request.focus, piece.analysis.phrase
        options = screen.options.get(name, {})
        names = _names(tuple((spoken, value) for value, names in options.items() for spoken in names))
        if found := names.find(phrase):
            return Slot(found[-1].value)
        if name in screen.directories and (value := screen.directories[name].find(phrase.text)):
            return Slot(value)
        refers = piece.model.knows(head) and piece.guess(head)[0] != ABSENT
        same_subject = all(focus.get(other, value) == value for other, value in others.items())
        return Slot(focus[name]) if refers and same_subject and focus.get(name) in screen.offered(name) else None


def _as_slots(name: str, way: Alternative, *, is_doubtful: bool) -> dict[str, Slot]:
    return {} if way.value is None else {name: Slot(way.value, doubtful=is_doubtful)}


def _opens_strangely(piece: Piece) -> bool:
    """With a noun that no example has. It may be a subject that the pack does not know, and not the last one."""
    first = next((word for word in find_words(piece.phrase) if word.is_noun), None)
    if not (first and piece.phrase.is_spelled) or any(first.lemma in words for words in piece.model.words.values()):
        return False
    taken = (*piece.analysis.masked, *((quantity.start, quantity.end) for quantity in piece.analysis.quantities))
    return first.start == 0 and not any(start == 0 for start, _ in taken)


def _span(head: str, piece: Piece, tool: Tool) -> str:
    """From a few examples the ends are poorly learnt, so what the reader would keep counts too."""
    analysis = piece.analysis
    places, margins = piece.model.gap_margins(head, analysis.shape)
    scores = margins[START][:, None] + margins[END][None, :]
    if tool.name in piece.model.portraits:
        kept = piece.structure.uses[:, KEPT]
        worth = (kept - _SURELY_NOT_KEPT) * (kept.max() > 0.5)
        for start, end in _subjects(tool, analysis):
            worth[start:end] = -1
        so_far = np.cumsum([0, *worth])[[analysis.starts[place] for place in places]]
        scores += so_far[None, :] - so_far[:, None]
    scores[np.tril_indices(len(places))] = -np.inf
    first, last = np.unravel_index(scores.argmax(), scores.shape)
    if scores[first, last] < -1.2:
        return ""
    return analysis.phrase.written(analysis.starts[places[first]], analysis.starts[places[last]])


def _subjects(tool: Tool, analysis: Analysis) -> Iterator[tuple[int, int]]:
    """Where the tool's first argument is said, which is then no part of its text."""
    name, kind = next(iter(tool.kinds.items()))
    yield from ((m.start, m.end) for m in analysis.mentions.get(name, [])[:1] if m.exact)
    yield from ((q.start, q.end) for q in analysis.quantities[:1] if isinstance(kind, kinds.Integer))
    yield from ((code.start, code.end) for code in analysis.codes[:1] if isinstance(kind, kinds.Code))


_names = lru_cache(maxsize=8)(Names)


def _last(quantities: list[Quantity]) -> Slot | None:
    """Of two different values in one command the last is the likelier, but not surely."""
    if not quantities:
        return None
    last = quantities[-1]
    return Slot(last.value, doubtful=last.doubtful or len({quantity.value for quantity in quantities}) > 1)


def _plain_number(kind: kinds.Number, analysis: Analysis) -> Slot | None:
    if not analysis.quantities:
        return None
    value = value_in(analysis.quantities[-1], kind.unit)
    return Slot(float(value)) if isinstance(kind, kinds.Real) else Slot(round(value), doubtful=value % 1 != 0)


def _with_numbers(so_far: Filling, found: Sequence[Binding]) -> list[Filling]:
    near = [binding for binding in found[:_MOST_BINDINGS] if binding.score > found[0].score - _BINDING_MARGIN]
    return [
        so_far.plus(
            {
                name: Slot(bound.value, doubtful=bound.doubtful, start=bound.quantity.start)
                for name, bound in values.items()
            },
            evidence | {"numbers_lag": (found[0].score - score) / 2},
            (score - found[0].score) / 3,
        )
        for values, score, evidence in near
    ] or [so_far]
