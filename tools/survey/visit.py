"""A visit, as stored."""

from functools import cached_property
from pathlib import Path
from typing import Any

from voice_agent.api import Context

from ..catalog import Catalog
from .sheet import Sheet

_LIST, _SEATS = "survey.list", "survey.seats"
_DETAILS, _VALUES, _PHOTOS = "survey.visits", "survey.values", "survey.photos"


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
        for collection in (_DETAILS, _VALUES, _PHOTOS):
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

    @property
    def room(self) -> str:
        room = self.get("room")
        return str(room if room in self.sheet.rooms else self.sheet.route[0])

    def values(self, room: str) -> dict[str, Any]:
        """By field, in the sheet's order."""
        stored = self._records.items(_VALUES, f"{self.id}/{room}/")
        return {field: stored[key] for field in self.sheet.fields if (key := f"{self.id}/{room}/{field}") in stored}

    def every_value(self) -> dict[tuple[str, str], Any]:
        """By room and field, even those that the sheet no longer has."""
        stored = self._records.items(_VALUES, f"{self.id}/")
        return {(key.split("/")[1], key.split("/")[2]): value for key, value in stored.items()}

    def set(self, room: str, field: str, value: Any) -> None:
        self._write(_VALUES, f"{room}/{field}", value)

    def missing(self, room: str) -> list[str]:
        values = self.values(room)
        return [field for field in self.sheet.rooms[room].needs if field not in values]

    @property
    def photo_folder(self) -> Path:
        return self.context.folder / "photos" / self.id

    def photos(self, room: str) -> list[str]:
        return list(self._records.get(_PHOTOS, f"{self.id}/{room}", []))

    def add_photo(self, room: str, file_name: str) -> None:
        self._write(_PHOTOS, room, [*self.photos(room), file_name])


def _unused_id(context: Context) -> str:
    return str(context.records.get("survey", "last_visit", 0) + 1)
