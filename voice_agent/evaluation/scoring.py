"""Compares a turn with what its case expects."""

import re
from collections.abc import Sequence
from typing import Any, Literal

from pydantic import BaseModel

from voice_agent.agent.arguments import Code, ValueOf
from voice_agent.agent.pack import Toolbox
from voice_agent.agent.turn import STAGES, Call, Turn
from voice_agent.evaluation.cases import Case, Expected
from voice_agent.japanese.codes import plain_code

Stage = Literal["vad", "recognition", "tool", "arguments", "reply"]


class Verdict(BaseModel):
    case: Case
    turn: Turn
    blame: Stage | None = None  # None for a pass
    tools_called: list[str] = []
    wrong_value: bool = False
    numbers_stored: bool | None = None  # at once, and rightly; None if the case stores none
    unstable: bool = False  # repeats disagreed
    timed: bool = True  # False when a cached transcript made the timings meaningless

    @property
    def passed(self) -> bool:
        return self.blame is None


def made_calls(turn: Turn, toolbox: Toolbox) -> list[Call]:
    """A call that lacks an argument still shows that the tool was known, unless all that tool does is take a value."""

    def takes_any_value(name: str) -> bool:
        return any(isinstance(kind, ValueOf) for kind in toolbox.tools[name].kinds.values())

    return [call for call in turn.calls if not (call.status == "incomplete" and takes_any_value(call.tool))]


def mismatch(case: Case, turn: Turn, toolbox: Toolbox) -> Stage | None:
    says = all(re.search(pattern, turn.reply) for pattern in case.reply)
    avoids = not any(re.search(pattern, turn.reply) for pattern in case.reply_not)
    wrong_calls = None if case.expect is None else _wrong_calls(case.expect, turn, toolbox)
    return wrong_calls or (None if says and avoids else "reply")


def _wrong_calls(expect: Sequence[Expected], turn: Turn, toolbox: Toolbox) -> Stage | None:
    calls = made_calls(turn, toolbox)
    wanted = [expected.tool for expected in expect]
    if [call.tool for call in calls] != wanted:
        return "arguments" if [call.tool for call in turn.calls] == wanted else "tool"
    return None if all(_agrees(*pair, toolbox) for pair in zip(expect, calls, strict=True)) else "arguments"


def stores_wrong_value(case: Case, turn: Turn, toolbox: Toolbox) -> bool:
    """A change went through, and no expected call agrees with it."""
    done = (call for call in turn.calls if call.status == "done" and call.tool in toolbox.tools)
    changes = [call for call in done if not toolbox.tools[call.tool].effects.read_only]
    expected = case.expect
    return expected is not None and any(not any(_agrees(each, call, toolbox) for each in expected) for call in changes)


def stores_its_numbers(case: Case, turn: Turn, toolbox: Toolbox) -> bool | None:
    """Without a question. None if the case expects no number or code to be stored at once."""
    wanted = [
        each
        for each in case.expect or ()
        if each.tool in toolbox.tools and toolbox.tools[each.tool].stored_at_once(each.arguments)
    ]
    done = [call for call in turn.calls if call.status == "done"]
    return all(any(_agrees(each, call, toolbox) for call in done) for each in wanted) if wanted else None


def _agrees(expected: Expected, call: Call, toolbox: Toolbox) -> bool:
    def same(name: str, wanted: Any) -> bool:
        got = call.arguments.get(name)
        if isinstance(got, str) and isinstance(toolbox.tools[call.tool].kind(name, call.arguments), Code):
            return plain_code(got) == plain_code(str(wanted))
        return bool(got == wanted) and isinstance(got, bool) == isinstance(wanted, bool)

    return expected.tool == call.tool and all(same(*item) for item in expected.arguments.items())


def as_one_turn(turns: Sequence[Turn]) -> Turn:
    """All the calls of a clip's turns, with the outcome and timings of the last that was answered."""
    if not turns:
        return Turn(heard="", outcome="ignored", timings_ms=dict.fromkeys((*STAGES, "response"), 0))
    last = next((turn for turn in reversed(turns) if turn.outcome != "ignored"), turns[-1])
    joined = {
        "heard": " ".join(turn.heard for turn in turns),
        "reply": "".join(turn.reply for turn in turns),
        "calls": [call for turn in turns for call in turn.calls],
        "tokens": sum(turn.tokens for turn in turns),
        "false_starts": sum(turn.false_starts for turn in turns) + sum(bool(turn.reply) for turn in turns[:-1]),
    }
    return last.model_copy(update=joined)
