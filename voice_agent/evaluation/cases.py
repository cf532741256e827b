"""Case files: what was said, and the calls that it should lead to."""

import json
import re
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, Field, ValidationError

from voice_agent.agent.conversation import MAX_CHARACTERS
from voice_agent.agent.labels import APPROVE, REJECT
from voice_agent.agent.pack import Toolbox
from voice_agent.errors import UserError, explain
from voice_agent.evaluation.jsonlines import read_objects

Said = Annotated[str, Field(max_length=MAX_CHARACTERS)]
MOST_TURNS_BEFORE = 50


def _compiles(pattern: str) -> str:
    try:
        return re.compile(pattern).pattern
    except re.error as error:
        raise ValueError(f"not a regular expression: {error}") from error


Pattern = Annotated[str, AfterValidator(_compiles)]


def is_blind(file: Path) -> bool:
    """Its misses are counted and never shown, so that nobody can tune to them."""
    return file.resolve().parent.name == "blind" or file.stem.endswith("blind")


class Expected(BaseModel, extra="forbid"):
    tool: str
    arguments: dict[str, Any] = {}


class Case(BaseModel, extra="allow", coerce_numbers_to_str=True):
    id: str = Field(min_length=1)
    pack: str | None = None
    before: list[Said] = Field(default=[], max_length=MOST_TURNS_BEFORE)
    text: Said | None = None
    audio: str | None = None  # as read, relative to the working folder; as written, to the case file
    tags: list[str] = []
    expect: list[Expected] | None = None  # None: any calls will do
    reply: list[Pattern] = []
    reply_not: list[Pattern] = []
    blind: bool = False
    speaker: str | None = None
    origin: Literal["synthetic", "recorded"] | None = None

    @property
    def source(self) -> str:
        """Synthetic and recorded speech are never scored as one."""
        return (self.origin or "audio of unstated origin") if self.audio else "typed"


@dataclass(frozen=True)
class Selection:
    """Which cases run, and with which packs."""

    default_pack: str
    only_these_packs: bool = False  # `default_pack` was asked for, and may name several to combine
    tags: Collection[str] = ()
    ids: Collection[str] | None = None
    typed: bool = False  # type the text even where there is audio
    every: int = 1

    def pack_for(self, case: Case) -> str | None:
        if not self.only_these_packs:
            return case.pack or self.default_pack
        return self.default_pack if set((case.pack or self.default_pack).split(",")) <= set(self._packs) else None

    @property
    def _packs(self) -> list[str]:
        return [name.strip() for name in self.default_pack.split(",")]

    def wants(self, case: Case) -> bool:
        tagged = not self.tags or any(tag in self.tags for tag in case.tags)
        return tagged and (self.ids is None or case.id in self.ids) and bool(self.pack_for(case))


def read_cases(files: Sequence[Path], selection: Selection) -> Iterator[tuple[str, Case]]:
    """Each selected case with its place, such as "cases.jsonl, line 3"."""
    wanted = 0
    for file in files:
        for number, row in read_objects(file):
            place = f"{file}, line {number}"
            case = _parse(row, place)
            if not selection.wants(case):
                continue
            wanted += 1
            if (wanted - 1) % selection.every == 0:
                audio = str(file.parent / case.audio) if case.audio and not (selection.typed and case.text) else None
                found = {"pack": selection.pack_for(case), "audio": audio, "blind": case.blind or is_blind(file)}
                yield place, case.model_copy(update=found)


def _parse(row: dict[str, Any], place: str) -> Case:
    try:
        case = Case.model_validate(row)
    except ValidationError as error:
        raise UserError(f"{place}: {explain(error)}.") from error
    if case.text is None and not case.audio:
        raise UserError(f"{place}: a case needs `text` or `audio`.")
    if case.expect is None and not (case.reply or case.reply_not):
        raise UserError(f"{place}: a case needs `expect`, `reply` or `reply_not`.")
    return case


def check_cases(files: Sequence[Path], selection: Selection, toolbox: Callable[[str], Toolbox]) -> int:
    """Counts the cases. Every fault is found before the first case runs."""
    seen: set[str] = set()
    for place, case in read_cases(files, selection):
        try:
            if case.id in seen:
                raise UserError(f"the id '{case.id}' is used twice.")
            if case.audio and not Path(case.audio).is_file():
                raise UserError(f"the clip {case.audio} is missing.")
            check_expected(case.expect or (), toolbox(str(case.pack)))
        except UserError as error:
            raise UserError(f"{place}: {error}") from error
        seen.add(case.id)
    if not seen:
        raise UserError(f"No case in {', '.join(map(str, files))} matches.")
    return len(seen)


def check_expected(calls: Sequence[Expected], toolbox: Toolbox) -> None:
    for call in calls:
        if call.tool in (APPROVE, REJECT):
            continue
        tool = toolbox.tools.get(call.tool)
        if tool is None:
            raise UserError(f"{toolbox.name} has no tool '{call.tool}'. It has: {', '.join(toolbox.tools)}.")
        if unknown := call.arguments.keys() - tool.kinds.keys():
            raise UserError(f"{tool.name} has no argument '{unknown.pop()}'. It has: {', '.join(tool.kinds)}.")


def append_case(file: Path, case: Case) -> None:
    line = json.dumps(case.model_dump(exclude_defaults=True), ensure_ascii=False)
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        unended = file.is_file() and file.read_bytes()[-1:] not in (b"", b"\n")
        with file.open("a", encoding="utf-8") as cases:
            cases.write("\n" * unended + line + "\n")
    except OSError as error:
        raise UserError(f"Cannot write {file}: {error.strerror}.") from error
