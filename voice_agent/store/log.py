"""The turn log, which forgets by itself."""

import json
import time
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from voice_agent.store.database import Database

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

    def set_timings(self, entry: int, timings: dict[str, int]) -> None:
        with self._database.transaction():
            update = "UPDATE turns SET turn = json_set(turn, '$.timings_ms', json(?)) WHERE id = ?"
            self._sql.execute(update, (_json(timings), entry))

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
            self._empty_write_ahead_log()

    def purge(self) -> tuple[int, bool]:
        """Erases every entry. Returns their number, and whether the write-ahead log could be emptied too."""
        with self._database.transaction():
            erased = self._sql.execute("DELETE FROM turns").rowcount
        return erased, self._empty_write_ahead_log()

    def _empty_write_ahead_log(self) -> bool:
        # secure_delete zeroes the database's pages, but their old copies stay here.
        return not self._sql.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)
