"""A run's figures, gathered one result at a time."""

from array import array
from collections import Counter, defaultdict
from dataclasses import dataclass
from typing import Any

import numpy as np

from voice_agent.evaluation.metrics import character_errors, wilson_interval
from voice_agent.evaluation.scoring import Verdict

MISSES_KEPT = 300
NO_CALL = "(none)"
_RATES = (
    "false_activations", "wrong_values", "numbers_stored_at_once", "numbers_wrong", "asked_back", "talked_over",
    "unstable",
)  # fmt: skip
GROUPS = ("source", "pack", "tool", "tag", "speaker")


@dataclass
class Share:
    count: int = 0
    total: int = 0

    def add(self, counts: bool) -> None:
        self.count, self.total = self.count + counts, self.total + 1

    @property
    def rate(self) -> float:
        return self.count / self.total if self.total else 0.0

    @property
    def interval(self) -> tuple[float, float]:
        return wilson_interval(self.count, self.total)

    def __str__(self) -> str:
        return f"{self.rate:.1%} ({self.count}/{self.total})" if self.total else "–"

    def figures(self) -> dict[str, Any]:
        return {"rate": self.rate, "count": self.count, "total": self.total, "interval": self.interval}


class Summary:
    def __init__(self, label: str) -> None:
        self.label = label
        self.accuracy, self.cer = Share(), Share()
        self.rates = {name: Share() for name in _RATES}
        self.wrong_by_speaker: dict[str, Share] = defaultdict(Share)
        self.by: dict[str, dict[str, Share]] = {group: defaultdict(Share) for group in GROUPS}
        self.blame: Counter[str] = Counter()
        self.confusion: Counter[tuple[str, str]] = Counter()
        self.passed: dict[str, bool] = {}
        self.misses: list[Verdict] = []
        self.tokens = 0
        self._timings: dict[str, dict[str, array[int]]] = defaultdict(lambda: defaultdict(lambda: array("i")))

    def add(self, result: Verdict) -> None:
        case, turn = result.case, result.turn
        made = result.tools_called
        wanted = made if case.expect is None else [call.tool for call in case.expect]
        self.passed[case.id] = result.passed
        self.accuracy.add(result.passed)
        speakers = [case.speaker or ""] if case.audio else []
        groups = ([case.source], [case.pack or ""], wanted or [NO_CALL], case.tags, speakers)
        for group, names in zip(GROUPS, groups, strict=True):
            for name in set(filter(None, names)):
                self.by[group][name].add(result.passed)
        for place in range(max(len(wanted), len(made), 1)):
            self.confusion[_at(wanted, place), _at(made, place)] += 1
        if case.expect == []:
            self.rates["false_activations"].add(bool(made))
        self.rates["wrong_values"].add(result.wrong_value)
        for speaker in filter(None, speakers):
            self.wrong_by_speaker[speaker].add(result.wrong_value)
        if result.numbers_stored is not None:
            self.rates["numbers_stored_at_once"].add(result.numbers_stored)
            self.rates["numbers_wrong"].add(result.wrong_value)
        if case.audio:
            self.rates["talked_over"].add(turn.false_starts > 0)
        self.rates["asked_back"].add(turn.outcome == "asked")
        self.rates["unstable"].add(result.unstable)
        self.tokens += turn.tokens
        if case.audio and case.text:
            edits, length = character_errors(case.text, turn.heard, by_sound=True)
            self.cer = Share(self.cer.count + edits, self.cer.total + length)
        if result.timed:
            for stage, milliseconds in turn.timings_ms.items():
                self._timings["spoken" if case.audio else "typed"][stage].append(milliseconds)
        if result.blame:
            self.blame[result.blame] += 1
            if len(self.misses) < MISSES_KEPT and not case.blind:
                self.misses.append(result)

    @property
    def timings(self) -> dict[str, dict[str, dict[str, int]]]:
        """Milliseconds, for typed and spoken cases apart."""
        return {
            how: {
                stage: {"median": round(np.median(spans)), "p95": round(np.percentile(spans, 95))}
                for stage, spans in stages.items()
            }
            for how, stages in self._timings.items()
        }

    def figures(self) -> dict[str, Any]:
        return {
            "label": self.label,
            "accuracy": self.accuracy.figures(),
            **{name: share.figures() for name, share in self.rates.items()},
            "cer": self.cer.rate if self.cer.total else None,
            "blame": dict(self.blame),
            "by": {group: {name: s.figures() for name, s in sorted(by.items())} for group, by in self.by.items()},
            "timings_ms": self.timings,
            "tokens": self.tokens,
            "cases": self.passed,
        }


def _at(tools: list[str], place: int) -> str:
    return tools[place] if place < len(tools) else NO_CALL
