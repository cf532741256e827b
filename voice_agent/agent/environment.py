"""Where a conversation keeps things, and what time it is there."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from voice_agent.agent.context import Context
from voice_agent.store.database import Database, StorageError
from voice_agent.store.log import TurnLog
from voice_agent.store.records import Records


@dataclass(frozen=True)
class Environment:
    database: Database
    log: TurnLog
    folder: Path
    now: Callable[[], datetime]
    pack_settings: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    tool_timeout: float = 10
    look: Callable[[bytes, str], str] | None = None
    camera: Callable[[], bytes | None] | None = None
    seat: str = ""
    tidiers: Mapping[str, Callable[[Context, bool], None]] = field(default_factory=dict)  # by pack

    @classmethod
    @contextmanager
    def scratch(cls, now: Callable[[], datetime], *, on_disk: bool = False) -> Iterator[Environment]:
        """Data that is gone afterwards."""
        with TemporaryDirectory() as folder, closing(Database(Path(folder) if on_disk else None)) as database:
            yield cls(database, TurnLog(database), Path(folder), now)

    def tidy(self) -> None:
        """Lets old log entries and the packs' old personal data expire. A full disk must not stop anything here."""
        with suppress(StorageError):
            self.log.expire()
            for pack, tidy in self.tidiers.items():
                with self.database.transaction():
                    tidy(self.context(pack), False)

    def records(self) -> Records:
        return Records(self.database, self.seat)

    def context(self, pack: str) -> Context:
        """Outside any conversation."""
        settings = self.pack_settings.get(pack, {})
        return Context(
            self.records(), self.now(), self.folder, {}, "", settings=settings, look=self.look, camera=self.camera
        )
