"""Remembers transcripts by audio and recognizer settings, so that a router change needs no recognition."""

import hashlib
import json
import sqlite3
from collections.abc import Callable, Sequence
from dataclasses import astuple
from pathlib import Path

import numpy as np

from voice_agent.audio import Samples
from voice_agent.errors import UserError
from voice_agent.speech.phoneme_head import Scores
from voice_agent.speech.phonemes import PHONEMES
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
                "PRAGMA journal_mode = WAL; CREATE TABLE IF NOT EXISTS heard (key BLOB PRIMARY KEY, readings BLOB)"
            )
        except (OSError, sqlite3.Error) as error:
            raise UserError(f"Cannot use the transcript cache in {folder}: {error}. It is safe to delete.") from error

    def sounds(self, samples: Samples) -> Scores | None:
        def scored() -> bytes:
            scores = self._load().sounds(samples)
            return b"" if scores is None else scores.astype(np.float32).tobytes()

        stored = self._remembered("sounds", samples, scored)
        return np.frombuffer(stored, np.float32).reshape(-1, len(PHONEMES)) if stored else None

    def recognize(self, samples: Samples, vocabulary: str, *, careful: bool = False) -> Sequence[Transcript]:
        def decoded() -> bytes:
            return json.dumps(list(map(astuple, self._load().recognize(samples, vocabulary, careful=careful)))).encode()

        return [Transcript(*each) for each in json.loads(self._remembered(f"{vocabulary}|{careful}", samples, decoded))]

    def _remembered(self, question: str, samples: Samples, answer: Callable[[], bytes]) -> bytes:
        key = hashlib.sha256(f"{self._identity}|{question}".encode() + samples.tobytes()).digest()
        row = self._sql.execute("SELECT readings FROM heard WHERE key = ?", (key,)).fetchone()
        if row and self._reuse:
            self.hits += 1
            return bytes(row[0])
        self._sql.execute("REPLACE INTO heard VALUES (?, ?)", (key, answered := answer()))
        return answered
