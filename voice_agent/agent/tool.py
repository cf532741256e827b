"""A tool: one typed function, what it may change, and what it gets and gives."""

import inspect
from collections.abc import Callable, Container, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Annotated, Any, Literal, Protocol, get_type_hints

from pydantic import BaseModel, ConfigDict, ValidationError, create_model
from pydantic.fields import FieldInfo

from voice_agent.agent.arguments import (
    Choice,
    Code,
    Date,
    Integer,
    Kind,
    Label,
    Month,
    Place,
    Real,
    Rows,
    Structured,
    Text,
    Time,
    Value,
    ValueOf,
    has_type,
    kind_of,
)
from voice_agent.agent.context import Context
from voice_agent.agent.reply import Reply
from voice_agent.agent.statement import Filer
from voice_agent.errors import explain

# Who may call a tool: any router; only the on-device one, so that its words stay here; or only a tap.
Reach = Literal["any", "device", "touch"]
_LONGEST_ECHO = 30
_OUT_OF_RANGE = ("greater_than", "greater_than_equal", "less_than", "less_than_equal")


@dataclass(frozen=True)
class Effects:
    """What a tool may do. The defaults assume the worst, as MCP's annotations do."""

    read_only: bool = False
    destructive: bool = True
    idempotent: bool = False
    open_world: bool = True
    undoable: bool = False  # it can be rehearsed: it changes only `Context.records`, or heeds `Context.rehearsal`
    undoes: bool = False  # it takes back the last change; said over a proposal or a question, it withdraws only that

    @property
    def needs_approval(self) -> bool:
        return not self.read_only and (self.destructive or self.open_world or not self.undoable)


READ_ONLY = Effects(read_only=True, destructive=False, idempotent=True, open_world=False)
UNDOABLE = Effects(destructive=False, open_world=False, undoable=True)
PROPOSED = Effects(open_world=False, undoable=True)  # rehearsed, read out, and done only once approved


class Directory(Protocol):
    """The values of a `Named` argument, when there are too many to list."""

    def __contains__(self, value: object) -> bool: ...
    def find(self, text: str) -> Value | None: ...


@dataclass(frozen=True)
class RowRules:
    hear: Callable[[str, str, list[Any]], list[Any]]  # on the device: from the words, `Ask.detail` and the rows so far
    problem: Callable[[Any, Any], str | None]  # why one row cannot stand among them all, in Japanese


@dataclass(frozen=True)
class Screen:
    """What the person can see now. `options` maps a `Named` argument to its values and their spoken names."""

    description: str = ""
    options: Mapping[str, Mapping[Value, Sequence[str]]] = field(default_factory=dict)
    rows: Mapping[str, RowRules] = field(default_factory=dict)  # for each `Rows` argument
    directories: Mapping[str, Directory] = field(default_factory=dict)
    untrusted: bool = False  # the description holds text that the person did not write
    filers: Mapping[str, Filer] = field(default_factory=dict)  # by tool, for those that have a `Label` argument

    def offered(self, argument: str) -> Container[object]:
        return self.directories.get(argument) or self.options.get(argument, {})


class Ask(Exception):
    """An argument is missing or implausible. A "yes" to the question accepts `suggestion`."""

    def __init__(self, question: str, argument: str, suggestion: Any = None, detail: str = "") -> None:
        super().__init__(question)
        self.argument, self.suggestion, self.detail = argument, suggestion, detail


class Offer(Exception):
    """Nothing can be done until another tool is called. A "yes" to the question calls it, and then goes on."""

    def __init__(self, question: str, tool: str, otherwise: str) -> None:
        super().__init__(question)
        self.tool, self.otherwise = tool, otherwise


class Impossible(Exception):
    """The request was understood but cannot be done. The message is spoken, and a form marks the `argument`'s box."""

    def __init__(self, message: str, argument: str = "") -> None:
        super().__init__(message)
        self.argument = argument


