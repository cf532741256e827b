"""The one chosen folder. Only a name from its own listing is ever opened, and no link is followed."""

import os
from collections.abc import Iterator
from itertools import count, islice
from pathlib import Path

from pydantic import BaseModel

from voice_agent.api import Context, Impossible, UserError, decode

MOST_FILES, MOST_BYTES = 1000, 5 * 10**6
_MOST_ENTRIES = 20_000
_SUFFIXES = {".txt", ".md", ".csv", ".tsv", ".log", ".json"}


class Settings(BaseModel):
    folder: Path | None = None


class Folder:
    def __init__(self, context: Context) -> None:
        self.root = (context.settings_as(Settings).folder or context.folder / "files").expanduser().resolve()

    def names(self) -> list[str]:
        listed = (path for path in islice(self._walk(), _MOST_ENTRIES) if path.suffix.lower() in _SUFFIXES)
        plain = (path for path in listed if not path.is_symlink() and path.is_file() and path.name.isprintable())
        return sorted(path.relative_to(self.root).as_posix() for path in islice(plain, MOST_FILES))

    def _walk(self) -> Iterator[Path]:
        for folder, folders, files in os.walk(self.root):
            folders[:] = sorted(name for name in folders if not name.startswith("."))
            yield from (Path(folder, name) for name in sorted(files) if not name.startswith("."))

    def _inside(self, name: str) -> Path:
        """Checked again at the moment of use, since the listing may be seconds old."""
        path = self.root / name
        if path.resolve() != path or not path.is_relative_to(self.root):
            raise Impossible("フォルダの外のファイルは、開けません。")
        return path

    def read(self, name: str) -> str:
        path = self._inside(name)
        try:
            if path.stat().st_size > MOST_BYTES:
                raise Impossible(f"{path.stem}は、{MOST_BYTES // 10**6}メガバイトを超えるため、読めません。")
            text = decode(path.read_bytes(), path).strip()
        except (OSError, UserError) as error:
            raise Impossible(f"{path.stem}は、文書として読めません。") from error
        if not text:
            raise Impossible(f"{path.stem}は、空のファイルです。")
        return text

    def unused_summary_name(self, name: str) -> str:
        names = (
            Path(name).with_name(f"{Path(name).stem}_要約{number if number > 1 else ''}.txt") for number in count(1)
        )
        return next(new.as_posix() for new in names if not os.path.lexists(self.root / new))

    def create(self, name: str, text: str) -> None:
        with self._inside(name).open("x", encoding="utf-8") as file:
            file.write(text + "\n")
            file.flush()
            os.fsync(file.fileno())
