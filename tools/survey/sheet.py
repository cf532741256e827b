"""The survey sheet: rooms and fields, read from sheet.toml."""

import tomllib
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from voice_agent.api import Choice, Code, Length, Option, Text


class Room(BaseModel):
    names: list[str]
    needs: list[str]
    ranges: dict[str, tuple[int, int]] = {}
    by_name_only: bool = False


class Field(BaseModel):
    names: list[str]
    kind: Literal["length", "code", "text"] = "length"
    range: tuple[int, int] = (0, 0)
    choices: dict[str, list[str]] = {}
    room: str | None = None  # the only room that has it

    @property
    def appends(self) -> bool:
        return self.kind != "length"

    @property
    def takes(self) -> Choice | Code | Length | Text:
        if self.choices:
            return Choice.of(self.choices, ask=f"{'、'.join(names[0] for names in self.choices.values())}、どちらですか？")
        if self.kind == "length":
            return Length(ask="{}は、何ミリですか？")
        return Code(ask="{}を、読み上げてもらえますか？") if self.kind == "code" else Text(ask="{}の内容は？")

    def spoken(self, value: int | str | list[str]) -> str:
        if isinstance(value, list):
            return "、".join(value)
        return self.choices[str(value)][0] if self.choices else str(value)


class Sheet(BaseModel):
    rooms: dict[str, Room]
    fields: dict[str, Field]

    @property
    def route(self) -> list[str]:
        """The rooms that "next" walks through."""
        return [key for key, room in self.rooms.items() if not room.by_name_only]

    def range(self, room: str, field: str) -> range:
        low, high = self.rooms[room].ranges.get(field, self.fields[field].range)
        return range(low, high + 1)


SHEET = Sheet.model_validate(tomllib.loads(Path(__file__).with_name("sheet.toml").read_text(encoding="utf-8")))
ROOMS = Choice.of({key: room.names for key, room in SHEET.rooms.items()}, ask="どの部屋ですか？")
FIELDS = Choice([Option(key, f.names, f.takes) for key, f in SHEET.fields.items()], ask="どの項目ですか？")