class Rejected(Exception):
    """A call that the checks threw out: the reason for the model, what the person is told, and what could stand."""

    def __init__(self, reason: str, told: str = "", rest: Mapping[str, Any] | None = None, argument: str = "") -> None:
        super().__init__(reason)
        self.argument = argument
        self.told, self.rest = told or "内容を正しく受け取れなかったため、できませんでした。", rest


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    effects: Effects
    function: Callable[..., Reply | str]
    kinds: Mapping[str, Kind]
    required: Sequence[str]
    model: type[BaseModel]
    wants_context: bool
    pack: str
    reach: Reach = "any"
    outside_schema: Mapping[str, Any] | None = None  # a server's own JSON Schema, which then stands in for `model`
    defaults: Mapping[str, Any] = field(default_factory=dict)

    @classmethod
    def declare(
        cls, function: Callable[..., Reply | str], description: str, effects: Effects, pack: str, reach: Reach
    ) -> Tool:
        name = function.__name__
        if inspect.iscoroutinefunction(function):
            raise TypeError(f"Tool {name} is async. A tool is a plain function.")
        hints = get_type_hints(function, include_extras=True)
        parameters = list(inspect.signature(function).parameters.values())
        wants_context = bool(parameters) and hints.get(parameters[0].name) is Context
        kinds: dict[str, Kind] = {}
        fields: dict[str, Any] = {}
        defaults: dict[str, Any] = {}
        for parameter in parameters[wants_context:]:
            if isinstance(described := parameter.default, FieldInfo):  # quantity: int = Field(1, ge=1)
                hints[parameter.name] = Annotated[hints[parameter.name], described]
                defaults |= (
                    {}
                    if described.is_required()
                    else {parameter.name: described.get_default(call_default_factory=True)}
                )
            elif described is not parameter.empty:
                defaults[parameter.name] = described
            kind = kind_of(hints.get(parameter.name))
            if kind is None or parameter.kind not in (parameter.POSITIONAL_OR_KEYWORD, parameter.KEYWORD_ONLY):
                raise TypeError(
                    f"Tool {name}: argument '{parameter.name}' has the unsupported type {hints.get(parameter.name)}. "
                    "Use int, float, bool, str, a Literal, an Enum, or Annotated with a kind from voice_agent.api; "
                    "or Context, for the first."
                )
            if isinstance(kind, ValueOf) and not isinstance(kinds.get(kind.argument), Choice):
                raise TypeError(f"Tool {name}: argument '{parameter.name}' must follow the Choice '{kind.argument}'.")
            kinds[parameter.name] = kind
            fields[parameter.name] = (hints[parameter.name], None)
        required = [name for name in kinds if name not in defaults]
        model = create_model(name, __config__=ConfigDict(extra="forbid", protected_namespaces=()), **fields)
        return cls(
            name, description, effects, function, kinds, required, model, wants_context, pack, reach, defaults=defaults
        )

    def kind(self, argument: str, arguments: Mapping[str, Any]) -> Kind | None:
        """The argument's kind, given the others. None while the choice that decides it is missing."""
        kind = self.kinds[argument]
        if not isinstance(kind, ValueOf):
            return kind
        chooser = self.kinds[kind.argument]
        option = chooser.option(arguments.get(kind.argument)) if isinstance(chooser, Choice) else None
        return option.takes if option else None

    def place_in(self, arguments: Mapping[str, Any]) -> dict[str, Any]:
        """The arguments that say where."""
        return {name: value for name, value in arguments.items() if isinstance(self.kinds.get(name), Place)}

    def check(self, arguments: Mapping[str, Any], screen: Screen) -> None:
        """Raises `Rejected`. A missing argument, or a number out of range, is no fault: it is asked for."""
        self._validated(arguments, leniently=True)
        for name, value in arguments.items():
            if kind := self.kind(name, arguments):
                is_left_blank = value == "" and isinstance(kind, Text) and name not in self.required
                if not (has_type(kind, value) or is_left_blank):
                    raise Rejected(f"{name}: {value!r} is not a valid {type(kind).__name__}", argument=name)
                if problem := kind.problem(value, arguments, screen.offered(name)):
                    told = (
                        "そういう日時は、ありません。" if isinstance(kind, Date | Time) else "選べる中に、ありません。"
                    )
                    raise Rejected(
                        f"{name}: {value!r} {problem}", f"{str(value)[:_LONGEST_ECHO]}、{told}", argument=name
                    )
            if isinstance(kind, Rows) and (rules := screen.rows.get(name)):
                problems = [rules.problem(row, value) for row in value]
                if told := "".join(filter(None, problems)):
                    sound = [row for row, problem in zip(value, problems, strict=True) if not problem]
                    raise Rejected(f"{name}: {told}", told, {**arguments, name: sound} if sound else None)

    def _validated(self, arguments: Mapping[str, Any], *, leniently: bool = False) -> dict[str, Any]:
        """The arguments as the function takes them."""
        if self.outside_schema:
            _check_schema(self.outside_schema, arguments)
            return dict(arguments)
        try:
            validated = self.model.model_validate(dict(arguments))
        except ValidationError as error:
            if not (leniently and all(fault["type"] in _OUT_OF_RANGE for fault in error.errors())):
                raise Rejected(explain(error), argument=str(error.errors()[0]["loc"][0])) from error
            return {}
        return {name: getattr(validated, name) for name in arguments}

    def stored_at_once(self, arguments: Mapping[str, Any]) -> list[str]:
        """The numbers and codes that would be written with no approval, and that no language model can vouch for."""
        if self.effects.read_only or self.effects.needs_approval:
            return []
        return [
            name for name in arguments if isinstance(self.kind(name, arguments), Integer | Real | Code | Month | Time)
        ]

    def holds_text(self, arguments: Mapping[str, Any]) -> bool:
        if self.reach == "touch" or not arguments.keys() <= self.kinds.keys():
            return True
        kinds = (self.kind(name, arguments) for name, value in arguments.items() if isinstance(value, str))
        return self.has_free_name(arguments) or any(isinstance(kind, Text | Structured) for kind in kinds)

    def has_free_name(self, arguments: Mapping[str, Any]) -> bool:
        return any(isinstance(k := self.kinds[name], Label) and not k.lists(v) for name, v in arguments.items())

    def run(self, context: Context, arguments: Mapping[str, Any]) -> Reply:
        typed = {**self.defaults, **self._validated(arguments)}
        reply = self.function(context, **typed) if self.wants_context else self.function(**typed)
        return reply if isinstance(reply, Reply) else Reply("実行しました。" if reply is None else str(reply))


def _check_schema(schema: Mapping[str, Any], arguments: Mapping[str, Any]) -> None:
    from jsonschema import Draft202012Validator
    from referencing import Registry

    # An empty registry, or a `$ref` in a server's schema could make this process fetch a URL.
    lenient = {**schema, "required": [], "additionalProperties": False}
    for error in Draft202012Validator(lenient, registry=Registry()).iter_errors(dict(arguments)):
        raise Rejected(f"{error.json_path}: {error.message}")
