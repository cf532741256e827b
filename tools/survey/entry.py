"""One thing that is written down in a room."""

from dataclasses import dataclass

from voice_agent.api import MILLIMETRES

from .names import Name, parse, things_in
from .sheet import Field

_SPOKEN_UNITS = {MILLIMETRES: "", "A": "アンペア", "V": "ボルト", "W": "ワット", "kW": "キロワット", "L": "リットル"}
_SPOKEN_UNITS |= {"MPa": "メガパスカル", "㎡": "平米"}


@dataclass(frozen=True)
class Entry:
    key: str  # a field of the sheet, or a `Name.key`
    label: str
    value: int | float | str
    unit: str = ""
    field: Field | None = None
    thing: str = ""  # what a note or a model number is about, or which window is the room's first
    heard: str = ""
    at: str = ""

    @property
    def place(self) -> str:
        """Tells it from the room's other entries."""
        return f"{self.key}/{self.value}" if self.field and self.field.appends else self.key

    @property
    def is_note(self) -> bool:
        return bool(self.field and self.field.kind == "text")

    @property
    def name(self) -> Name:
        own = parse(self.label)
        if self.thing:
            return parse(self.thing).measuring(own.what) if own.what else parse(self.thing)
        return own.of(parse(self.field.of[0])) if self.field and self.field.of and not own.telling else own

    @property
    def title(self) -> str:
        """A model number says whose it is."""
        return self.name.label if self.thing and not self.is_note else self.label

    @property
    def spoken(self) -> str:
        if self.field:
            return self.field.spoken(self.value)
        return f"{self.value}{_SPOKEN_UNITS.get(self.unit, self.unit)}"

    def speaks_of(self, name: Name) -> bool:
        """Whether it is about the name's subject."""
        if name.measuring("").covers(self.name):
            return True
        text = str(self.value) if self.is_note else ""
        return bool(name.telling) and (name.head in things_in(text) or name.telling[-1].spelling in text)
