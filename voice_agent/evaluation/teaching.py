"""The user's own examples, and what a new one wins and loses."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from voice_agent.agent.examples import EARLIER, Example
from voice_agent.agent.labels import AMEND, APPROVE, DECLINE, IGNORE, LIKEWISE, REJECT
from voice_agent.agent.pack import Toolbox
from voice_agent.errors import UserError
from voice_agent.evaluation.cases import Case, Expected, Selection, check_cases, read_cases
from voice_agent.japanese.phrase import sound_of
from voice_agent.runtime import Runtime
from voice_agent.text import read_text

_PROBES = 80


def check_lesson(example: Example, toolbox: Toolbox) -> None:
    if not sound_of(example.plain) or not example.text.isprintable() or example.text.strip()[0] in "[#":
        raise UserError("An example is one line of speech, and does not begin with [ or #.")
    if any(len(str(value).split()) != 1 for value in example.arguments.values()):
        raise UserError("A value cannot hold a space. Mark a text argument in the example with {braces}.")
    toolbox.check_example(example)


def save_lesson(example: Example, file: Path) -> None:
    """Appends: of two lessons with the same words, the later stands."""
    earlier = read_text(file).rstrip() + "\n\n" if file.is_file() else ""
    draft = file.with_suffix(".new")
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        draft.write_text(f"{earlier}{example.header}\n{example.text.strip()}\n", encoding="utf-8", newline="\n")
        draft.replace(file)
    except OSError as error:
        raise UserError(f"Cannot write {file}: {error.strerror}.") from error


def lesson_file(runtime: Runtime, toolbox: Toolbox, example: Example) -> Path:
    tool = toolbox.tools.get(example.label)
    return runtime.taught_file(tool.pack if tool else next(iter(toolbox.packs)))


def as_case(example: Example, name: str, pack: str) -> Case | None:
    """None for an example that means nothing without an earlier turn."""
    if example.after or EARLIER in example.arguments.values() or example.label in (AMEND, LIKEWISE, APPROVE, REJECT):
        return None
    expect = [] if example.label in (IGNORE, DECLINE) else [Expected(tool=example.label, arguments=example.arguments)]
    return Case(id=name, pack=pack, text=example.plain, expect=expect)


def regression_cases(runtime: Runtime, files: Sequence[Path]) -> Iterator[Case]:
    """The given files and the user's own cases, typed, and an even sample of the pack's examples."""
    toolbox, own = runtime.toolbox, runtime.cases_file
    selection = Selection(toolbox.name, only_these_packs=True, typed=True)
    for file in files:
        check_cases([file], selection, runtime.load)
    yield from (case for _, case in read_cases([*files, *([own] if own.is_file() else [])], selection) if case.text)
    labels = (*toolbox.tools, IGNORE, DECLINE)
    examples = [e for pack in toolbox.packs.values() for e in pack.examples() if e.label in labels]
    probes = examples[:: max(1, len(examples) // _PROBES)]
    yield from filter(None, (as_case(example, "example", toolbox.name) for example in probes))
