"""The turn log, which forgets by itself."""

import json
import time
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from voice_agent.store.database import Database, StorageError

DAY = 86_400
SIDE_TALK_SECONDS = 12 * 3600


@dataclass(frozen=True)
class Entry:
    id: int
    at: float
    conversation: str
    pack: str
    turn: dict[str, Any]
    notes: list[str]  # rejected calls and traces
    has_audio: bool
    reviewed: bool


class TurnLog:
    """Times are the machine's own, never --now, so that expiry cannot be put off."""

    def __init__(self, database: Database, keep_days: float = 30) -> None:
        self._database = database
        self._sql = database.sql
        self._keep_seconds = keep_days * DAY

    def add(self, conversation: str, pack: str, turn: dict[str, Any], notes: list[str], audio: bytes | None) -> int:
        row = (time.time(), conversation, pack, turn["outcome"], _json(turn), _json(notes), audio)
        columns = "at, conversation, pack, outcome, turn, notes, audio"
        return self._sql.execute(f"INSERT INTO turns ({columns}) VALUES (?, ?, ?, ?, ?, ?, ?)", row).lastrowid or 0

    def amend(self, entry: int, fields: dict[str, Any]) -> None:
        with self._database.transaction():
            self._sql.execute("UPDATE turns SET turn = json_patch(turn, ?) WHERE id = ?", (_json(fields), entry))

    def mark_reviewed(self, entry: int) -> None:
        with self._database.transaction():
            self._sql.execute("UPDATE turns SET reviewed = 1 WHERE id = ?", (entry,))

    def entries(self, last: int | None = None) -> Iterator[Entry]:
        """Oldest first."""
        first = self._sql.execute("SELECT id FROM turns ORDER BY id DESC LIMIT 1 OFFSET ?", (last or 0,)).fetchone()
        columns = "id, at, conversation, pack, turn, notes, audio IS NOT NULL, reviewed"
        rows = self._sql.execute(
            f"SELECT {columns} FROM turns WHERE id > ? ORDER BY id", (first[0] if first and last else 0,)
        )
        for *head, turn, notes, has_audio, reviewed in rows:
            number, at, conversation, pack = head
            yield Entry(number, at, conversation, pack, json.loads(turn), json.loads(notes), has_audio, reviewed)

    def unanswered(self, pack: str, since: float, note: str, most: int = 200) -> list[tuple[float, str]]:
        """When and what was asked, for turns that were declined or carry `note`; newest first."""
        query = """SELECT at, json_extract(turn, '$.heard') FROM turns INDEXED BY turns_by_time
            WHERE at >= ? AND pack = ? AND (outcome = 'declined' OR instr(notes, ?)) ORDER BY at DESC LIMIT ?"""
        return self._sql.execute(query, (since, pack, note, most)).fetchall()

    def audio(self, entry: int) -> bytes | None:
        row = self._sql.execute("SELECT audio FROM turns WHERE id = ?", (entry,)).fetchone()
        return row[0] if row else None

    def expire(self) -> None:
        now = time.time()
        with self._database.transaction():
            side_talk = "DELETE FROM turns WHERE outcome = 'ignored' AND at < ?"
            erased = self._sql.execute(side_talk, (now - SIDE_TALK_SECONDS,)).rowcount
            erased += self._sql.execute("DELETE FROM turns WHERE at < ?", (now - self._keep_seconds,)).rowcount
        if erased:
            self._database.empty_write_ahead_log()

    def purge(self) -> int:
        """Erases every entry, and returns their number."""
        erased, at_once = 0, self._sql.execute("SELECT count(*) FROM turns").fetchone()[0]
        while at_once:
            self._database.empty_write_ahead_log()
            try:
                with self._database.transaction():
                    query = "DELETE FROM turns WHERE id IN (SELECT id FROM turns LIMIT ?)"
                    count = self._sql.execute(query, (at_once,)).rowcount
            except StorageError:  # erasing takes room in the write-ahead log, so a full disk needs small steps
                if at_once == 1:
                    raise
                at_once = max(1, at_once // 8)
            else:
                erased, at_once = erased + count, at_once * bool(count)
        self._database.shrink()
        self._database.empty_write_ahead_log()
        return erased


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)
