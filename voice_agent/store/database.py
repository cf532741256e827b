"""The one SQLite file in the data folder."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from voice_agent.errors import UserError
from voice_agent.store import reserve

FILE_NAME = "voice-agent.sqlite3"

# Entry n takes the schema from version n to n + 1. Released entries never change.
MIGRATIONS = (
    (
        """CREATE TABLE records (
            collection TEXT NOT NULL, key TEXT NOT NULL, value TEXT NOT NULL, PRIMARY KEY (collection, key)
        ) WITHOUT ROWID""",
        """CREATE TABLE journal (
            id INTEGER PRIMARY KEY AUTOINCREMENT, seat TEXT NOT NULL, step INTEGER NOT NULL, label TEXT NOT NULL,
            changes TEXT NOT NULL
        )""",
        "CREATE INDEX journal_by_step ON journal (seat, step)",
        """CREATE TABLE turns (
            id INTEGER PRIMARY KEY AUTOINCREMENT, at REAL NOT NULL, conversation TEXT NOT NULL, pack TEXT NOT NULL,
            outcome TEXT NOT NULL, turn TEXT NOT NULL, notes TEXT NOT NULL, audio BLOB,
            reviewed INTEGER NOT NULL DEFAULT 0
        )""",
        "CREATE INDEX turns_by_time ON turns (at)",
        "CREATE INDEX ignored_turns_by_time ON turns (at) WHERE outcome = 'ignored'",
    ),
)


class Database:
    def __init__(self, folder: Path | None) -> None:
        """With no folder, a scratch database in memory."""
        self.name = str(folder / FILE_NAME) if folder else ":memory:"
        self.wipes_after_commit = False
        try:
            if folder:
                folder.mkdir(mode=0o700, parents=True, exist_ok=True)
                _keep_private(folder / FILE_NAME)
                reserve.keep(folder)
            self.sql = sqlite3.connect(self.name, isolation_level=None, timeout=5, check_same_thread=False)
            # A value confirmed aloud must survive a power cut, and erased text must not linger in free pages.
            for pragma in ("journal_mode = WAL", "synchronous = FULL", "fullfsync = ON", "secure_delete = ON"):
                self.sql.execute(f"PRAGMA {pragma}")
        except (OSError, sqlite3.Error) as error:
            raise UserError(f"Cannot use the data folder {folder}: {error}. --data chooses another.") from error
        with self.transaction():
            self._migrate()

    def _migrate(self) -> None:
        (version,) = self.sql.execute("PRAGMA user_version").fetchone()
        if version > len(MIGRATIONS):
            raise UserError(f"{self.name} has schema version {version}, from a newer voice-agent. Upgrade to open it.")
        for number, statements in enumerate(MIGRATIONS[version:], version + 1):
            for statement in statements:
                self.sql.execute(statement)
            self.sql.execute(f"PRAGMA user_version = {number}")

    @contextmanager
    def transaction(self, *, keep: bool = True) -> Iterator[None]:
        """All or nothing, and nestable. With `keep` off, a rehearsal: always rolled back."""
        outermost = not self.sql.in_transaction
        kept = False
        try:
            self.sql.execute("BEGIN IMMEDIATE" if outermost else "SAVEPOINT nested")
            try:
                yield
                if keep:
                    self.sql.execute("COMMIT" if outermost else "RELEASE nested")
                    kept = True
            finally:
                if not kept and self.sql.in_transaction:  # after a full disk, SQLite has rolled back already
                    for statement in ["ROLLBACK"] if outermost else ["ROLLBACK TO nested", "RELEASE nested"]:
                        self.sql.execute(statement)
        except sqlite3.Error as error:
            if not outermost:
                raise
            raise StorageError(f"Cannot write to {self.name}: {error}. Nothing was changed.") from error
        if outermost:
            if kept and self.wipes_after_commit:
                self.empty_write_ahead_log()
            self.wipes_after_commit = False

    def empty_write_ahead_log(self) -> bool:
        """secure_delete zeroes the database's pages, but their old copies stay here. False if they still do."""
        try:
            return not self.sql.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]
        except sqlite3.Error:
            return False

    def shrink(self) -> None:
        """Gives free pages back to the disk, if there is room to do so."""
        with suppress(sqlite3.Error):
            self.sql.execute("PRAGMA temp_store = MEMORY")
            self.sql.execute("VACUUM")

    @property
    def version(self) -> int:
        """Changes whenever another connection commits."""
        return int(self.sql.execute("PRAGMA data_version").fetchone()[0])

    @contextmanager
    def reading(self) -> Iterator[None]:
        """Reports a failed read as a failed write would be."""
        try:
            yield
        except sqlite3.Error as error:
            raise StorageError(f"Cannot read {self.name}: {error}.") from error

    def close(self) -> None:
        self.sql.close()


def _keep_private(file: Path) -> None:
    """Whoever may read the folder. SQLite gives its side files the database's own permissions."""
    if not file.exists():
        file.touch(0o600)
    for path in file.parent.glob(f"{file.name}*"):
        with suppress(OSError):  # it is another user's, or a side file that has just gone
            path.chmod(path.stat().st_mode & 0o700)


class StorageError(UserError):
    """The database is locked, full or damaged."""
