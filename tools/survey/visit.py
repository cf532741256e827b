"""The visit in progress, as stored."""

from typing import Any

from voice_agent.api import Records

from .sheet import SHEET

_VISITS, _VALUES, _PHOTOS = "survey.visits", "survey.values", "survey.photos"


class Visit:
    def __init__(self, records: Records) -> None:
        self._records = records
        self.id: str = records.get("survey", "current_visit", "1")

    def get(self, name: str, default: Any = None) -> Any:
        return self._records.get(_VISITS, f"{self.id}/{name}", default)

    def put(self, name: str, value: Any) -> None:
        self._records.put(_VISITS, f"{self.id}/{name}", value)

    @property
    def room(self) -> str:
        return str(self.get("room", SHEET.route[0]))

    def values(self, room: str) -> dict[str, Any]:
        """By field, in the sheet's order."""
        stored = self._records.items(_VALUES, f"{self.id}/{room}/")
        return {field: stored[key] for field in SHEET.fields if (key := f"{self.id}/{room}/{field}") in stored}

    def record(self, room: str, field: str, value: int | str) -> None:
        stored: Any = value
        if SHEET.fields[field].appends:
            stored = list(dict.fromkeys([*self.values(room).get(field, []), value]))
        self._records.put(_VALUES, f"{self.id}/{room}/{field}", stored)

    def missing(self, room: str) -> list[str]:
        values = self.values(room)
        return [field for field in SHEET.rooms[room].needs if field not in values]

    def photos(self, room: str) -> list[str]:
        return list(self._records.get(_PHOTOS, f"{self.id}/{room}", []))

    def add_photo(self, room: str, file_name: str) -> None:
        self._records.put(_PHOTOS, f"{self.id}/{room}", [*self.photos(room), file_name])
