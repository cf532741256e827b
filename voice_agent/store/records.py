"""The packs' data: JSON values by collection and key, with a journal that makes every change undoable."""

import json
from collections.abc import Iterable
from itertools import groupby
from typing import Any

from voice_agent.store.database import Database
from voice_agent.store.journal import Change, Journal

_LAST_CHARACTER = "\U0010ffff"


class Records:
    def __init__(self, database: Database, seat: str = "") -> None:
        """`seat` names the device, where several share a database: each undoes only its own changes."""
        self._database, self._sql, self.seat = database, database.sql, seat
        self.journal = Journal(database, self)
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
        for is_deleted, run in groupby(items, key=lambda item: item[1] is None):
            if is_deleted:
                query = "DELETE FROM records WHERE collection = ? AND key = ?"
                self._sql.executemany(query, ((collection, key) for key, _ in run))
            else:
                rows = ((collection, key, json.dumps(value, ensure_ascii=False)) for key, value in run)
                self._sql.executemany("INSERT OR REPLACE INTO records VALUES (?, ?, ?)", rows)

    def put(self, collection: str, key: str, value: Any) -> None:
        """Stores any JSON value. None deletes."""
        self.changes.append(Change(collection, key, self.get(collection, key), value))
        self.load(collection, [(key, value)])

    def forget_history(self) -> None:
        """This seat can undo nothing so far, and its journal keeps no copy of what was written or deleted."""
        self.journal.forget_own()
        self.changes.clear()

    def leave_no_trace(self) -> None:
        """What this turn deletes is also wiped from the write-ahead log, once it is committed."""
        self._database.wipes_after_commit = True

    def revoke(self) -> None:
        """Any later use raises."""
        del self._sql
