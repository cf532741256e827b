"""Training examples, and the plain text files that hold them."""

import json
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from voice_agent.agent.arguments import Value
from voice_agent.agent.labels import SEQUENCES
from voice_agent.errors import UserError
from voice_agent.text import read_text

EARLIER = "^"  # as an argument's value: whatever was being talked about
NEW_COMMAND, CORRECTION = "|", "<"  # marks in a `sequence` example

_HEADED = re.compile(r"\[([^]]+)\] *(.*)")


class Mark(NamedTuple):
    argument: str  # "" when the mark names none
    start: int  # in the plain text
    end: int


@dataclass(frozen=True)
class Example:
    """An utterance and what it means. `after` describes the previous call, like a header: "record field=width"."""

    text: str
    label: str = ""
    arguments: dict[str, Value] = field(default_factory=dict)
    after: str = ""
    general: bool = False  # from the examples that every pack shares

    @cached_property
    def pieces(self) -> list[Example]:
        """A sequence's commands. One with no header of its own has no label."""
        if self.label not in SEQUENCES:
            return [self]
        headed = ((piece, _HEADED.fullmatch(piece)) for piece in self.text.split(NEW_COMMAND))
        return [Example(match[2], *_parse_header(match[1])) if match else Example(piece) for piece, match in headed]

    @cached_property
    def _unmarked(self) -> tuple[str, list[Mark]]:
        text, marks, opened = "", [], []
        for index, part in enumerate(re.split(r"(\{(?:[a-z_]+:)?|[}<])", unicodedata.normalize("NFKC", self.text))):
            if index % 2 == 0:
                text += part
            elif part == CORRECTION:
                marks.append(Mark(CORRECTION, len(text), len(text)))
            elif part != "}":
                opened.append((part.strip("{:"), len(text)))
            elif opened:
                marks.append(Mark(*opened.pop(), len(text)))
        return text, marks

    @property
    def plain(self) -> str:
        """The utterance with no marks."""
        return "".join(piece._unmarked[0] for piece in self.pieces)

    @property
    def marks(self) -> list[Mark]:
        """Of one piece: its marked words, and an empty mark where a correction begins."""
        return self._unmarked[1]

    @property
    def spans(self) -> dict[str, str]:
        """Marked text by argument name."""
        return {name: self.plain[start:end] for name, start, end in self.marks if name != CORRECTION}

    @property
    def header(self) -> str:
        words = [self.label, *(f"{name}={_word(value)}" for name, value in self.arguments.items())]
        return f"[{' '.join(words)}{f' after {self.after}' if self.after else ''}]"


def _word(value: Value) -> str:
    return value if isinstance(value, str) else json.dumps(value)


def parse_arguments(words: list[str]) -> dict[str, Value]:
    """name=value words; numbers and true or false take their type."""
    arguments: dict[str, Value] = {}
    for word in words:
        name, equals, value = word.partition("=")
        if not (name and equals and value):
            raise ValueError(f"'{word}' is not name=value")
        arguments[name] = json.loads(value) if re.fullmatch(r"true|false|-?(0|[1-9]\d*)(\.\d+)?", value) else value
    return arguments


def _parse_header(header: str) -> tuple[str, dict[str, Value], str]:
    head, _, after = header.partition(" after ")
    label, *words = head.split()
    return label, parse_arguments(words), after


def read_examples(path: Path) -> Iterator[Example]:
    return (example for block in read_blocks(path) for example in block)


def read_blocks(path: Path) -> list[list[Example]]:
    """A [tool name=value] header labels the lines under it. # starts a comment."""
    blocks: list[list[Example]] = []
    for number, line in enumerate(map(str.strip, read_text(path).splitlines()), 1):
        if not line or line.startswith("#"):
            continue
        try:
            if line.startswith("[") and line.endswith("]"):
                header = _parse_header(line[1:-1])
                blocks.append([])
            elif not blocks:
                raise ValueError("an example comes before any [header]")
            elif (example := Example(line, *header)).plain:
                blocks[-1].append(example)
        except ValueError as error:
            raise UserError(f"{path}, line {number}: {error}") from error
    return blocks
