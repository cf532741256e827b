"""The packs' data: JSON values by collection and key, with a journal that makes every change undoable."""

import json
from collections.abc import Iterable
from typing import Any, NamedTuple

from voice_agent.store.database import Database

JOURNAL_LENGTH = 200
_LAST_CHARACTER = "\U0010ffff"


class Change(NamedTuple):
    collection: str
    key: str
    before: Any
    after: Any


class Records:
    def __init__(self, database: Database, seat: str = "") -> None:
        """`seat` names the device, where several share a database: each undoes only its own changes."""
        self._sql, self.seat = database.sql, seat
        self.all_or_nothing = database.transaction  # for work outside a turn, which is one transaction anyway
        self.changes: list[Change] = []

    def get(self, collection: str, key: str, default: Any = None) -> Any:
        query = "SELECT value FROM records WHERE collection = ? AND key = ?"
        row = self._sql.execute(query, (collection, key)).fetchone()
        return json.loads(row[0]) if row else default

    def items(self, collection: str, prefix: str = "") -> dict[str, Any]:
        """The values whose key starts with `prefix`, in key order."""
        return self.between(collection, prefix, prefix + _LAST_CHARACTER)

    def between(self, collection: str, first: str, beyond: str, most: int = -1) -> dict[str, Any]:
        """The values from the key `first` up to, but not including, `beyond`."""
        query = "SELECT key, value FROM records WHERE collection = ? AND key >= ? AND key < ? ORDER BY key LIMIT ?"
        return {key: json.loads(value) for key, value in self._sql.execute(query, (collection, first, beyond, most))}

    def load(self, collection: str, items: Iterable[tuple[str, Any]], replacing: str | None = None) -> None:
        """Stores many values, outside the undo journal. Keys that start with `replacing` are deleted first."""
        if replacing is not None:
            query = "DELETE FROM records WHERE collection = ? AND key >= ? AND key < ?"
            self._sql.execute(query, (collection, replacing, replacing + _LAST_CHARACTER))
        rows = ((collection, key, json.dumps(value, ensure_ascii=False)) for key, value in items)
        self._sql.executemany("INSERT OR REPLACE INTO records VALUES (?, ?, ?)", rows)

    def forget_history(self, *, everywhere: bool = False) -> None:
        """Nothing so far can be undone any more, and the journal keeps no copy of what was written or deleted."""
        self._sql.execute("DELETE FROM journal WHERE seat = ? OR ?", (self.seat, everywhere))
        self.changes.clear()

    def put(self, collection: str, key: str, value: Any) -> None:
        """Stores any JSON value. None deletes."""
        self.changes.append(Change(collection, key, self.get(collection, key), value))
        self._write(collection, key, value)

    def undo(self, *, last_call_only: bool = False) -> list[str]:
        """Takes back the latest turn that changed anything, and returns its changes' labels."""
        column = "id" if last_call_only else "step"
        latest = f"seat = :seat AND {column} = (SELECT max({column}) FROM journal WHERE seat = :seat)"
        query = f"SELECT label, changes FROM journal WHERE {latest} ORDER BY id"
        entries = self._sql.execute(query, {"seat": self.seat}).fetchall()
        for _, changes in reversed(entries):
            for collection, key, before, _ in reversed(json.loads(changes)):
                self._write(collection, key, before)
        self._sql.execute(f"DELETE FROM journal WHERE {latest}", {"seat": self.seat})
        return [label for label, _ in entries]

    def revoke(self) -> None:
        """Any later use raises."""
        del self._sql

    def latest_entry(self) -> int:
        """Identifies the newest journal entry. One more than it is unused, so it serves as a new turn's step."""
        query = "SELECT coalesce(max(id), 0) FROM journal WHERE seat = ?"
        return int(self._sql.execute(query, (self.seat,)).fetchone()[0])

    def journal(self, step: int, label: str) -> None:
        """Makes the changes so far undoable."""
        row = (self.seat, step, label, json.dumps(self.changes, ensure_ascii=False))
        self._sql.execute("INSERT INTO journal (seat, step, label, changes) VALUES (?, ?, ?, ?)", row)
        self._sql.execute(
            "DELETE FROM journal WHERE seat = :seat"
            " AND step < (SELECT step FROM journal WHERE seat = :seat ORDER BY id DESC LIMIT 1 OFFSET :kept)",
            {"seat": self.seat, "kept": JOURNAL_LENGTH},
        )

    def _write(self, collection: str, key: str, value: Any) -> None:
        if value is None:
            self._sql.execute("DELETE FROM records WHERE collection = ? AND key = ?", (collection, key))
        else:
            row = (collection, key, json.dumps(value, ensure_ascii=False))
            self._sql.execute("INSERT OR REPLACE INTO records VALUES (?, ?, ?)", row)
