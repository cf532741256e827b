"""What the turn log says about how people fare, and which turns were probably misunderstood."""

from collections import Counter, deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain
from typing import Any

from rapidfuzz import fuzz

from voice_agent.agent.labels import APPROVE, REJECT
from voice_agent.agent.undoing import UNDO
from voice_agent.japanese.phrase import sound_of
from voice_agent.store.log import Entry

_SOON_SECONDS = 30
_ALIKE = 50
_UNSURE = 0.6
_UNMATCHED_SHOWN, _UNMATCHED_COUNTED = 15, 20_000
_TASK_GOES_ON = ("asked", "proposed")


@dataclass(frozen=True)
class Step:
    """A logged turn, with its neighbours in the same conversation."""

    entry: Entry
    before: tuple[str, ...]
    following: Entry | None

    @property
    def rephrased(self) -> bool:
        """It came to nothing, and something like it was said straight after and understood."""
        turn, after = self.entry.turn, self.following
        if not after or turn["calls"] or turn["outcome"] == "done" or not after.turn["calls"]:
            return False
        return fuzz.partial_ratio(sound_of(turn["heard"]), sound_of(after.turn["heard"])) >= _ALIKE

    @property
    def undone(self) -> bool:
        return bool(self.following and UNDO in _tools(self.following) and UNDO not in _tools(self.entry))

    @property
    def suspicion(self) -> str:
        """Why it is a likely miss; empty if it is none."""
        turn = self.entry.turn
        reasons = {
            "rephrased": self.rephrased,
            "undone": self.undone,
            "proposal turned down": bool(self.following and REJECT in _tools(self.following)),
            "declined": turn["outcome"] == "declined",
            "a call was thrown out or raised": bool(self.entry.notes),
            "unsure": turn.get("confidence", 1) < _UNSURE,
            "matched nothing": turn["outcome"] == "ignored",
        }
        return next((reason for reason, holds in reasons.items() if holds), "") if turn["heard"] else ""


def _tools(entry: Entry) -> list[str]:
    return [call["tool"] for call in entry.turn["calls"]]


def steps(entries: Iterable[Entry]) -> Iterator[Step]:
    """Conversations may interleave. A step comes out once its successor is known, or can no longer come."""
    waiting: dict[str, tuple[Entry, tuple[str, ...]]] = {}  # oldest first
    for entry in chain(entries, [None]):
        before: tuple[str, ...] = ()
        if entry and entry.conversation in waiting:
            last, earlier = waiting.pop(entry.conversation)
            yield Step(last, earlier, entry if entry.at - last.at <= _SOON_SECONDS else None)
            before = (*earlier[-1:], last.turn["heard"]) if last.turn["calls"] else earlier
        while waiting and (entry is None or entry.at - next(iter(waiting.values()))[0].at > 20 * _SOON_SECONDS):
            yield Step(*waiting.pop(next(iter(waiting))), None)
        if entry:
            waiting[entry.conversation] = entry, before


@dataclass
class Usage:
    outcomes: Counter[str] = field(default_factory=Counter)
    tools: Counter[str] = field(default_factory=Counter)
    unmatched: Counter[str] = field(default_factory=Counter)
    counts: Counter[str] = field(default_factory=Counter)
    responses: deque[int] = field(default_factory=lambda: deque(maxlen=10_000))

    def add(self, step: Step) -> None:
        turn, after, counts = step.entry.turn, step.following, self.counts
        outcome, rephrased = turn["outcome"], step.rephrased
        self.outcomes[outcome] += 1
        self.tools.update(_tools(step.entry))
        heard = turn["heard"]
        if outcome in ("ignored", "declined") and (heard in self.unmatched or len(self.unmatched) < _UNMATCHED_COUNTED):
            self.unmatched[heard] += 1
        counts["rephrased"] += rephrased
        if outcome != "ignored" or rephrased:
            counts["steps"] += 1
            counts["tasks"] += not (rephrased or (outcome in _TASK_GOES_ON and after))
            self.responses.append(turn["timings_ms"]["response"])
        if outcome == "failed" or step.entry.notes:
            counts["errors"] += 1
            counts["recovered"] += outcome != "failed" or bool(after and after.turn["outcome"] in ("done", "proposed"))

    def figures(self) -> dict[str, Any]:
        counts, responses = self.counts, sorted(self.responses)
        return {
            "turns": self.outcomes.total(),
            "outcomes": dict(self.outcomes.most_common()),
            "tools": dict(self.tools.most_common()),
            "matched_nothing": {text: n for text, n in self.unmatched.most_common(_UNMATCHED_SHOWN) if text},
            "rephrased": counts["rephrased"],
            "undid": self.tools[UNDO],
            "mean_steps_per_task": round(counts["steps"] / max(1, counts["tasks"]), 2),
            "errors": counts["errors"],
            "errors_recovered_from": counts["recovered"],
            "approval_asked": self.outcomes["proposed"],
            "approval_given": self.tools[APPROVE],
            "median_response_ms": responses[len(responses) // 2] if responses else 0,
        }
