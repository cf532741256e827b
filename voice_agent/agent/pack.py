"""A pack: the tools, examples and vocabulary of one kind of work."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

from voice_agent import plugins
from voice_agent.agent import undoing
from voice_agent.agent.arguments import Choice
from voice_agent.agent.context import Context
from voice_agent.agent.examples import EARLIER, Example, read_examples
from voice_agent.agent.labels import DECLINE, IGNORE, RESERVED_LABELS, SEQUENCES
from voice_agent.agent.reply import Reply
from voice_agent.agent.tool import Effects, Reach, Screen, Tool
from voice_agent.errors import UserError


@dataclass(frozen=True)
class Web:
    """A pack's part of the browser app."""

    folder: Path  # index.html and what it loads; for a kiosk, staff.html too
    view: Callable[[Context], dict[str, Any]]  # what the page draws
    staff_view: Callable[[Context], dict[str, Any]] | None = None  # a pack that has one is a kiosk
    staff_tools: Sequence[str] = ()  # only the staff page may call these
    shared: Path | None = None  # more of the page's files, under shared/
    files: str = ""  # a folder in the data folder that the page may read, under files/
    announce: Callable[[Context], Reply | None] | None = None  # polled: something to say unasked
    is_waiting: Callable[[Context], bool] = lambda context: False  # a kiosk then keeps an idle conversation longer
    # POSTed to staff/NAME. Given the JSON of the `options` header and the body, each returns JSON or a file.
    posts: Mapping[str, Callable[[Context, Any, bytes], Any]] = field(default_factory=dict)


class Export(NamedTuple):
    file_name: str
    make: Callable[[Context, str], bytes]  # given which visit or owner, or "" for the current one
    title: Callable[[Context, str], str] | None = None  # given the same, what a browser names the download


class Stored(NamedTuple):
    """One thing that a conversation left behind, as `eval` scores it."""

    room: str
    label: str
    value: int | float | str
    field: str = ""  # if it fills one of a fixed set
    is_words: bool = False  # a note, which cannot be a wrong value
    is_priced: bool = False  # a line of an estimate, whose value is its amount; a fixture's `field` is its kind
    quantity: float = 1


@dataclass
class Pack:
    name: str
    vocabulary: str = ""  # a short line in the pack's own words, which biases recognition
    example_folder: Path | None = None
    demo: Path | None = None  # a recording of a whole conversation
    refusal: str = "すみません、それはできません。"
    screen: Callable[[Context], Screen] = lambda context: Screen()
    speech_adapter: Path | None = None  # see docs/speech.md
    web: Web | None = None
    exports: dict[str, Export] = field(default_factory=dict)  # by format
    listing: Callable[[Context], list[dict[str, str]]] | None = None  # what can be exported, newest first, with "id"
    importer: Callable[[Context, Path, str], str] | None = None  # given a file and an owner; returns its report
    stored: Callable[[Context], Sequence[Stored]] | None = None  # lets `eval` score whole visits
    # Erases what it may no longer keep: at each start and now and then, and with True for `logs purge`.
    tidy: Callable[[Context, bool], None] | None = None
    terms: Mapping[str, Collection[str]] = field(default_factory=dict)  # the trade's "things" and "measures"
    undo: bool = True  # whether its undoable tools can be taken back by voice
    tools: dict[str, Tool] = field(default_factory=dict)
    declared_examples: list[Example] = field(default_factory=list)

    def tool[F: Callable[..., Reply | str]](
        self,
        description: str,
        *,
        examples: Iterable[str | Example] = (),
        effects: Effects = Effects(),  # noqa: B008 (frozen)
        reach: Reach = "any",
    ) -> Callable[[F], F]:
        """Declares a typed function as a tool. `description` is a short Japanese phrase."""
        if isinstance(examples, str):
            raise TypeError("examples is a list of utterances, not one string.")

        def declare(function: F) -> F:
            tool = Tool.declare(function, description, effects, self.name, reach)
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


def _installed(name: str, data: Path) -> Pack:
    """An entry point is a pack, or makes one."""
    entry = plugins.load("packs", name)
    pack = entry(data) if callable(entry) else entry
    if not isinstance(pack, Pack):
        raise UserError(f"The entry point {name} gives a {type(pack).__name__}, not a Pack.")
    return pack


class Toolbox:
    """The packs in use, as one set of tools."""

    def __init__(self, packs: Sequence[Pack], outside: Sequence[Pack] = ()) -> None:
        """`outside` packs come from the settings, and so are no part of the name."""
        self.name = ",".join(pack.name for pack in packs)
        packs = [*packs, *outside]
        tools = [tool for pack in packs for tool in pack.tools.values()]
        undoable = (
            pack
            for pack in packs
            if pack.undo and any(t.effects.undoable and not t.effects.read_only for t in pack.tools.values())
        )
        if not any(tool.effects.undoes or tool.name == undoing.UNDO for tool in tools) and (
            first := next(undoable, None)
        ):
            packs[packs.index(first)] = copy = replace(
                first, tools={**first.tools}, declared_examples=[*first.declared_examples]
            )
            copy.tool(undoing.DESCRIPTION, effects=undoing.EFFECTS, examples=undoing.EXAMPLES)(undoing.undo)
        self.packs = {pack.name: pack for pack in packs}
        self.vocabulary = "".join(pack.vocabulary for pack in packs)
        self.refusal = packs[0].refusal
        self.tidiers = {pack.name: pack.tidy for pack in packs if pack.tidy}
        self.tools: dict[str, Tool] = {}
        for pack in packs:
            shared = self.tools.keys() & pack.tools.keys()
            if clash := {name for name in shared if self.tools[name].function is not pack.tools[name].function}:
                raise UserError(
                    f"The packs {', '.join(self.packs)} cannot be combined: two have {', '.join(sorted(clash))}."
                )
            self.tools |= pack.tools
        self.spoken_tools = {name: tool for name, tool in self.tools.items() if tool.reach != "touch"}
        adapters = {pack.speech_adapter for pack in packs}
        self.speech_adapter = adapters.pop() if len(adapters) == 1 else None  # if it has learnt all their words

    @classmethod
    def load(cls, names: str, data: Path, outside: Sequence[Pack] = (), given: Sequence[Pack] = ()) -> Toolbox:
        """`names` is one pack's name, or several with commas: of those `given`, or else of the installed ones."""
        own = {pack.name: pack for pack in given}
        wanted = dict.fromkeys(name.strip() for name in names.split(","))
        return cls([own.get(name) or _installed(name, data) for name in wanted], outside)

    def demo(self) -> Path:
        recording = next((pack.demo for pack in self.packs.values() if pack.demo), None)
        if recording is None:
            raise UserError(f"The pack {self.name} has no demo recording.")
        return recording

    def check_example(self, example: Example) -> None:
        for piece in example.pieces if example.label in SEQUENCES else ():
            self.check_example(piece)
        if example.label in ("", *RESERVED_LABELS):
            return
        where = f"The example 「{example.text}」"
        tool = self.spoken_tools.get(example.label)
        if tool is None:
            known = ", ".join([*self.spoken_tools, IGNORE, DECLINE])
            raise UserError(f"{where} names the unknown tool '{example.label}'. Tools: {known}.")
        for name, value in example.arguments.items():
            if name not in tool.kinds:
                raise UserError(f"{where}: {tool.name} has no argument '{name}'. It has: {', '.join(tool.kinds)}.")
            kind = tool.kind(name, example.arguments)
            if isinstance(kind, Choice) and value != EARLIER and (problem := kind.problem(value, {}, {})):
                raise UserError(f"{where}: {name}={value} {problem}.")
