"""Everything that one clause could be: a command, an amendment, an answer, or nothing for the assistant."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache

from voice_agent.agent.arguments import Choice, Rows, Text
from voice_agent.agent.labels import AMEND, ANSWERS, APPROVE, DECLINE, HESITATE, IGNORE, LIKEWISE, REJECT, UNCLEAR
from voice_agent.agent.tool import UNDOABLE, Tool
from voice_agent.agent.turn import Intent, Request
from voice_agent.routing import evidence
from voice_agent.routing.drafting import Draft, Drafter
from voice_agent.routing.evidence import Row, likelihood
from voice_agent.routing.model import ANSWER, DICTATING, TOOL
from voice_agent.routing.pieces import Piece
from voice_agent.routing.reader import KEPT, VALUE

_WORTH_TRYING = 0.004
_LABELS_TRIED, _FEW_TRIED = 4, 8  # of the tools with few examples, the classifier cannot rule out many


@dataclass(frozen=True)
class Clause:
    label: str  # a tool's, or one of the reserved labels
    row: Row
    intents: Sequence[Intent] = ()
    corrects: bool = False  # it takes the place of the call before it in this breath


@dataclass(frozen=True)
class Spot:
    """A clause where it stands."""

    attempts: Sequence[Piece]
    piece: Piece  # all its attempts together
    neighbours: Sequence[Piece]
    is_first: bool
    is_last: bool


class ClauseReader:
    def __init__(self, tools: Mapping[str, Tool], request: Request, drafter: Drafter, whole: Piece) -> None:
        self._tools, self._request, self._drafter, self._whole = tools, request, drafter, whole
        self._of_the_words = cache(evidence.of_the_words)
        self._situation = evidence.of_the_situation(request)
        self._is_waiting = bool(request.question or request.awaits_approval)
        self._last_calls = last_calls(request, tools)

    def labels(self, spot: Spot) -> list[str]:
        """Those worth trying."""
        pieces = dict.fromkeys([spot.piece, *spot.attempts])
        likely = [
            label
            for piece in pieces
            for label, probability in list(piece.odds().items())[:_LABELS_TRIED]
            if probability > _WORTH_TRYING
        ]
        likely += [piece.label for piece in (self._whole, *spot.neighbours[-1:]) if piece.label in self._tools]
        likely += [label for label in spot.piece.odds() if label in spot.piece.likeness and label in self._tools][
            :_FEW_TRIED
        ]
        structure = spot.piece.structure
        for label in (label for label in spot.piece.odds() if label.endswith(DICTATING)):
            likely += [label] * bool(structure.uses[:, KEPT].mean() > 0.2)
            likely += [label.removesuffix(DICTATING)] * bool(structure.roles[:, VALUE].max() > 0.5)
        likely += [AMEND] * bool(
            self._is_waiting
            or len(spot.attempts) > 1
            or (self._last_calls and self._last_calls[-1].tool in spot.piece.likeness)
        )
        return list(dict.fromkeys([*likely, IGNORE, *ANSWERS * (self._is_waiting and spot.is_first)]))

    def clauses(self, spot: Spot, label: str, breath: Sequence[Intent]) -> Iterator[Clause]:
        row = self._row(spot, label)
        if tool := self._tools.get(label.removesuffix(DICTATING)):
            dictates, question = label.endswith(DICTATING), self._request.question
            if question and question.intent.tool == tool.name and isinstance(tool.kinds.get(question.argument), Rows):
                return  # it adds to the rows so far, as an answer; a fresh call would lose them
            for draft in self._drafter.drafts(
                tool, [spot.piece] if dictates else spot.attempts, breath, dictates=dictates
            ):
                yield self._calling(spot, label, tool, draft, breath, row | {"as_command": 1, "dictates": dictates})
        elif label in (AMEND, LIKEWISE):
            yield from self._varying(spot, label, breath, row)
        elif label == APPROVE:
            yield from self._approving(spot, row)
        elif label == IGNORE and self._is_dictated(spot):
            return
        elif label in (IGNORE, REJECT) or (spot.is_first and spot.is_last):
            kind = label if label in (IGNORE, REJECT, UNCLEAR, DECLINE, HESITATE) else "control"
            yield Clause(label, row | evidence.of_what_is_left(None, (), spot.piece) | {f"as_{kind}": 1})

    def _is_dictated(self, spot: Spot) -> bool:
        """Asked for a text, people say anything. A few examples cannot tell that from side talk."""
        question = self._request.question
        if not (question and question.intent.tool in spot.piece.likeness and spot.is_first and spot.is_last):
            return False
        return isinstance(self._tools[question.intent.tool].kinds.get(question.argument), Text)

    def _approving(self, spot: Spot, row: Row) -> Iterator[Clause]:
        """A yes may repeat a detail of what was asked. One that is a question, or gives another value, is no yes."""
        question, left = self._request.question, evidence.of_what_is_left(None, (), spot.piece)
        for base in self._last_calls[-1:]:
            tool = self._tools[base.tool]
            asked = {
                **base.arguments,
                **({question.argument: question.suggestion} if question and question.suggestion is not None else {}),
            }
            drafts = self._drafter.drafts(tool, spot.attempts, (), replace(base, arguments=asked))
            values = [name for name, kind in tool.kinds.items() if not isinstance(kind, Choice | Text | Rows)]
            if drafts and all(any(d.calls[-1].get(name) != asked.get(name) for name in values) for d in drafts):
                return
            left = evidence.of_what_is_left(tool, [asked], spot.piece)
            left["repeats_a_detail"] = any(draft.calls[-1] == asked for draft in drafts)
        if not spot.piece.phrase.text.endswith("?"):
            yield Clause(APPROVE, row | left | {"as_approve": 1})

    def _row(self, spot: Spot, label: str) -> Row:
        def chance(piece: Piece) -> float:
            return piece.odds(ANSWER if label in ANSWERS else TOOL).get(label, 0)

        row = self._situation | self._of_the_words(spot.piece) | likelihood("chance", chance(spot.piece))
        row |= likelihood("chance_in_whole", chance(self._whole))
        row |= likelihood("whole_ignored", self._whole.odds().get(IGNORE, 0))
        row |= {"whole_aside": self._of_the_words(self._whole)["aside"], "first": spot.is_first, "last": spot.is_last}
        if len(spot.attempts) > 1:
            row |= {"corrected": 1} | likelihood("chance_at_first", chance(spot.attempts[0]))
            row |= likelihood("chance_at_last", chance(spot.attempts[-1]))
            row |= {"last_is_a_command": sum(map(spot.attempts[-1].chance_of, self._tools))}
        return row | (evidence.of_an_answer(spot.piece) if self._is_waiting else {})

    def _varying(self, spot: Spot, label: str, breath: Sequence[Intent], row: Row) -> Iterator[Clause]:
        question = self._request.question if label == AMEND and not breath else None
        bases = breath[-1:] or self._last_calls
        for base in bases if label == AMEND else bases[-1:]:
            tool, asked = self._tools[base.tool], question.argument if question else ""
            for draft in self._drafter.drafts(tool, spot.attempts, breath, base, asked=asked):
                call = draft.calls[-1]
                is_said_again = call == base.arguments
                if is_said_again and not (
                    asked in call and evidence.of_what_is_left(tool, [call], spot.piece)["explained"]
                ):
                    continue
                supersedes = label == AMEND and draft.supersedes
                if supersedes and base is not bases[-1]:
                    continue  # only the last call can be taken back
                more = row | evidence.of_a_change(tool, base, call, spot.attempts)
                more |= {f"as_{'answer' if question else label}": 1, "of_the_last_call": base is bases[-1]}
                more |= likelihood("chance_of_its_tool", spot.piece.chance_of(tool.name))
                if question:
                    more |= {"answers": call.get(asked) != base.arguments.get(asked), "said_again": is_said_again}
                    more |= {"asked_for_text": isinstance(tool.kind(asked, call), Text | Rows)}
                clause = self._calling(spot, label, tool, draft, breath[:-1], more | {"in_breath": bool(breath)})
                # Said twice, an unusual value is meant.
                confirmed = is_said_again and not base.doubtful
                replaces = base.replaces_last if question or (breath and label == AMEND) else supersedes
                first = replace(clause.intents[0], replaces_last=replaces, confirmed=confirmed, answers=bool(question))
                yield replace(clause, intents=[first, *clause.intents[1:]], corrects=bool(breath) and label == AMEND)

    def _calling(self, spot: Spot, label: str, tool: Tool, draft: Draft, breath: Sequence[Intent], row: Row) -> Clause:
        last = spot.piece if label.endswith(DICTATING) else spot.attempts[-1]
        row = row | draft.evidence | likelihood("sureness", draft.sureness) | evidence.of_the_calls(tool, draft.calls)
        row |= evidence.of_what_is_left(tool, draft.calls, last, draft.numbers) | evidence.of_a_list(last)
        row |= evidence.of_the_neighbours(
            tool, draft.calls[0], spot.piece, spot.neighbours, next(iter(breath[-1:]), None)
        )
        row["tool_of_the_last_turn"] = any(call.tool == tool.name for call in self._last_calls[-1:])
        row |= evidence.of_the_tool(tool, spot.piece)
        doubtful = draft.doubtful
        if row["asks"] and not row["ends_requesting"] and row["few_examples"] and tool.effects == UNDOABLE:
            doubtful = doubtful or next(reversed([*draft.calls[-1]]), "")  # 「売り切れ？」 must not make it so
        intents = [Intent(tool.name, call, doubtful * (doubtful in call)) for call in draft.calls]
        return Clause(label, row, intents)


def last_calls(request: Request, tools: Mapping[str, Tool]) -> list[Intent]:
    """Those that a correction or an ellipsis may build on."""
    if request.question:
        return [request.question.intent] * (request.question.intent.tool in tools and not request.question.offer)
    if request.awaits_approval:
        return [intent for intent in request.proposal if intent.tool in tools]
    turns = ([call for call in turn.calls if call.tool in tools] for turn in reversed(request.history[-2:]))
    return [Intent(call.tool, call.arguments) for call in next(filter(None, turns), [])[-3:]]
