"""A visit, as stored."""

from functools import cached_property
from pathlib import Path
from typing import Any

from voice_agent.api import MILLIMETRES, Context

from ..catalog import Catalog
from .entry import Entry
from .rooms import Room, Rooms
from .sheet import Sheet

_LIST, _SEATS = "survey.list", "survey.seats"
_DETAILS, _VALUES, _PHOTOS = "survey.visits", "survey.values", "survey.photos"
_ENTRIES, _SOURCES = "survey.entries", "survey.sources"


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
    def new(cls, context: Context, sheet: Sheet) -> "Visit":
        return cls(context, sheet, _unused_id(context))

    @cached_property
    def catalog(self) -> Catalog:
        return Catalog(self._records)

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

    def describe(self, **details: str) -> None:
        self.resume()
        self._records.put(_LIST, self.id, self.about | details)

    def resume(self) -> None:
        if not self.exists:
            # Outside the undo journal: undoing a first value must not free an id that is in use.
            self._records.load(
                "survey", [("last_visit", max(int(self.id), self._records.get("survey", "last_visit", 0)))]
            )
            self._records.load(_LIST, [(self.id, self.about)])
        if self._records.get(_SEATS, self._records.seat) is None:
            self._records.load(_SEATS, [(self._records.seat, self.id)])
        elif self._records.get(_SEATS, self._records.seat) != self.id:
            self._records.put(_SEATS, self._records.seat, self.id)

    def erase(self) -> None:
        for collection in (_DETAILS, _VALUES, _ENTRIES, _SOURCES, _PHOTOS):
            self._records.load(collection, [], replacing=f"{self.id}/")
        self._records.put(_LIST, self.id, None)
        for seat in (seat for seat, id in self._records.items(_SEATS).items() if id == self.id):
            self._records.put(_SEATS, seat, None)
        self._records.forget_history(everywhere=True)

    def get(self, name: str, default: Any = None) -> Any:
        return self._records.get(_DETAILS, f"{self.id}/{name}", default)

    def put(self, name: str, value: Any) -> None:
        self._write(_DETAILS, name, value)

    def keep(self, name: str, value: Any) -> None:
        """Stores what was true already, so there is nothing to undo and no need to be on this visit."""
        self._records.load(_DETAILS, [(f"{self.id}/{name}", value)])

    def _write(self, collection: str, key: str, value: Any) -> None:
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
        rooms = self.rooms.all
        return rooms.get(self.get("room")) or rooms[self.sheet.route[0]]

    def find_room(self, words: str | None) -> Room:
        """With no words, the one that the surveyor is in."""
        return self.rooms.find(words, self.room.key) if words else self.room

    def move_to(self, room: Room) -> None:
        if self.room.key in self.sheet.route:
            self.put("came_from", self.room.key)
        self.add_room(room)
        self.put("room", room.key)

    def add_room(self, room: Room) -> None:
        if room.key not in self.details("rooms"):
            self.put(f"rooms/{room.key}", room[1:])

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
            unit = MILLIMETRES if field.kind == "length" else field.unit
            for value in stored if isinstance(stored, list) else [stored]:
                source = sources.get(f"{key}/{value}" if field.appends else key, {})
                entries.append(Entry(key, field.names[0], value, unit, field, **source))
        others = self._under(_ENTRIES, room).items()
        return entries + [Entry(key, **entry, **sources.get(key, {})) for key, entry in others]

    def write(self, room: Room, entry: Entry) -> None:
        """Replaces the entry with the same key, unless its field appends."""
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
