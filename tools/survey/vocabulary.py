"""The trade's things and measures, as listed in vocabulary.toml."""

import tomllib
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Literal, NamedTuple

from pydantic import BaseModel

from voice_agent.api import Lexicon


class Thing(BaseModel, extra="forbid"):
    also: list[str] = []
    sizes: dict[str, tuple[int, int]] = {}
    home: str | None = None
    kind_of: str = ""
    fitting: bool = False


class Vocabulary(BaseModel, extra="forbid"):
    asides: list[str]
    room: list[str]
    measures: dict[str, list[str]]
    units: dict[str, str]
    things: dict[str, Thing]
    readings: dict[str, list[str]]

    def words(self) -> Iterator[tuple[str, Part]]:
        """Every spelling and reading. Of two words that sound alike, the earlier is the one heard."""
        groups: list[tuple[Role, dict[str, list[str]]]] = [
            ("measure", self.measures),
            ("aside", {"": self.asides}),
            ("room", {"": self.room}),
            ("thing", {name: thing.also for name, thing in self.things.items()}),
        ]
        for role, synonyms in groups:
            for usual, others in synonyms.items():
                for word in filter(None, (usual, *others)):
                    readings = [reading for reading in self.readings.get(word, ()) if len(reading) > 1]  # と is no 戸
                    yield from ((said, Part(word, role, usual)) for said in (word, *readings))


Role = Literal["thing", "measure", "aside", "room", "joint", "unknown"]


class Part(NamedTuple):
    spelling: str
    role: Role
    meaning: str = ""  # the same for all synonyms


@cache
def vocabulary() -> Vocabulary:
    return Vocabulary.model_validate(tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8")))


@cache
def lexicon() -> Lexicon[Part]:
    return Lexicon(vocabulary().words())
