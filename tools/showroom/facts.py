"""The showroom's own facts: one file that the manager edits while the kiosk runs."""

import datetime as dt
import re
import sys
import tomllib
import unicodedata
from collections import deque
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple

from pydantic import BaseModel, BeforeValidator, Field, ValidationError

from voice_agent.api import WEEKDAYS, UserError, first_fault, read_text

FILE_NAME, LAST_GOOD = "showroom.toml", "showroom.last-good.toml"
AISLE, KIOSK, WALL = ".", "@", "#"
Cell = tuple[int, int]
PlaceKey = Literal[
    "unit_bath", "vanity", "toilet", "water_heater", "restroom", "kids_room", "reception", "exit", "parking"
]


def _narrow(text: Any) -> Any:
    return unicodedata.normalize("NFKC", text).strip() if isinstance(text, str) else text


def _day(text: Any) -> Any:
    parts = re.fullmatch(r"(\d{4})[年/.-](\d\d?)[月/.-](\d\d?)日?", _narrow(text)) if isinstance(text, str) else None
    return dt.date(*map(int, parts.groups())) if parts else text


def _clock(text: Any) -> Any:
    parts = re.fullmatch(r"(\d\d?)[:時](\d\d)?分?", _narrow(text)) if isinstance(text, str) else None
    if not parts and not isinstance(text, dt.time):
        raise ValueError('"10:00" のように書いてください')
    return dt.time(int(parts[1]), int(parts[2] or 0)) if parts else text


def _weekday(text: Any) -> int:
    if not re.fullmatch(f"[{WEEKDAYS}](曜日?)?", str(_narrow(text))):
        raise ValueError('"水" のように書いてください')
    return WEEKDAYS.index(_narrow(text)[0])


Day = Annotated[dt.date, BeforeValidator(_day)]
Clock = Annotated[dt.time, BeforeValidator(_clock)]


class Place(BaseModel, extra="forbid"):
    mark: Annotated[str, BeforeValidator(_narrow), Field(pattern=r"^[^.@#]$")]
    name: str
    way: str


class Facts(BaseModel, extra="forbid"):
    name: str
    date: Day
    opens: Clock
    closes: Clock
    closed_weekdays: list[Annotated[int, BeforeValidator(_weekday)]] = Field([], max_length=6)
    closed_dates: list[Day] = []
    visit_minutes: int = Field(60, ge=10, le=480)
    map: Annotated[str, BeforeValidator(_narrow), Field(max_length=4000)]
    facts: dict[Literal["warranty", "payment", "construction_period", "subsidy"], str] = {}
    places: dict[PlaceKey, Place] = {}

    @property
    def citation(self) -> str:
        return f"{self.date.year}年{self.date.month}月{self.date.day}日時点のご案内です。"

    def is_open(self, day: dt.date) -> bool:
        return day.weekday() not in self.closed_weekdays and day not in self.closed_dates

    @property
    def cells(self) -> dict[Cell, str]:
        return {(x, y): mark for y, row in enumerate(self.map.split()) for x, mark in enumerate(row)}

    def way_to(self, place: Place) -> list[Cell]:
        """The shortest walk along the aisles from the kiosk; empty if there is none."""
        cells = self.cells
        walks = deque([cell] for cell, mark in cells.items() if mark == KIOSK)
        seen = {walk[0] for walk in walks}
        while walks:
            walk = walks.popleft()
            x, y = walk[-1]
            for step in ((x, y - 1), (x - 1, y), (x + 1, y), (x, y + 1)):
                if cells.get(step) == place.mark:
                    return [*walk, step]
                if cells.get(step) == AISLE and step not in seen:
                    seen.add(step)
                    walks.append([*walk, step])
        return []


class Loaded(NamedTuple):
    facts: Facts
    mistake: str = ""  # in the manager's file, while the last good version runs


def load_facts(data: Path) -> Loaded:
    own = data / FILE_NAME
    path = own if own.is_file() else Path(__file__).with_name(FILE_NAME)
    return _load(path, path.stat().st_mtime_ns, path.stat().st_size, path == own)


@lru_cache(maxsize=4)
def _load(path: Path, changed: int, size: int, is_own: bool) -> Loaded:
    last_good = path.with_name(LAST_GOOD)
    try:
        text = read_text(path, 10**6)
        facts = _parse(text, path)
    except UserError as mistake:
        if not last_good.is_file():
            raise
        print(mistake, file=sys.stderr)
        return Loaded(_parse(read_text(last_good), last_good), str(mistake))
    if is_own:
        with suppress(OSError):
            last_good.with_suffix(".new").write_text(text, encoding="utf-8", newline="")
            last_good.with_suffix(".new").replace(last_good)
    return Loaded(facts)


def _parse(text: str, path: Path) -> Facts:
    def mistake(keys: tuple[Any, ...], cause: str) -> UserError:
        return UserError(f"{path.name}, line {_line_of(text, keys)}: {'.'.join(map(str, keys))}: {cause}")

    try:
        facts = Facts.model_validate(tomllib.loads(text))
    except ValidationError as error:
        raise mistake(*first_fault(error)) from error
    except (ValueError, RecursionError) as error:
        raise UserError(f"{path.name}: {error}") from error
    if facts.opens >= facts.closes:
        raise mistake(("closes",), "閉店が開店より前です")
    if unknown := set(facts.cells.values()) - {AISLE, KIOSK, WALL, *(place.mark for place in facts.places.values())}:
        raise mistake(("map",), f"「{unknown.pop()}」が places にありません")
    for key, place in facts.places.items():
        if not facts.way_to(place):
            raise mistake(("places", key), f"地図の「{KIOSK}」から「{place.mark}」まで、通路がつながっていません")
    return facts


def _line_of(text: str, keys: tuple[Any, ...]) -> int:
    """The line of the deepest key that is written out."""
    position = 0
    for key in keys:
        found = re.compile(rf"^[ \t\[]*(?:\w+\.)*\"?({re.escape(str(key))})\"?\s*[=\].]", re.MULTILINE).search(
            text, position
        )
        position = found.start(1) if found else position
    return text.count("\n", 0, position) + 1
