"""What a tool gives back."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import Flag, auto
from typing import Any

from voice_agent.agent.statement import Said


class Signal(Flag):
    NONE = 0
    UNTRUSTED = auto()  # it holds text that the person did not write
    UNANSWERED = auto()  # the log notes it, so that someone can fill the gap
    REPEATS = auto()  # it says the last reply again, so a question in that still stands
    ENDS_CONVERSATION = auto()  # everything said so far is forgotten
    SLOWER = auto()  # from now on
    LOUDER = auto()


@dataclass(frozen=True)
class Reply:
    text: str
    proposal: str = ""  # read out before approval, in place of the tool's description and values
    change: str = ""  # names the change when it is undone
    card: Mapping[str, Any] = field(default_factory=dict)  # how a page shows the proposal
    data: str = ""  # a fuller result, for an LLM's next step
    focus: Mapping[str, Any] = field(default_factory=dict)  # what "that" means from now on, by argument name
    states: Sequence[object] = ()  # the pack's own, each replacing the one of its type: see `Context.state`
    signals: Signal = Signal.NONE
    follow_up: Said | None = None  # a call to propose next
