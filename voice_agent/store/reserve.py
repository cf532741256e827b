"""A little disk space held back, so that `export` and `logs purge` still work when the disk is full."""

import os
import shutil
from contextlib import suppress
from pathlib import Path

FILE_NAME, BYTES = "reserve", 2 * 2**20


def keep(folder: Path) -> None:
    file = folder / FILE_NAME
    with suppress(OSError):  # it is a precaution, and nothing depends on it yet
        if not file.exists() and shutil.disk_usage(folder).free > 2 * BYTES:
            file.write_bytes(os.urandom(BYTES))  # zeros might be stored in no space at all


def release_if_full(folder: Path) -> None:
    with suppress(OSError):
        if shutil.disk_usage(folder).free < BYTES:
            (folder / FILE_NAME).unlink(missing_ok=True)
