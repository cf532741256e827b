"""The calls that a clause could be for one tool. A correction is each attempt laid over the one before."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from voice_agent.agent.arguments import Label, Place, Text, ValueOf
from voice_agent.agent.statement import Arguments, Filing, Said, Statement
from voice_agent.agent.tool import Tool
from voice_agent.agent.turn import Intent, Request
from voice_agent.routing.pieces import Piece
from voice_agent.routing.slots import Slot, SlotFiller
from voice_agent.routing.statements import PUNCTUATION, label_odds, names_heard, statements

_MOST_DRAFTS = 8
_WORTH_TRYING = 0.03
_TURNS_REMEMBERED = 3


@dataclass(frozen=True)
class Draft:
    calls: Sequence[Arguments] = ()
    doubtful: str = ""
    supersedes: bool = True  # the call that it amends must be taken back
    sureness: float = 1.0  # of its least sure choice
    evidence: dict[str, float] = field(default_factory=dict)
    numbers: Sequence[int] = ()  # where those that it uses start, in its last attempt


class Drafter:
    def __init__(self, request: Request, filler: SlotFiller) -> None:
        self._request, self._filler = request, filler
        turns = [[Said(c.tool, c.arguments) for c in turn.calls] for turn in request.history[-_TURNS_REMEMBERED:]]
        self._before, self._last_turn = [said for turn in turns for said in turn], turns[-1] if turns else []

    def drafts(
        self,
        tool: Tool,
        attempts: Sequence[Piece],
        breath: Sequence[Intent],
        base: Intent | None = None,
        *,
        dictates: bool = False,
        asked: str = "",
    ) -> list[Draft]:
        """`base` is the call that the clause varies, and `asked` the argument that it answers for."""
        drafts = [Draft([base.arguments] if base else (), base.doubtful if base and base.doubtful != asked else "")]
        for piece in attempts:
            is_last = piece is attempts[-1]
            # A fragment gives only what it names. A whole command is also read by the heads that its examples fitted.
            is_the_first_of_few = piece is attempts[0] and not base and tool.name in piece.model.portraits
            ways = [True] * (
                piece.chance_of(tool.name) > _WORTH_TRYING or (is_last and not base) or is_the_first_of_few
            )
            is_a_fragment = bool(base or len(attempts) > 1) and not is_the_first_of_few
            ways = (
                [False] * is_a_fragment + ways if tool.name in piece.model.portraits else ways + [False] * is_a_fragment
            )
            laid = (
                draft
                for earlier in drafts
                for whole in ways
                for draft in self._over(
                    tool, piece, earlier, breath, whole, is_last, dictates and is_last, asked * is_last
                )
            )
            distinct: dict[str, Draft] = {}
            for draft in laid:
                distinct.setdefault(repr(draft.calls), draft)
            drafts = list(distinct.values())[:_MOST_DRAFTS] or ([] if is_last else drafts)
        return drafts

    def _over(
        self,
        tool: Tool,
        piece: Piece,
        earlier: Draft,
        breath: Sequence[Intent],
        whole: bool,
        is_last: bool,
        dictates: bool,
        asked: str,
    ) -> Iterator[Draft]:
        known, said = earlier.calls[-1] if earlier.calls else {}, [Said(each.tool, each.arguments) for each in breath]
        for slots, signs, _ in self._filler.fillings(tool, piece, known, said, self._before, whole=whole):
            if asked and tool.name not in self._request.screen.filers:
                answer = self._filler.answer(tool, asked, piece, known)
                slots = {} if isinstance(tool.kind(asked, known), Text) else slots
                if answer and asked not in slots:  # and then its number is no other argument's
                    slots = {n: slot for n, slot in slots.items() if slot.start is None or slot.start != answer.start}
                slots = slots | ({asked: answer} if answer and (asked not in slots or answer.start is None) else {})
            yield from self._laid(tool, piece, earlier, said, slots, signs | {"whole": whole}, is_last, dictates, asked)

    def _laid(
        self,
        tool: Tool,
        piece: Piece,
        earlier: Draft,
        breath: Sequence[Said],
        slots: dict[str, Slot],
        signs: dict[str, float],
        is_last: bool,
        dictates: bool,
        asked: str,
    ) -> Iterator[Draft]:
        known = earlier.calls[-1] if earlier.calls else {}
        sureness = min([1.0, *(slot.probability for slot in slots.values())])
        inherited = earlier.evidence if tool.name in piece.model.portraits else {}
        evidence = inherited | signs | {"earlier_whole": earlier.evidence.get("whole", 0.0)}
        used = [slot.start for slot in slots.values() if slot.start is not None]
        heard = Draft([], sureness=min(sureness, earlier.sureness), evidence=evidence, numbers=used)
        if tool.name in self._request.screen.filers:
            given = Statement(
                "",
                text=piece.phrase.text.strip(PUNCTUATION)
                if asked and isinstance(tool.kind(asked, known), Text)
                else "",
                arguments=_kept(tool, known) | {name: slot.value for name, slot in slots.items()},
                is_retracted=not is_last,
                amends=known or None,
                breath=breath,
                before=self._before,
                last_turn=self._last_turn,
            )
            for draft in self._filed(tool, piece, given, heard, dictates or bool(given.text)):
                yield replace(draft, calls=[*earlier.calls[:-1], *draft.calls])
            return
        doubtful = next(
            (name for name, slot in slots.items() if slot.doubtful), earlier.doubtful * (earlier.doubtful not in slots)
        )
        arguments = _merged(tool, known, slots)
        yield replace(heard, calls=[arguments], doubtful=doubtful)
        for name, value in arguments.items():  # 「AもBも外して」 may be a call for each
            listed = list(dict.fromkeys(m.value for m in piece.analysis.mentions.get(name, []) if m.exact))
            if len(listed) > 1 and value in listed:
                calls = [{**arguments, name: each} for each in listed]
                yield replace(heard, calls=calls, doubtful=doubtful, evidence=evidence | {"listed": 1})

    def _filed(self, tool: Tool, piece: Piece, given: Statement, heard: Draft, dictates: bool) -> Iterator[Draft]:
        file, seen = self._request.screen.filers[tool.name], []
        for statement, varied in statements(tool, piece, given, dictates=dictates):
            if statement in seen:
                continue
            seen.append(statement)
            for filing in file(statement):
                evidence = heard.evidence | _evidence(filing) | {f"varied_{varied}": 1, "filed": 1}
                evidence["names"] = min(len(seen[0].names), 3)
                for kind, probability in label_odds(tool, piece, filing.calls[-1]) if not dictates else ():
                    sort = "place" if isinstance(kind, Place) else "name"
                    evidence |= {f"{sort}_odds": probability, f"{sort}_log_odds": math.log(probability + 1e-4) / 4}
                evidence |= names_heard(tool, piece, filing.calls[-1]) if not dictates else {}
                calls = [{name: call[name] for name in tool.kinds if name in call} for call in filing.calls]
                yield Draft(calls, filing.doubtful, filing.supersedes, heard.sureness, evidence)


def _kept(tool: Tool, known: Arguments) -> dict[str, Any]:
    """Names and their values are the filer's to carry over."""
    return {
        name: value
        for name, value in known.items()
        if name in tool.required and not isinstance(tool.kinds[name], Label | ValueOf)
    }


def _merged(tool: Tool, known: Arguments, slots: dict[str, Slot]) -> dict[str, Any]:
    """An old value goes if its new field takes another kind."""
    values = {**known, **{name: slot.value for name, slot in slots.items()}}
    stands = (name for name in tool.kinds if name in values)
    return {n: values[n] for n in stands if n in slots or type(tool.kind(n, values)) is type(tool.kind(n, known))}


def _evidence(filing: Filing) -> dict[str, float]:
    evidence: dict[str, float] = {"known": filing.known, "awaited": filing.awaited}
    for name in ("usual", "plausible", "exists"):
        evidence[f"{name}_{getattr(filing, name)}"] = 1
    return evidence | ({"carried": 1, f"carried_{filing.carried}": 1} if filing.carried else {})
