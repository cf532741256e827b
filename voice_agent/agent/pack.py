"""A pack: the tools, examples and vocabulary of one kind of work."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from importlib.metadata import entry_points
from pathlib import Path
from typing import TypeVar

from voice_agent.agent.arguments import Choice
from voice_agent.agent.examples import EARLIER, RESERVED_LABELS, Example, read_examples
from voice_agent.agent.tool import Context, Effects, Reply, Screen, Tool
from voice_agent.errors import UserError

ENTRY_POINT_GROUP = "voice_agent.packs"
F = TypeVar("F", bound=Callable[..., Reply | str])


@dataclass
class Pack:
    name: str
    vocabulary: str = ""  # a short line in the pack's own words, which biases recognition
    example_folder: Path | None = None
    demo: Path | None = None  # a recording of a whole conversation
    refusal: str = "すみません、それはできません。"
    screen: Callable[[Context], Screen] = lambda context: Screen()
    tools: dict[str, Tool] = field(default_factory=dict)
    declared_examples: list[Example] = field(default_factory=list)

    def tool(
        self,
        description: str,
        *,
        examples: Iterable[str | Example] = (),
        effects: Effects = Effects(),  # noqa: B008 (frozen)
    ) -> Callable[[F], F]:
        """Declares a typed function as a tool. `description` is a short Japanese phrase."""

        def declare(function: F) -> F:
            tool = Tool.declare(function, description, effects, self.name)
            if tool.name in self.tools or tool.name in RESERVED_LABELS:
                raise ValueError(f"The tool name '{tool.name}' is taken.")
            self.tools[tool.name] = tool
            for example in examples:
                self.declared_examples.append(
                    Example(example, tool.name) if isinstance(example, str) else replace(example, label=tool.name)
                )
            return function

        return declare

    def example_files(self) -> list[Path]:
        return sorted(self.example_folder.glob("*.txt")) if self.example_folder else []

    def examples(self) -> list[Example]:
        return [*self.declared_examples, *(example for file in self.example_files() for example in read_examples(file))]


class Toolbox:
    """The packs in use, as one set of tools."""

    def __init__(self, packs: Sequence[Pack]) -> None:
        self.packs = {pack.name: pack for pack in packs}
        self.name = ",".join(self.packs)
        self.vocabulary = "".join(pack.vocabulary for pack in packs)
        self.refusal = packs[0].refusal
        self.tools: dict[str, Tool] = {}
        for pack in packs:
            if clash := self.tools.keys() & pack.tools.keys():
                raise UserError(f"The packs {self.name} cannot be combined: each has {', '.join(sorted(clash))}.")
            self.tools |= pack.tools

    @classmethod
    def load(cls, names: str) -> "Toolbox":
        """`names` is one installed pack's name, or several with commas."""
        installed = entry_points(group=ENTRY_POINT_GROUP)
        wanted = dict.fromkeys(name.strip() for name in names.split(","))
        if unknown := wanted.keys() - installed.names:
            known = ", ".join(sorted(installed.names))
            raise UserError(f"No pack is called '{unknown.pop()}'. Installed packs: {known}.")
        return cls([installed[name].load() for name in wanted])

    def demo(self) -> Path:
        recording = next((pack.demo for pack in self.packs.values() if pack.demo), None)
        if recording is None:
            raise UserError(f"The pack {self.name} has no demo recording.")
        return recording

    def check_example(self, example: Example) -> None:
        if example.label in RESERVED_LABELS:
            return
        where = f"The example 「{example.text}」"
        tool = self.tools.get(example.label)
        if tool is None:
            raise UserError(f"{where} names the unknown tool '{example.label}'. Tools: {', '.join(self.tools)}.")
        for name, value in example.arguments.items():
            if name not in tool.kinds:
                raise UserError(f"{where}: {tool.name} has no argument '{name}'. It has: {', '.join(tool.kinds)}.")
            kind = tool.kind(name, example.arguments)
            if isinstance(kind, Choice) and value != EARLIER and (problem := kind.problem(value, {}, {})):
                raise UserError(f"{where}: {name}={value} {problem}.")
