"""What a run must reach: thresholds, and a baseline's passes."""

import tomllib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Annotated, NamedTuple

from pydantic import BaseModel, Field, ValidationError

from voice_agent.errors import UserError, explain
from voice_agent.evaluation.summary import Summary
from voice_agent.evaluation.visits import VisitSummary
from voice_agent.text import read_text

Fraction = Annotated[float, Field(ge=0, le=1)]


class VisitThresholds(BaseModel, extra="forbid"):
    min_facts_kept: Fraction = 0
    max_wrong_values: Fraction = 1
    max_questions_asked: Fraction = 1
    min_answers_right: Fraction = 0
    min_side_talk_ignored: Fraction = 0
    min_lines_right: Fraction = 0

    def missed(self, summary: VisitSummary) -> Iterator[str]:
        for gate, limit in self:
            side, _, name = gate.partition("_")
            share = summary.rates[name]
            if share.total and (share.rate < limit if side == "min" else share.rate > limit):
                yield f"visits' {name.replace('_', ' ')}: {share}, {'under' if side == 'min' else 'over'} {limit:.1%}"


class SpeakerThresholds(BaseModel, extra="forbid"):
    min_accuracy: Fraction = 0
    max_wrong_values: Fraction = 1

    def missed(self, summary: Summary) -> Iterator[str]:
        for name, right in summary.by["speaker"].items():
            if right.rate < self.min_accuracy:
                yield f"speaker {name} is {right}, under {self.min_accuracy:.1%}"
            if (wrong := summary.wrong_by_speaker[name]).rate > self.max_wrong_values:
                yield f"wrong values of speaker {name} are {wrong}, over {self.max_wrong_values:.1%}"


class Thresholds(BaseModel, extra="forbid"):
    min_accuracy: Fraction = 0
    max_false_activations: Fraction = 1
    max_wrong_values: Fraction = 1
    tags: dict[str, Fraction] = {}
    packs: dict[str, Fraction] = {}
    each_speaker: SpeakerThresholds = SpeakerThresholds()
    visits: VisitThresholds = VisitThresholds()

    @classmethod
    def read(cls, path: Path) -> Thresholds:
        return _read(cls, path, "thresholds")

    def missed(self, summary: Summary) -> Iterator[str]:
        """A tag or pack with no case in the run is not judged."""
        floors = [("accuracy", summary.accuracy, self.min_accuracy)]
        for group, limits in (("tag", self.tags), ("pack", self.packs)):
            shares = summary.by[group]
            floors += [(f"{group} {name}", shares[name], least) for name, least in limits.items() if name in shares]
        short = (floor for floor in floors if floor[1].total and floor[1].rate < floor[2])
        yield from (f"{name} is {share}, under {least:.1%}" for name, share, least in short)
        yield from self.each_speaker.missed(summary)
        for name, most in (("false_activations", self.max_false_activations), ("wrong_values", self.max_wrong_values)):
            if summary.rates[name].rate > most:
                yield f"{name.replace('_', ' ')} are {summary.rates[name]}, over {most:.1%}"


class Baseline(BaseModel):
    """Whether each case passed. A JSON report will do as one."""

    cases: dict[str, bool]

    @classmethod
    def read(cls, path: Path) -> Baseline:
        return _read(cls, path, "baseline")


class Changes(NamedTuple):
    lost: list[str]
    won: list[str]


def changes(before: Mapping[str, bool], after: Mapping[str, bool]) -> Changes:
    changed = [name for name, passed in after.items() if before.get(name, passed) != passed]
    return Changes([name for name in changed if before[name]], [name for name in changed if after[name]])


def _read[M: BaseModel](model: type[M], path: Path, what: str) -> M:
    try:
        text = read_text(path, 200 * 10**6)
        return model.model_validate_json(text) if model is Baseline else model.model_validate(tomllib.loads(text))
    except ValidationError as error:
        raise UserError(f"Bad {what} in {path}: {explain(error)}.") from error
    except ValueError as error:
        raise UserError(f"Cannot read the {what} {path}: {error}.") from error
