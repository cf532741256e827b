"""The kinds of argument that a tool may take. Each says which values are allowed; routing says how to hear one."""

import enum
import re
import types
import unicodedata
from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date, datetime, time
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from pydantic.fields import FieldInfo

Value = int | float | str | bool
LONGEST_TEXT, LONGEST_LABEL = 2000, 60
_LONGEST_TITLE = 12
# Of several dates or times. The target is where something goes: the 金曜 of 明日の会議を金曜に.
Which = Literal["first", "last", "target"]


@dataclass(frozen=True, kw_only=True)
class Kind:
    ask: str = ""  # the question when the argument is missing
    title: str = ""  # what people call the argument

    def problem(self, value: object, arguments: Mapping[str, Any], offered: Container[object]) -> str | None:
        """Why `value` is not allowed, beyond its Python type. `offered` holds the options now on screen."""
        return None


@dataclass(frozen=True, kw_only=True)
class Number(Kind):
    unit: str = ""  # what is said in another is turned into it
    least: float | None = None
    most: float | None = None

    def allows(self, value: float) -> bool:
        return (self.least is None or self.least <= value) and (self.most is None or value <= self.most)

    @property
    def spoken_range(self) -> str:
        limits = ((self.least, "以上"), (self.most, "以下"))
        return f"{self.title or '入れられるの'}は、" + "、".join(
            f"{n:.10g}{self.unit}{word}" for n, word in limits if n is not None
        )


@dataclass(frozen=True)
class Integer(Number):
    """A whole number."""


@dataclass(frozen=True)
class Real(Number):
    """Any number."""


@dataclass(frozen=True)
class Length(Integer):
    """Whole millimetres."""


@dataclass(frozen=True)
class Yen(Integer):
    """A sum of money."""


@dataclass(frozen=True)
class Minutes(Integer):
    """A length of time, in minutes."""


@dataclass(frozen=True)
class Days(Integer):
    """How many days the named period has, counted from its date: 7 for next week."""


@dataclass(frozen=True)
class Date(Kind):
    """A date, as YYYY-MM-DD."""

    which: Which = "last"
    carries_over: bool = False  # when none is said, the day being talked about

    def problem(self, value: object, arguments: Mapping[str, Any], offered: Container[object]) -> str | None:
        return _format_problem(value, "%Y-%m-%d", "is not a real date as YYYY-MM-DD")


@dataclass(frozen=True)
class Time(Kind):
    """A time of day, as HH:MM."""

    which: Which = "last"
    part: str = ""  # the argument that holds the part of the day: morning, afternoon or evening

    def problem(self, value: object, arguments: Mapping[str, Any], offered: Container[object]) -> str | None:
        return _format_problem(value, "%H:%M", "is not a time as HH:MM")


@dataclass(frozen=True)
class Month(Kind):
    """A month as YYYY-MM, or a year as YYYY."""

    def problem(self, value: object, arguments: Mapping[str, Any], offered: Container[object]) -> str | None:
        return _format_problem(value, "%Y-%m" if "-" in str(value) else "%Y", "is not YYYY-MM or YYYY")


def _format_problem(value: object, form: str, problem: str) -> str | None:
    try:
        parsed = datetime.strptime(str(value), form)
    except ValueError:
        return problem
    return None if parsed.strftime(form) == value and parsed.year < 3000 else problem


@dataclass(frozen=True)
class Rows(Kind):
    """A list of objects. `Screen.rows` says how they are heard and checked."""


@dataclass(frozen=True)
class Structured(Kind):
    """Whatever the type allows. Only an LLM can fill it."""


@dataclass(frozen=True)
class Text(Kind):
    """Part of the utterance. Examples mark it with {braces}."""


@dataclass(frozen=True)
class Utterance(Text):
    """The whole command, as said."""


@dataclass(frozen=True)
class Code(Kind):
    """A model number in upper-case ASCII."""

    def problem(self, value: object, arguments: Mapping[str, Any], offered: Container[object]) -> str | None:
        return None if re.fullmatch("[A-Z0-9#/()-]{1,40}", str(value)) else "is not an upper-case model number"


@dataclass(frozen=True)
class Option:
    value: Value
    names: Sequence[str] = ()  # what people call it; the assistant says the first
    takes: Kind | None = None  # the kind of value that goes with it, for `ValueOf`


