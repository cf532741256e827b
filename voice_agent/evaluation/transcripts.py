"""Remembers transcripts by audio and recognizer settings, so that a router change needs no recognition."""

import hashlib
import json
import sqlite3
from collections.abc import Callable, Sequence
from dataclasses import astuple
from pathlib import Path

from voice_agent.audio import Samples
from voice_agent.errors import UserError
from voice_agent.speech.transcript import ScoringRecognizer, Transcript


class CachedRecognizer:
    def __init__(
        self, load: Callable[[], ScoringRecognizer], identity: str, folder: Path, *, reuse: bool = True
    ) -> None:
        """The model is loaded only when a clip is new."""
        self._load, self._identity, self._reuse = load, identity, reuse
        self.hits = 0
        try:
            folder.mkdir(parents=True, exist_ok=True)
            self._sql = sqlite3.connect(folder / "transcripts.sqlite3", isolation_level=None, timeout=30)
            self._sql.executescript(
                "PRAGMA journal_mode = WAL; CREATE TABLE IF NOT EXISTS heard (key BLOB PRIMARY KEY, readings TEXT)"
            )
        except (OSError, sqlite3.Error) as error:
            raise UserError(f"Cannot use the transcript cache in {folder}: {error}. It is safe to delete.") from error

    def recognize(self, samples: Samples, vocabulary: str, *, careful: bool = False) -> Sequence[Transcript]:
        key = hashlib.sha256(f"{self._identity}|{vocabulary}|{careful}".encode() + samples.tobytes()).digest()
        row = self._sql.execute("SELECT readings FROM heard WHERE key = ?", (key,)).fetchone()
        if row and self._reuse:
            self.hits += 1
            return [Transcript(*reading) for reading in json.loads(row[0])]
        readings = self._load().recognize(samples, vocabulary, careful=careful)
        self._sql.execute("REPLACE INTO heard VALUES (?, ?)", (key, json.dumps([astuple(r) for r in readings])))
        return readings
