"""A visit, as stored."""

import datetime
from functools import cached_property
from pathlib import Path
from typing import Any

from voice_agent.api import MILLIMETRES, Context, Offer, spoken_date

from ..catalog import Catalog
from .entry import Entry
from .firm import firm_rates
from .rooms import Room, Rooms
from .sheet import Rates, Sheet

_LIST, _SEATS = "survey.list", "survey.seats"
_DETAILS, _VALUES, _PHOTOS = "survey.visits", "survey.values", "survey.photos"
_ENTRIES, _SOURCES = "survey.entries", "survey.sources"
_PARTS = (_DETAILS, _VALUES, _ENTRIES, _SOURCES, _PHOTOS)
LEFT_OUT = "対象外"
_START_ANEW = "新しい現場を始めて、続けますか？"


class Visit:
    """With no `id`, the one that this device is on. A visit exists from its first change."""

    def __init__(self, context: Context, sheet: Sheet, id: str = "") -> None:
        self.context, self.sheet, self._records = context, sheet, context.records
        self.id: str = id or self._records.get(_SEATS, context.records.seat) or _unused_id(context)

    @staticmethod
    def listed(context: Context) -> dict[str, dict[str, str]]:
        """Each visit's name, address, phone, date and whether it is finished, by id; newest first."""
        visits = context.records.items(_LIST)
        return {id: visits[id] for id in sorted(visits, key=int, reverse=True)}

    @classmethod
    def new(cls, context: Context, sheet: Sheet) -> Visit:
        return cls(context, sheet, _unused_id(context))

    @cached_property
    def catalog(self) -> Catalog:
        return Catalog(self._records)

    @cached_property
    def rates(self) -> Rates:
        return firm_rates(self._records, self.sheet)

    @property
    def exists(self) -> bool:
        return self._records.get(_LIST, self.id) is not None

    @property
    def about(self) -> dict[str, str]:
        blank = {"name": "", "address": "", "phone": "", "finished": "", "date": self.context.now.date().isoformat()}
        return blank | dict(self._records.get(_LIST, self.id, {}))

    @property
    def title(self) -> str:
        return self.about["name"] or f"現場{self.id}"

    @property
    def is_deleted(self) -> bool:
        """By another device, while this one was on it."""
        return not self.exists and self.id == self._records.get(_SEATS, self._records.seat)

    def require_open(self) -> None:
        """Yesterday's customer must not get today's values."""
        about, today = self.about, self.context.now.date().isoformat()
        if self.is_deleted:
            raise Offer(f"この現場は、削除されています。{_START_ANEW}", "start_visit", "記録しませんでした。")
        if about["finished"]:
            otherwise = "記録しませんでした。この現場の続きなら、「調査を再開して」と言ってください。"
            raise Offer(f"この現場の調査は、終了しています。{_START_ANEW}", "start_visit", otherwise)
        if (day := self.get("worked_on", about["date"])) < today:
            when = spoken_date(datetime.date.fromisoformat(day), self.context.now.date())
            otherwise = "記録しませんでした。別の現場なら、「新しい現場を始めて」と言ってください。"
            raise Offer(f"{when}の現場が、開いたままです。その続きですか？", "reopen_visit", otherwise)

    def describe(self, **details: str) -> None:
        self.resume()
        self._records.put(_LIST, self.id, self.about | details)

    def begin(self, **details: str) -> None:
        self.resume()
        self._records.load(_LIST, [(self.id, self.about | details)])

    def reopen(self) -> None:
        if self.about["finished"]:
            self.describe(finished="")
        self.keep("worked_on", self.context.now.date().isoformat())

    def resume(self) -> None:
        """Outside the undo journal: undo never frees an id that is in use, or returns to another customer."""
        records = self._records
        if not self.exists:
            records.load("survey", [("last_visit", max(int(self.id), records.get("survey", "last_visit", 0)))])
            records.load(_LIST, [(self.id, self.about)])
        if records.get(_SEATS, records.seat) != self.id:
            records.load(_SEATS, [(records.seat, self.id)])
        records.journal.enter(f"visit {self.id}")

    def close_history(self) -> None:
        """Nothing in it can be undone any more, by any device, and the journal keeps no copy of it."""
        for collection in (_LIST, *_PARTS):
            self._records.journal.forget_changes_to(collection, self.id)

    def erase(self) -> None:
        records = self._records
        for collection in _PARTS:
            records.load(collection, [], replacing=f"{self.id}/")
        records.load(_LIST, [(self.id, None)])
        if records.get(_SEATS, records.seat) == self.id:
            records.load(_SEATS, [(records.seat, None)])
        self.close_history()
        records.leave_no_trace()

    def get(self, name: str, default: Any = None) -> Any:
        return self._records.get(_DETAILS, f"{self.id}/{name}", default)

    def put(self, name: str, value: Any) -> None:
        self._write(_DETAILS, name, value)

    def keep(self, name: str, value: Any) -> None:
        """Stores what was true already, so there is nothing to undo and no need to be on this visit."""
        self._records.load(_DETAILS, [(f"{self.id}/{name}", value)])

    def _write(self, collection: str, key: str, value: Any) -> None:
        self.require_open()
        self.resume()
        self._records.put(collection, f"{self.id}/{key}", value)

    def details(self, group: str) -> dict[str, Any]:
        """Those that were `put` as group/name."""
        return self._under(_DETAILS, group)

    def _under(self, collection: str, group: str) -> dict[str, Any]:
        prefix = f"{self.id}/{group}/"
        return {key.removeprefix(prefix): value for key, value in self._records.items(collection, prefix).items()}

    @property
    def rooms(self) -> Rooms:
        added = {key: Room(key, *room) for key, room in self.details("rooms").items()}
        return Rooms(self.sheet, {key: room for key, room in added.items() if room.kind in ("", *self.sheet.rooms)})

    @property
    def room(self) -> Room:
        """Each device is in a room of its own."""
        rooms = self.rooms.all
        return rooms.get(self._own("room")) or rooms[self.sheet.route[0]]

    @property
    def came_from(self) -> str:
        return str(self._own("came_from") or self.sheet.route[-1])

    def _own(self, name: str) -> Any:
        """Version 0.1.0 kept one for all devices."""
        return self.get(f"{name}/{self._records.seat}") or self.get(name)

    def find_room(self, words: str | None) -> Room:
        """With no words, the one that the surveyor is in."""
        return self.rooms.find(words, self.room.key) if words else self.room

    def move_to(self, room: Room) -> None:
        """A tap may look through any visit. Spoken, a move is the start of work."""
        if self.context.heard or self.is_deleted:
            self.require_open()
        self.resume()
        self.add_room(room)
        here, seat = self.room, self._records.seat
        moved = {f"room/{seat}": room.key, f"entered/{room.key}/{seat}": True}
        for name, value in (moved | ({f"came_from/{seat}": here.key} if here.key in self.sheet.route else {})).items():
            self._records.put(_DETAILS, f"{self.id}/{name}", value)

    def add_room(self, room: Room) -> None:
        """For good: another device may write there before this change is undone."""
        if room.key not in self.rooms.all:
            self.keep(f"rooms/{room.key}", room[1:])

    def left_out(self, room: Room) -> set[str]:
        """The labels of what is not part of the job. An empty one stands for the whole room."""
        return {item["label"] for item in self.details(f"settled/{room.key}").values() if item["reason"] == LEFT_OUT}

    def used_rooms(self) -> set[str]:
        """Those that were entered, or hold anything."""
        keys = [*self.details("entered"), *self.details("settled")]
        keys += [
            key.partition("/")[2]
            for part in (_VALUES, _ENTRIES, _PHOTOS)
            for key in self._records.items(part, f"{self.id}/")
        ]
        return {self.room.key, *(key.partition("/")[0] for key in keys)}

    def values(self, room: str) -> dict[str, Any]:
        """By field, in the sheet's order."""
        stored = self._records.items(_VALUES, f"{self.id}/{room}/")
        return {field: stored[key] for field in self.sheet.fields if (key := f"{self.id}/{room}/{field}") in stored}

    def every_value(self) -> dict[tuple[str, str], Any]:
        """By room and field, even those that the sheet no longer has."""
        stored = self._records.items(_VALUES, f"{self.id}/")
        return {(key.split("/")[1], key.split("/")[2]): value for key, value in stored.items()}

    def entries(self, room: str) -> list[Entry]:
        """All that is stored for the room: the sheet's fields in their order, and then the rest, thing by thing."""
        sources, entries = self._under(_SOURCES, room), []
        for key, stored in self.values(room).items():
            field = self.sheet.fields[key]
            unit = MILLIMETRES if field.kind == "length" and not field.choices else field.unit
            for value in stored if isinstance(stored, list) else [stored]:
                source = sources.get(f"{key}/{value}" if field.appends else key, {})
                entries.append(Entry(key, field.names[0], value, unit, field, **source))
        others = self._under(_ENTRIES, room).items()
        return entries + [Entry(key, **entry, **sources.get(key, {})) for key, entry in others]

    def write(self, room: Room, entry: Entry) -> None:
        """Replaces the entry with the same key, unless its field appends."""
        self.require_open()
        self.add_room(room)
        source = {"thing": entry.thing, "heard": self.context.heard, "at": self.context.now.isoformat("T", "seconds")}
        self._write(_SOURCES, f"{room.key}/{entry.place}", source)
        if entry.field is None:
            stored = {"label": entry.label, "value": entry.value, "unit": entry.unit}
            self._write(_ENTRIES, f"{room.key}/{entry.key}", stored)
        elif entry.field.appends:
            items = dict.fromkeys([*self.values(room.key).get(entry.key, []), entry.value])
            self._write(_VALUES, f"{room.key}/{entry.key}", list(items))
        else:
            self._write(_VALUES, f"{room.key}/{entry.key}", entry.value)

    def remove(self, room: Room, entry: Entry) -> None:
        self._write(_SOURCES, f"{room.key}/{entry.place}", None)
        items = self.values(room.key)[entry.key] if entry.field and entry.field.appends else []
        rest = [item for item in items if item != entry.value]
        self._write(_VALUES if entry.field else _ENTRIES, f"{room.key}/{entry.key}", rest or None)

    @property
    def photo_folder(self) -> Path:
        return self.context.folder / "photos" / self.id

    def photos(self, room: str) -> list[str]:
        return list(self._records.get(_PHOTOS, f"{self.id}/{room}", []))

    def add_photo(self, room: str, file_name: str) -> None:
        self._write(_PHOTOS, room, [*self.photos(room), file_name])


def _unused_id(context: Context) -> str:
    return str(context.records.get("survey", "last_visit", 0) + 1)
