"""Whole visits: a script of what is said, scored on what is stored at the end."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

from pydantic import BaseModel, Field, ValidationError, model_validator

from voice_agent.agent.pack import Stored
from voice_agent.agent.turn import Turn
from voice_agent.errors import UserError, explain
from voice_agent.evaluation.cases import Pattern, Said, is_blind
from voice_agent.evaluation.jsonlines import read_objects
from voice_agent.evaluation.summary import Share
from voice_agent.japanese.codes import plain_code

ANYWHERE = "any"
MOST_LINES = 2000
RATES = ("facts_kept", "wrong_values", "questions_asked", "answers_right", "side_talk_ignored", "lines_right")


class Fact(BaseModel, extra="forbid"):
    room: str = ANYWHERE
    field: str = ""
    about: Pattern | None = None
    says: list[Pattern] = []
    value: int | float | str | None = None
    superseded: bool = False
    optional: bool = False

    @model_validator(mode="after")
    def _is_of_one_kind(self) -> Self:
        if sum(map(bool, (self.field, self.about, self.says))) != 1 or (self.value is None) != bool(self.says):
            raise ValueError("a fact has `field` and `value`, `about` and `value`, or `says`")
        return self

    def holds(self, item: Stored) -> bool:
        if self.about:
            return not item.field and item.value == self.value and bool(re.search(self.about, plain(item.label)))
        return item.field == self.field and plain_code(str(item.value)) == plain_code(str(self.value))


class PricedLine(BaseModel, extra="forbid"):
    about: Pattern
    amount: int | None = None
    quantity: float | None = None
    fixture: bool = False  # a whole fixture, named by its kind
    absent: bool = False

    def holds(self, stored: Sequence[Stored]) -> bool:
        lines = (item for item in stored if item.is_priced and bool(item.field) == self.fixture)
        named = [item for item in lines if re.search(self.about, plain(item.field or item.label))]
        is_counted = self.quantity in (None, sum(item.quantity for item in named))
        return self.absent != (is_counted and any(self.amount in (None, item.value) for item in named))


class Line(BaseModel, extra="allow"):
    say: Said = Field(min_length=1)
    audio: str | None = None
    facts: list[Fact] = []
    side: bool = False
    answer: list[Pattern] | None = None
    lines: list[PricedLine] = []


def plain(value: object) -> str:
    return unicodedata.normalize("NFKC", str(value)).replace(",", "")


def is_visit(file: Path) -> bool:
    return "say" in next(read_objects(file), (0, {}))[1]


def read_visit(file: Path) -> list[Line]:
    script = []
    for number, row in read_objects(file):
        try:
            line = Line.model_validate(row)
        except ValidationError as error:
            raise UserError(f"{file}, line {number}: {explain(error)}.") from error
        if line.audio and not (file.parent / line.audio).is_file():
            raise UserError(f"{file}, line {number}: the clip {line.audio} is missing.")
        script.append(line.model_copy(update={"audio": line.audio and str(file.parent / line.audio)}))
        if len(script) > MOST_LINES:
            raise UserError(f"{file}: a visit has at most {MOST_LINES:,} lines.")
    return script


@dataclass
class VisitSummary:
    """Wrong values are a share of the facts."""

    visits: int = 0
    rates: dict[str, Share] = field(default_factory=lambda: {name: Share() for name in RATES})
    misses: list[str] = field(default_factory=list)

    def add(self, file: Path, script: Sequence[Line], turns: Sequence[Turn], stored: Sequence[Stored]) -> None:
        self.visits += 1
        for name, counts, detail in _findings(script, turns, stored):
            self.rates[name].add(counts)
            if counts == (name in ("wrong_values", "questions_asked")) and not is_blind(file):
                self.misses.append(f"{file.stem} [{name.replace('_', ' ')}] {detail}")
        self.rates["wrong_values"].total = self.rates["facts_kept"].total

    def figures(self) -> dict[str, Any]:
        return {"visits": self.visits, **{n: share.figures() for n, share in self.rates.items()}, "misses": self.misses}


def _findings(
    script: Sequence[Line], turns: Sequence[Turn], stored: Sequence[Stored]
) -> Iterator[tuple[str, bool, str]]:
    said = [
        (line, turn, f"「{turn.heard}」 → {turn.reply or 'silence'}") for line, turn in zip(script, turns, strict=True)
    ]
    entries = [item for item in stored if not item.is_priced]
    unclaimed = list(entries)
    facts = [(fact, detail) for line, _, detail in said for fact in line.facts if not fact.superseded]
    for fact, detail in sorted(facts, key=lambda pair: pair[0].optional):
        here = [item for item in entries if fact.room in (ANYWHERE, item.room)]
        text = " ".join(plain(f"{item.label * (not item.field)} {item.value}") for item in here)
        claimed = next((item for item in unclaimed if item in here and not fact.says and fact.holds(item)), None)
        if claimed:
            unclaimed.remove(claimed)
        is_kept = all(re.search(pattern, text) for pattern in fact.says) if fact.says else bool(claimed)
        if not fact.optional:
            yield "facts_kept", is_kept, f"{detail} lacks {fact.model_dump_json(exclude_defaults=True)}"
    yield from (("wrong_values", True, f"{i.room} {i.label} {i.value}") for i in unclaimed if not i.is_words)
    for line, turn, detail in said:
        yield "questions_asked", turn.outcome == "asked", detail
        if line.side:
            yield "side_talk_ignored", not (turn.calls or turn.reply), detail
        if line.answer is not None:
            yield "answers_right", all(re.search(pattern, plain(turn.reply)) for pattern in line.answer), detail
        for wanted in line.lines:
            yield "lines_right", wanted.holds(stored), f"{detail} lacks {wanted.model_dump_json(exclude_defaults=True)}"
