"""The fitted router: named linear heads, and how their margins become probabilities."""

import json
from collections.abc import Collection
from dataclasses import dataclass, fields
from pathlib import Path
from typing import NamedTuple

import numpy as np

from voice_agent.routing.binding import Habits
from voice_agent.routing.features import Features, at_ending, at_gap, gaps
from voice_agent.routing.likeness import Portrait
from voice_agent.routing.linear import Floats, Linear

TOOL, ANSWER, SPLIT, ENDING = "tool", "answer", "split", "ending"
SOUND, SPELLING = ":sound", ":spelling"
ABSENT, OTHER = "null", "other"
UNLISTED = '"*"'  # for a `Label`: a name that is no option
DICTATING = "/text"  # after a tool's name: its value is text, which reads nothing like its other uses
START, END = "start", "end"
SHARPNESS = 4.5


class Evidence(NamedTuple):
    sound: Features
    spelling: Features | None  # None for all-hiragana text


@dataclass(frozen=True)
class RouterModel:
    heads: dict[str, Linear]
    contexts: list[str]  # the facts about the previous call that some example depends on
    words: dict[str, set[str]]  # for each tool, the nouns and negations that its examples hold outside any text
    habits: dict[str, dict[str, Habits]]  # for each tool, how its numbers are said
    portraits: dict[str, Portrait]  # of the tools that have few examples, and of their options

    def knows(self, head: str) -> bool:
        return head + SOUND in self.heads or head in self.heads

    def probabilities(self, head: str, evidence: Evidence) -> dict[str, float]:
        expert = self.heads[head + SOUND]
        margins = expert.margins(evidence.sound)
        if evidence.spelling:
            margins = 0.3 * margins + 0.7 * self.heads[head + SPELLING].margins(evidence.spelling)
        odds = np.exp(SHARPNESS * (margins - margins.max()))
        return dict(zip(expert.labels.tolist(), (odds / odds.sum()).tolist(), strict=True))

    def finished(self, shape: str) -> float:
        """How likely an utterance is to end here, rather than go on after a pause."""
        head = self.heads[ENDING]
        margin = head.margins(at_ending(shape))[head.labels.tolist().index(END)]
        return float(1 / (1 + np.exp(-SHARPNESS * margin)))

    def gap_margins(self, head: str, shape: str) -> tuple[list[int], dict[str, Floats]]:
        """Each gap of the shape, and each label's margin there."""
        tagger, places = self.heads[head], gaps(shape)
        margins = np.stack([tagger.margins(at_gap(shape, gap)) for gap in places])
        return places, dict(zip(tagger.labels.tolist(), margins.T, strict=True))

    def save(self, folder: Path) -> None:
        arrays = {f"{name} {f.name}": getattr(head, f.name) for name, head in self.heads.items() for f in fields(head)}
        np.savez(folder / "heads.npz", **arrays)
        habits = {tool: {name: vars(its) for name, its in each.items()} for tool, each in self.habits.items()}
        known = [self.contexts, self.words, habits, {name: its.as_json() for name, its in self.portraits.items()}]
        (folder / "known.json").write_text(json.dumps(known, default=list), encoding="utf-8")

    @classmethod
    def load(cls, folder: Path) -> RouterModel:
        with np.load(folder / "heads.npz") as arrays:
            names = {key.rpartition(" ")[0] for key in arrays.files}
            heads = {name: Linear(*(arrays[f"{name} {f.name}"] for f in fields(Linear))) for name in names}
        contexts, words, habits, portraits = json.loads((folder / "known.json").read_bytes())
        habits = {tool: {name: Habits(**its) for name, its in each.items()} for tool, each in habits.items()}
        words = {tool: set(its) for tool, its in words.items()}
        return cls(heads, contexts, words, habits, {name: Portrait(**its) for name, its in portraits.items()})


def describe_call(tool: str, words: Collection[str]) -> list[str]:
    """The facts about a call that context features are made of. `words` are name=value."""
    return [f"after {tool}", *(f"after {tool} {word}" for word in words)]
