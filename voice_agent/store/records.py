"""The packs' data: JSON values by collection and key, with a journal that makes every change undoable."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from voice_agent.store.database import Database

JOURNAL_LENGTH = 200


class Change(NamedTuple):
    collection: str
    key: str
    before: Any
    after: Any


class Records:
    def __init__(self, database: Database) -> None:
        self._sql = database.sql
        self._changes: list[Change] = []

    def get(self, collection: str, key: str, default: Any = None) -> Any:
        query = "SELECT value FROM records WHERE collection = ? AND key = ?"
        row = self._sql.execute(query, (collection, key)).fetchone()
        return json.loads(row[0]) if row else default

    def items(self, collection: str, prefix: str = "") -> dict[str, Any]:
        """The values whose key starts with `prefix`, in key order."""
        query = "SELECT key, value FROM records WHERE collection = ? AND key >= ? AND key < ? ORDER BY key"
        rows = self._sql.execute(query, (collection, prefix, prefix + "\U0010ffff"))
        return {key: json.loads(value) for key, value in rows}

    def put(self, collection: str, key: str, value: Any) -> None:
        """Stores any JSON value. None deletes."""
        self._changes.append(Change(collection, key, self.get(collection, key), value))
        self._write(collection, key, value)

    def undo(self, *, last_call_only: bool = False) -> list[str]:
        """Takes back the latest turn that changed anything, and returns its changes' labels."""
        column = "id" if last_call_only else "step"
        latest = f"{column} = (SELECT max({column}) FROM journal)"
        entries = self._sql.execute(f"SELECT label, changes FROM journal WHERE {latest} ORDER BY id").fetchall()
        for _, changes in reversed(entries):
            for collection, key, before, _ in reversed(json.loads(changes)):
                self._write(collection, key, before)
        self._sql.execute(f"DELETE FROM journal WHERE {latest}")
        return [label for label, _ in entries]

    @contextmanager
    def watch(self) -> Iterator[list[Change]]:
        """Collects the changes made inside the block."""
        self._changes = []
        yield self._changes

    def latest_entry(self) -> int:
        """Identifies the newest journal entry. One more than it is unused, so it serves as a new turn's step."""
        return int(self._sql.execute("SELECT coalesce(max(id), 0) FROM journal").fetchone()[0])

    def journal(self, step: int, label: str, changes: list[Change]) -> None:
        row = (step, label, json.dumps(changes, ensure_ascii=False))
        self._sql.execute("INSERT INTO journal (step, label, changes) VALUES (?, ?, ?)", row)
        self._sql.execute(
            "DELETE FROM journal WHERE step < (SELECT step FROM journal ORDER BY id DESC LIMIT 1 OFFSET ?)",
            (JOURNAL_LENGTH,),
        )

    def _write(self, collection: str, key: str, value: Any) -> None:
        if value is None:
            self._sql.execute("DELETE FROM records WHERE collection = ? AND key = ?", (collection, key))
        else:
            row = (collection, key, json.dumps(value, ensure_ascii=False))
            self._sql.execute("INSERT OR REPLACE INTO records VALUES (?, ?, ?)", row)
