"""Training examples, and the plain text files that hold them."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from voice_agent.agent.arguments import Value
from voice_agent.errors import UserError
from voice_agent.text import read_text

# Labels that are not tools.
IGNORE, DECLINE, AMEND, LIKEWISE, SEQUENCE = "ignore", "decline", "amend", "likewise", "sequence"
APPROVE, REJECT, HESITATE = "approve", "reject", "hesitate"
STOP, MUTE, UNMUTE, ATTEND = "stop", "mute", "unmute", "attend"
UNFINISHED = "unfinished"  # never an example's label: the agent loop ran out of steps
RESERVED_LABELS = (IGNORE, DECLINE, AMEND, LIKEWISE, SEQUENCE, APPROVE, REJECT, HESITATE, STOP, MUTE, UNMUTE, ATTEND)

EARLIER = "^"  # as an argument's value: whatever was being talked about
NEW_COMMAND, CORRECTION = "|", "<"  # marks in a `sequence` example

_SPAN = re.compile(r"\{(?:([a-z_]+):)?([^{}]+)\}")


@dataclass(frozen=True)
class Example:
    """An utterance and what it means. `after` describes the previous call, like a header: "record field=width"."""

    text: str
    label: str = ""
    arguments: dict[str, Value] = field(default_factory=dict)
    after: str = ""
    general: bool = False  # from the examples that every pack shares

    @property
    def plain(self) -> str:
        """The utterance with no marks."""
        text = _SPAN.sub(r"\2", self.text)
        return text.replace(NEW_COMMAND, "").replace(CORRECTION, "") if self.label == SEQUENCE else text

    @property
    def spans(self) -> dict[str, str]:
        """Marked text by argument name; "" when the mark names none."""
        return {match[1] or "": match[2] for match in _SPAN.finditer(self.text)}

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


def read_examples(path: Path) -> Iterator[Example]:
    """A [tool name=value] header labels the lines under it. # starts a comment."""
    lines = read_text(path).splitlines()
    label, after = "", ""
    arguments: dict[str, Value] = {}
    for number, line in enumerate(map(str.strip, lines), 1):
        if not line or line.startswith("#"):
            continue
        try:
            if line.startswith("[") and line.endswith("]"):
                head, _, after = line[1:-1].partition(" after ")
                label, *words = head.split()
                arguments = parse_arguments(words)
            elif label:
                yield Example(line, label, arguments, after)
            else:
                raise ValueError("an example comes before any [header]")
        except ValueError as error:
            raise UserError(f"{path}, line {number}: {error}") from error
