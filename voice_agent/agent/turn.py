"""What one utterance led to, and what a router is asked and answers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Literal, Protocol

from pydantic import BaseModel, Field

from voice_agent.agent.reply import Reply
from voice_agent.agent.tool import Offer, Screen
from voice_agent.store.journal import Change

Outcome = Literal["done", "proposed", "asked", "declined", "ignored", "failed"]
Status = Literal["done", "proposed", "incomplete", "failed"]
STAGES = ("end_of_turn", "recognize", "route", "act", "speak")


class Call(BaseModel):
    tool: str
    arguments: dict[str, Any] = {}
    status: Status = "done"


def describe_calls(calls: Sequence[Any]) -> str:
    """For people to read. Anything with a `tool` and `arguments` will do."""
    described = (f"{c.tool}({', '.join(f'{name}={value}' for name, value in c.arguments.items())})" for c in calls)
    return ", ".join(described) or "no call"


class Turn(BaseModel):
    heard: str
    outcome: Outcome
    reply: str = ""
    calls: list[Call] = []
    timings_ms: dict[str, int] = Field(default_factory=lambda: dict.fromkeys((*STAGES, "response"), 0))
    confidence: float = 1.0
    tokens: int = 0  # used by an LLM
    at_fault: str = ""  # the argument that a call failed on
    false_starts: int = 0  # replies that were begun and withdrawn, mostly because the person went on
    private: bool = Field(default=False, exclude=True)  # no LLM is told of it
    untrusted: bool = Field(default=False, exclude=True)  # the reply holds text that the person did not write

    def time(self, **seconds: float) -> None:
        """Sets stages' timings, and keeps `response` their sum."""
        self.timings_ms |= {stage: round(1000 * span) for stage, span in seconds.items()}
        self.timings_ms["response"] = sum(self.timings_ms[stage] for stage in STAGES)


@dataclass(frozen=True)
class Intent:
    """A call as a router proposes it, before any check."""

    tool: str
    arguments: Mapping[str, Any] = field(default_factory=dict)
    doubtful: str = ""  # an argument that must be confirmed before use
    confirmed: bool = False  # the person has vouched for the values
    replaces_last: bool = False  # a correction: the previous call is taken back first
    answers: bool = field(default=False, compare=False)  # it completes the call that was asked about
    approved: bool = False  # the person has just said yes to this very call
    malformed: str = ""  # why a model's call could not even be read
    suspect: bool = field(default=False, compare=False)  # made after reading untrusted text, so it needs approval
    result: Result | None = field(default=None, compare=False)  # known already, so the tool is not called again


@dataclass(frozen=True)
class Question:
    intent: Intent
    argument: str
    suggestion: Any = None
    detail: str = ""
    text: str = ""
    offer: Offer | None = None
    deferred: Sequence[Intent] = ()  # the rest of the breath, which waits for the answer


@dataclass(frozen=True)
class Result:
    intent: Intent
    status: Status
    reply: Reply
    changes: Sequence[Change] = ()
    question: Question | None = None
    # A parameter error is retried quietly, a business error leads to alternatives, and a system error stops.
    error: Literal["parameter", "business", "system"] | None = None
    trace: str = ""
    at_fault: str = ""

    @property
    def call(self) -> Call:
        return Call(tool=self.intent.tool, arguments=dict(self.intent.arguments), status=self.status)


@dataclass(frozen=True)
class Request:
    text: str
    now: datetime
    history: Sequence[Turn] = ()  # the last turns that were for the assistant, oldest first
    screen: Screen = field(default_factory=Screen)
    focus: Mapping[str, Any] = field(default_factory=dict)
    question: Question | None = None
    proposal: Sequence[Intent] = ()  # the calls that a spoken yes would approve now
    follows_side_talk: bool = False
    final: bool = False  # the speech is over; until then, nothing may leave the device
    steps: Sequence[Sequence[Result]] = ()  # what the router's earlier calls for this utterance gave

    @property
    def awaits_approval(self) -> bool:
        return bool(self.proposal)


@dataclass(frozen=True)
class Decision:
    intents: Sequence[Intent] = ()
    # With no intents, one of the reserved labels: ignore, decline, hesitate, stop, mute, unmute.
    label: str = ""
    answer: Literal["approve", "reject"] | None = None  # set by the on-device router alone
    confidence: float = 1.0
    finished: float = 0.0  # how likely it is that the speaker has no more to say
    lacking: float = 0.0  # the chance that it is only the start of a command, whatever it is most like
    provisional: bool = False  # ask again once the speech is over, and expect a wait
    wants_results: bool = False  # ask again with these calls' results
    touched: bool = False  # it came from the screen
    tokens: int = 0
    notes: Sequence[str] = ()  # for the log


class Router(Protocol):
    def route(self, request: Request) -> Decision:
        """Changes nothing, so it may be asked about speech that is not over yet."""
        ...
