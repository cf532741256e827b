"""The survey sheet and the estimate's rates: sheet.toml, under whatever the office has changed."""

import tomllib
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ValidationError, model_validator
from pydantic import Field as Limits

from voice_agent.api import (
    Choice,
    Code,
    Integer,
    Kind,
    Label,
    Length,
    Lexicon,
    Month,
    Option,
    Place,
    Real,
    Text,
    UserError,
    explain,
    read_text,
    sound_of,
)

from .names import Name, parse

OFFICE_FILE = "survey.toml"
Percent = Annotated[int, Limits(ge=0, le=100)]
Money = Annotated[int, Limits(ge=0, lt=10**9)]
Words = Annotated[str, Limits(max_length=1000)]
Key = Annotated[str, Limits(pattern=r"^[a-z][a-z0-9_]*$")]
SomeNames = Annotated[list[str], Limits(min_length=1)]


class Room(BaseModel, extra="forbid"):
    names: SomeNames
    readings: list[str] = []
    needs: list[str] = []  # fields, or any name in Japanese
    ranges: dict[str, tuple[int, int]] = {}
    by_name_only: bool = False
    fixture: str = ""  # what the room's name means with a measure that no room has
    only_one: bool = False  # a house has no second
    always: bool = False  # every job touches it


class Field(BaseModel, extra="forbid"):
    names: SomeNames
    kind: Literal["length", "number", "size", "month", "code", "text"] = "length"
    unit: str = ""
    range: tuple[int, int] = (0, 10_000)
    choices: dict[str, SomeNames] = {}
    room: str | None = None  # where it is filed, wherever it is said
    own_in: list[str] = []  # rooms that have one of their own, which is kept under its name
    means: list[str] = []  # more names, which count only when they are the whole name
    of: list[str] = []  # the things that it is about, when its name does not say

    @property
    def appends(self) -> bool:
        return self.kind in ("code", "text")

    @property
    def takes(self) -> Kind:
        if self.choices:
            return Choice.of(
                self.choices, ask=f"{'、'.join(names[0] for names in self.choices.values())}、どちらですか？"
            )
        kinds = {
            "length": Length(ask="{}は、何ミリですか？"),
            "month": Month(ask="{}は、何年何月ですか？"),
            "code": Code(ask="{}を、読み上げてもらえますか？"),
            "text": Text(ask="{}の内容は？"),
        }
        return kinds.get(self.kind, Integer(ask="{}は、いくつですか？"))

    def spoken(self, value: float | str) -> str:
        if self.kind == "month":
            year, _, month = str(value).partition("-")
            return f"{year}年{f'{int(month)}月' if month else ''}"
        return self.choices.get(str(value), [f"{value}{self.unit}"])[0]


class Work(BaseModel, extra="forbid"):
    purchase_percent: Percent
    labour: Money
    disposal: Money


class Rates(BaseModel, extra="forbid"):
    company: Words
    address: Words
    phone: Words
    registration: str = Limits(pattern=r"^(T\d{13})?$")  # as an issuer of qualified invoices
    margin_points: Percent
    overhead_percent: Percent
    tax_percent: Percent
    valid_days: int = Limits(ge=1, le=365)
    period: Words
    payment: Words
    exclusions: list[str]
    work: dict[str, Work]


class Sheet(BaseModel, extra="forbid"):
    rooms: dict[Key, Room]
    fields: dict[Key, Field]
    estimate: Rates

    @model_validator(mode="after")
    def _names_exist(self) -> Self:
        named = {name for room in self.rooms.values() for name in (*room.needs, *room.ranges) if name.isascii()}
        homes = {room for field in self.fields.values() for room in (field.room, *field.own_in) if room}
        if unknown := (named - self.fields.keys()) | (homes - self.rooms.keys()):
            raise ValueError(f"there is no field or room '{unknown.pop()}'")
        return self

    @cached_property
    def room_choice(self) -> Place:
        return Place([Option(key, room.names) for key, room in self.rooms.items()], ask="どの部屋ですか？")

    @cached_property
    def field_choice(self) -> Label:
        options = [Option(key, field.names, field.takes) for key, field in self.fields.items()]
        return Label(options, Real(ask="{}は、いくつですか？"), ask="どの項目ですか？")

    @cached_property
    def room_words(self) -> Lexicon[str]:
        return Lexicon((word, key) for key, room in self.rooms.items() for word in (*room.names, *room.readings))

    @cached_property
    def _fields_by_name(self) -> dict[str, str]:
        """An office's own field comes last, and so wins."""
        named = [(name, key) for key, field in self.fields.items() for name in (*field.names, *field.means)]
        keys = {parse(name).key: key for name, key in named if parse(name).key != Name().key}
        return keys | {sound_of(name): key for name, key in named if parse(name).key != Name().key}

    def field_named(self, name: Name) -> str | None:
        return self._fields_by_name.get(name.key) or self._fields_by_name.get(sound_of(name.label))

    def name_of(self, field: str) -> Name:
        """Of a field, or of any label."""
        return parse(self.fields[field].names[0] if field in self.fields else field)

    @property
    def route(self) -> list[str]:
        """The rooms that "next" walks through."""
        return [key for key, room in self.rooms.items() if not room.by_name_only]

    def is_plausible(self, room: str, field: str, value: float) -> bool:
        """`room` is a kind of room, or none."""
        low, high = (self.rooms[room].ranges if room else {}).get(field, self.fields[field].range)
        # A size code is two sides in tenths of a metre, the shorter first.
        return low <= value <= high and (self.fields[field].kind != "size" or value // 100 <= value % 100 <= high % 100)


def load_sheet(data: Path) -> Sheet:
    office = data / OFFICE_FILE
    sheet = tomllib.loads(Path(__file__).with_name("sheet.toml").read_text(encoding="utf-8"))
    try:
        changes = tomllib.loads(read_text(office)) if office.is_file() else {}
        return Sheet.model_validate(overlaid(sheet, changes))
    except ValidationError as error:
        raise UserError(f"{office}: {explain(error)}.") from error
    except ValueError as error:
        raise UserError(f"Cannot read {office}: {error}.") from error


def overlaid(base: Any, changes: Any) -> Any:
    if not (isinstance(base, dict) and isinstance(changes, dict)):
        return changes
    return base | {key: overlaid(base.get(key), value) for key, value in changes.items()}