@dataclass(frozen=True)
class Choice(Kind):
    """One of a fixed set, learnt from the examples and the options' names."""

    options: Sequence[Option] = field(default=())

    @classmethod
    def of(cls, names: Mapping[Any, Sequence[str]], ask: str = "") -> Choice:
        return cls([Option(value, [its] if isinstance(its, str) else its) for value, its in names.items()], ask=ask)

    def option(self, value: object) -> Option | None:
        return next((option for option in self.options if option.value == value), None)

    def name(self, value: object) -> str:
        option = self.option(value)
        return option.names[0] if option and option.names else str(value)

    def problem(self, value: object, arguments: Mapping[str, Any], offered: Container[object]) -> str | None:
        return None if self.option(value) else f"is not one of {[option.value for option in self.options]}"


@dataclass(frozen=True)
class Label(Choice):
    """One of the options, or any other name in the speaker's words. The tool's `Filer` says what the words mean."""

    takes: Kind | None = None  # the kind of value that goes with a name that is no option, for `ValueOf`

    def option(self, value: object) -> Option | None:
        # A lower-case ASCII word is a key that an LLM has made up, and nothing that a person said.
        is_name = isinstance(value, str) and 0 < len(value) <= LONGEST_LABEL and not re.fullmatch("[a-z0-9_]+", value)
        return super().option(value) or (Option(str(value), (), self.takes) if is_name else None)

    def lists(self, value: object) -> bool:
        return super().option(value) is not None


@dataclass(frozen=True)
class Place(Label):
    """A `Label` that says where."""


@dataclass(frozen=True)
class Named(Kind):
    """One of the things that exist right now: `Screen.options` lists them under the argument's name."""

    def problem(self, value: object, arguments: Mapping[str, Any], offered: Container[object]) -> str | None:
        return None if value in offered else "is not among the options that exist now"


@dataclass(frozen=True)
class ValueOf(Kind):
    """A value whose kind is the `takes` of the option chosen for another argument."""

    argument: str = ""


def kind_of(annotation: Any) -> Kind | None:
    """The kind that a type annotation declares, or None when it is not supported."""
    origin, parts = get_origin(annotation), get_args(annotation)
    if origin is Annotated:
        kind = next((note for note in parts[1:] if isinstance(note, Kind)), None) or kind_of(parts[0])
        return kind and _described(kind, FieldInfo.from_annotation(annotation))
    if origin in (Union, types.UnionType):
        present = [part for part in parts if part is not type(None)]
        return kind_of(present[0]) if len(present) == 1 else None
    if origin is Literal:
        return self_named(parts)
    if isinstance(annotation, type) and issubclass(annotation, enum.Enum):
        return self_named([member.value for member in annotation])
    plain: dict[Any, Kind] = {int: Integer(), float: Real(), str: Text(), bool: self_named([True, False])}
    plain |= {date: Date(), time: Time()}
    return plain.get(annotation) if isinstance(annotation, type) else None


def _described(kind: Kind, field: FieldInfo) -> Kind:
    """With what pydantic's `Field` says. A unit may stand in brackets after the title: 重さ(グラム)."""
    words = unicodedata.normalize("NFKC", field.title or field.description or "")
    title, _, bracketed = words.removesuffix(")").partition("(")
    kind = replace(kind, title=kind.title or title.strip() * (len(title) <= _LONGEST_TITLE))
    if not isinstance(kind, Number):
        return kind
    extra = field.json_schema_extra if isinstance(field.json_schema_extra, dict) else {}
    least, most = (
        next(
            (getattr(rule, name) for rule in field.metadata for name in names if getattr(rule, name, None) is not None),
            own,
        )
        for names, own in ((("ge", "gt"), kind.least), (("le", "lt"), kind.most))
    )
    return replace(kind, unit=kind.unit or str(extra.get("unit", bracketed)), least=least, most=most)


def self_named(values: Sequence[Value]) -> Choice:
    return Choice([Option(value, () if str(value).isascii() else (str(value),)) for value in values])


def has_type(kind: Kind, value: object) -> bool:
    """Exact types: True is no integer here, and "1650" is no length."""
    if isinstance(kind, Integer):
        return type(value) is int
    if isinstance(kind, Real):
        return type(value) in (int, float)
    return not isinstance(kind, Text | Code) or (type(value) is str and 0 < len(value) <= LONGEST_TEXT)
