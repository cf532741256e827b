"""Builds a pack from each trade's declaration. README.md has the format."""

import inspect
import tomllib
from pathlib import Path
from typing import Annotated, Any

from voice_agent.agent.labels import IGNORE, SEQUENCE
from voice_agent.api import (
    PROPOSED,
    READ_ONLY,
    UNDOABLE,
    Choice,
    Code,
    Date,
    Example,
    Integer,
    Minutes,
    Pack,
    Real,
    Text,
    Time,
    Yen,
)

_HERE = Path(__file__).parent
NAMES = sorted(file.stem for file in _HERE.glob("*.toml"))
_EFFECTS = {"undoable": UNDOABLE, "read_only": READ_ONLY, "proposed": PROPOSED}
_KINDS = {
    "int": (int, Integer), "float": (float, Real), "yen": (int, Yen), "minutes": (int, Minutes),
    "code": (str, Code), "date": (str, Date), "time": (str, Time), "text": (str, Text),
}  # fmt: skip


def speech_of(trade: str) -> Path:
    return _HERE / f"{trade}.txt"


def pack_of(trade: str) -> Pack:
    declared, pack = tomllib.loads((_HERE / f"{trade}.toml").read_text(encoding="utf-8")), Pack(trade)
    pack.declared_examples += [Example(text, IGNORE) for text in declared.get("ignore", ())]
    for name, tool in declared["tools"].items():
        examples = [Example(text.replace("[", f"[{name} ", 1), SEQUENCE).pieces[0] for text in tool["examples"]]
        declare = pack.tool(tool["description"], effects=_EFFECTS[tool["effects"]], examples=examples)
        declare(_function(name, tool.get("arguments", {})))
    return pack


def _function(name: str, arguments: dict[str, dict[str, Any]]):
    def function(**values: object) -> str:
        return "はい。"

    keyword, none = inspect.Parameter.KEYWORD_ONLY, inspect.Parameter.empty
    function.__name__ = name
    function.__annotations__ = {argument: _annotation(its) for argument, its in arguments.items()}
    function.__signature__ = inspect.Signature(
        [inspect.Parameter(n, keyword, default=None if its.get("optional") else none) for n, its in arguments.items()]
    )
    return function


def _annotation(declared: dict[str, Any]) -> object:
    if "options" in declared:
        return Annotated[str, Choice.of(declared["options"], declared.get("ask", ""))]
    python_type, kind = _KINDS[declared["kind"]]
    said = ("ask", "title", *(("unit", "least", "most") if python_type is not str else ()))
    return Annotated[python_type, kind(**{key: declared[key] for key in said if key in declared})]
