"""The undo journal. Each seat takes back only its own changes, and only where nobody has changed them since."""

import json
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from voice_agent.store.database import Database
    from voice_agent.store.records import Records

LENGTH = 200
_SCOPES = "undo.scopes"


class Change(NamedTuple):
    collection: str
    key: str
    before: Any
    after: Any


class Undone(NamedTuple):
    """The labels of a turn's changes."""

    reverted: list[str]
    overtaken: list[str]  # changed again by someone else, and so left as they are


class Journal:
    def __init__(self, database: Database, records: Records) -> None:
        self._database, self._records = database, records

    @property
    def _owner(self) -> str:
        seat, scope = self._records.seat, self._records.get(_SCOPES, self._records.seat)
        return f"{seat}#{scope}" if scope else seat

    def enter(self, scope: str) -> None:
        """From now on this seat's undo reaches only what it does, or once did, in this scope."""
        if self._records.get(_SCOPES, self._records.seat) != scope:
            self._records.load(_SCOPES, [(self._records.seat, scope)])

    def latest_entry(self) -> int:
        query = "SELECT coalesce(max(id), 0) FROM journal WHERE seat = ?"
        return int(self._database.sql.execute(query, (self._owner,)).fetchone()[0])

    def new_step(self) -> int:
        """Names a turn, whose changes are undone together."""
        return int(self._database.sql.execute("SELECT coalesce(max(id), 0) + 1 FROM journal").fetchone()[0])

    def add(self, step: int, label: str, changes: list[Change]) -> None:
        sql, owner = self._database.sql, self._owner
        row = (owner, step, label, json.dumps(changes, ensure_ascii=False))
        sql.execute("INSERT INTO journal (seat, step, label, changes) VALUES (?, ?, ?, ?)", row)
        sql.execute(
            "DELETE FROM journal WHERE seat = :seat"
            " AND step < (SELECT step FROM journal WHERE seat = :seat ORDER BY id DESC LIMIT 1 OFFSET :kept)",
            {"seat": owner, "kept": LENGTH},
        )

    def undo(self) -> Undone:
        """Takes back the latest turn that changed anything."""
        sql, owner, undone = self._database.sql, {"seat": self._owner}, Undone([], [])
        latest = "seat = :seat AND step = (SELECT max(step) FROM journal WHERE seat = :seat)"
        for label, changes in sql.execute(
            f"SELECT label, changes FROM journal WHERE {latest} ORDER BY id DESC", owner
        ).fetchall():
            (undone.reverted if self._revert(changes) else undone.overtaken).insert(0, label)
        sql.execute(f"DELETE FROM journal WHERE {latest}", owner)
        return undone

    def take_back_last_call(self, step: int) -> str:
        """For a correction, whose undo brings the call back. Returns its label, if it could be taken back."""
        query = "SELECT label, changes FROM journal WHERE id = ?"
        for label, changes in self._database.sql.execute(query, (self.latest_entry(),)).fetchall():
            if reversal := self._revert(changes):
                self.add(step, f"{label}の削除", reversal)
                return str(label)
        return ""

    def _revert(self, changes: str) -> list[Change]:
        """All of one call's changes, or none. Items that others have added to a list stay."""
        values: dict[tuple[str, str], Any] = {}
        for collection, key, before, after in reversed(json.loads(changes)):
            now = values.get((collection, key), self._records.get(collection, key))
            if now != after and not all(isinstance(value, list | None) for value in (before, after, now)):
                return []
            values[collection, key] = before if now == after else _without(now or [], before or [], after or []) or None
        reversal = [Change(*place, self._records.get(*place), value) for place, value in values.items()]
        for collection, key, _, value in reversal:
            self._records.load(collection, [(key, value)])
        return reversal

    def forget_own(self) -> None:
        self._database.sql.execute("DELETE FROM journal WHERE seat = ?", (self._owner,))

    def forget_changes_to(self, collection: str, key: str) -> None:
        """For every seat: the entries that touched the key, or any key under key/."""
        self._database.sql.execute(
            """DELETE FROM journal WHERE EXISTS (SELECT 1 FROM json_each(changes) WHERE json_extract(value, '$[0]') = ?
            AND instr(json_extract(value, '$[1]') || '/', ?) = 1)""",
            (collection, f"{key}/"),
        )


def _without(now: list[Any], before: list[Any], after: list[Any]) -> list[Any]:
    kept = [item for item in now if item in before or item not in after]
    return kept + [item for item in before if item not in after and item not in kept]
