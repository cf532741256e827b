"""A tool: one typed function, what it may change, and what it gets and gives."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any, get_type_hints

from pydantic import BaseModel, ConfigDict, ValidationError, create_model

from voice_agent.agent.arguments import Choice, Kind, Value, ValueOf, has_type, kind_of
from voice_agent.store.records import Records


@dataclass(frozen=True)
class Effects:
    """What a tool may do. The defaults assume the worst, as MCP's annotations do."""

    read_only: bool = False
    destructive: bool = True
    idempotent: bool = False
    open_world: bool = True
    undoable: bool = False  # every change goes through `Context.records`, so it can be rehearsed and undone

    @property
    def needs_approval(self) -> bool:
        return not self.read_only and (self.destructive or self.open_world or not self.undoable)


READ_ONLY = Effects(read_only=True, destructive=False, idempotent=True, open_world=False)
UNDOABLE = Effects(destructive=False, open_world=False, undoable=True)


@dataclass(frozen=True)
class Screen:
    """What the person can see now. `options` maps a `Named` argument to its values and their spoken names."""

    description: str = ""
    options: Mapping[str, Mapping[Value, Sequence[str]]] = field(default_factory=dict)


@dataclass(frozen=True)
class Reply:
    text: str
    proposal: str = ""  # read out before approval, in place of the tool's description
    change: str = ""  # names the change when it is undone
    focus: Mapping[str, Any] = field(default_factory=dict)  # what "that" means from now on, by argument name


@dataclass(frozen=True)
class Context:
    """Given to a tool whose first parameter has this type."""

    records: Records
    now: datetime
    folder: Path  # for the pack's own files
    focus: Mapping[str, Any]
    last_reply: str
    confirmed: bool = False  # the person has vouched for these values, however unusual
    rehearsal: bool = False  # changes to `records` will be rolled back, so leave everything else alone
    settings: Mapping[str, Any] = field(default_factory=dict)  # the settings file's [packs.NAME] table


class Ask(Exception):
    """An argument is missing or implausible. A "yes" to the question accepts `suggestion`."""

    def __init__(self, question: str, argument: str, suggestion: Value | None = None) -> None:
        super().__init__(question)
        self.argument, self.suggestion = argument, suggestion


class Impossible(Exception):
    """The request was understood but cannot be done. The message is spoken."""


class Rejected(Exception):
    """A call that the checks threw out."""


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

    @classmethod
    def declare(cls, function: Callable[..., Reply | str], description: str, effects: Effects, pack: str) -> "Tool":
        name = function.__name__
        hints = get_type_hints(function, include_extras=True)
        parameters = list(inspect.signature(function).parameters.values())
        wants_context = bool(parameters) and hints.get(parameters[0].name) is Context
        kinds: dict[str, Kind] = {}
        fields: dict[str, Any] = {}
        for parameter in parameters[wants_context:]:
            kind = kind_of(hints.get(parameter.name))
            if kind is None or parameter.kind not in (parameter.POSITIONAL_OR_KEYWORD, parameter.KEYWORD_ONLY):
                raise TypeError(
                    f"Tool {name}: argument '{parameter.name}' has the unsupported type {hints.get(parameter.name)}. "
                    "Use int, float, bool, str, a Literal, an Enum, or Annotated with a kind from voice_agent.api."
                )
            if isinstance(kind, ValueOf) and not isinstance(kinds.get(kind.argument), Choice):
                raise TypeError(f"Tool {name}: argument '{parameter.name}' must follow the Choice '{kind.argument}'.")
            kinds[parameter.name] = kind
            fields[parameter.name] = (hints[parameter.name], None)
        required = [p.name for p in parameters[wants_context:] if p.default is p.empty]
        model = create_model(name, __config__=ConfigDict(extra="forbid", protected_namespaces=()), **fields)
        return cls(name, description, effects, function, kinds, required, model, wants_context, pack)

    def kind(self, argument: str, arguments: Mapping[str, Any]) -> Kind | None:
        """The argument's kind, given the others. None while the choice that decides it is missing."""
        kind = self.kinds[argument]
        if not isinstance(kind, ValueOf):
            return kind
        chooser = self.kinds[kind.argument]
        option = chooser.option(arguments.get(kind.argument)) if isinstance(chooser, Choice) else None
        return option.takes if option else None

    def check(self, arguments: Mapping[str, Any], screen: Screen) -> dict[str, Any]:
        """The arguments as the function takes them. A missing one is no fault: it is asked for."""
        try:
            validated = self.model.model_validate(dict(arguments))
        except ValidationError as error:
            raise Rejected("; ".join(f"{e['loc'][0]}: {e['msg']}" for e in error.errors())) from error
        for name, value in arguments.items():
            if kind := self.kind(name, arguments):
                if not has_type(kind, value):
                    raise Rejected(f"{name}: {value!r} is not a valid {type(kind).__name__}")
                if problem := kind.problem(value, arguments, screen.options.get(name, {})):
                    raise Rejected(f"{name}: {value!r} {problem}")
        return {name: getattr(validated, name) for name in arguments}

    def spoken(self, arguments: Mapping[str, Any]) -> str:
        """The values, as the assistant says them."""
        kinds = ((self.kind(name, arguments), value) for name, value in arguments.items())
        return "、".join(kind.name(value) if isinstance(kind, Choice) else str(value) for kind, value in kinds)

    def run(self, context: Context, arguments: Mapping[str, Any]) -> Reply:
        reply = self.function(context, **arguments) if self.wants_context else self.function(**arguments)
        return reply if isinstance(reply, Reply) else Reply(str(reply))
