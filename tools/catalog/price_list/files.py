"""The rows of a spreadsheet or CSV file, as text."""

import csv
import io
import re
import unicodedata
import warnings
import zipfile
from collections.abc import Iterable, Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from voice_agent.api import UserError, decode

MOST_BYTES, MOST_UNPACKED_BYTES = 100 * 10**6, 500 * 10**6
MOST_ROWS, MOST_COLUMNS = 600_000, 100
_MERGE = re.compile(rb'mergeCell ref="([A-Z]+\d+:[A-Z]+\d+)"')
_BLOCK, _LONGEST_TAG = 1 << 20, 64

Cells = tuple[str, ...]


class Sheet(NamedTuple):
    name: str  # none for a CSV file
    rows: Iterator[Cells]


def sheets(content: bytes) -> Iterator[Sheet]:
    """A file over the limit is refused before any row is kept."""
    if content.startswith(b"\xd0\xcf\x11\xe0"):
        raise UserError("古い形式（.xls）か、パスワード付きのブックです。.xlsx か CSV で保存し直してください。")
    return _workbook(content) if content.startswith(b"PK") else iter([_csv(content)])


def _refuse_beyond_the_limit(rows: int) -> None:
    if rows > MOST_ROWS:
        raise UserError(f"行数が、上限の{MOST_ROWS:,}行を超えています。")


def _workbook(content: bytes) -> Iterator[Sheet]:
    from openpyxl import load_workbook

    try:
        archive = zipfile.ZipFile(io.BytesIO(content))
        if sum(part.file_size for part in archive.infolist()) > MOST_UNPACKED_BYTES:
            raise UserError(f"展開すると、上限の{MOST_UNPACKED_BYTES // 10**6} MBを超えます。")
        merges = _merges(archive)
        with warnings.catch_warnings(action="ignore"):
            book = load_workbook(io.BytesIO(content), read_only=True, data_only=True)
    except UserError:
        raise
    except Exception as error:  # openpyxl raises whatever its parsers do
        raise UserError(f"ファイルが壊れているか、.xlsx のブックではありません（{error}）。") from error
    for sheet in book.worksheets:
        if sheet.sheet_state == "visible":
            sheet.reset_dimensions()  # some programs write them wrong, which would cut rows off
            rows = _as_text(sheet.iter_rows(values_only=True))
            yield Sheet(sheet.title, _unmerged(rows, merges.get(sheet._worksheet_path, [])))  # type: ignore[attr-defined]


def _merges(archive: zipfile.ZipFile) -> dict[str, list[str]]:
    """Each sheet's merged ranges, which openpyxl does not give while it streams. Counts the rows on the way."""
    merges, rows = {}, 0
    for name in (name for name in archive.namelist() if "worksheets/" in name and name.endswith(".xml")):
        found, tail = set(), b""
        with archive.open(name) as part:
            while block := part.read(_BLOCK):
                rows += (tail[-4:] + block).count(b"row>")
                _refuse_beyond_the_limit(rows)
                found |= set(_MERGE.findall(tail + block))
                tail = block[-_LONGEST_TAG:]
        merges[name] = [reference.decode() for reference in found]
    return merges


def _unmerged(rows: Iterator[Cells], merges: list[str]) -> Iterator[Cells]:
    """A merged cell holds for each of its rows and columns."""
    from openpyxl.utils import range_boundaries

    starting: dict[int, list[tuple[int, int, int]]] = {}
    for left, top, right, bottom in map(range_boundaries, merges):
        if left and top and right and bottom:
            starting.setdefault(top, []).append((left - 1, min(right, MOST_COLUMNS), bottom))
    held: dict[int, tuple[str, int]] = {}
    for number, row in enumerate(rows, 1):
        for left, right, bottom in starting.get(number, ()):
            held |= dict.fromkeys(range(left, right), (row[left] if left < len(row) else "", bottom))
        held = {at: (text, bottom) for at, (text, bottom) in held.items() if bottom >= number}
        cells = [*row, *[""] * (max(held, default=0) + 1 - len(row))]
        yield tuple(held[at][0] if at in held else cell for at, cell in enumerate(cells)) if held else row


def _csv(content: bytes) -> Sheet:
    try:
        text = decode(content, Path())
    except UserError as error:
        raise UserError("UTF-8、Shift_JIS、UTF-16 の、どの文字コードでもありません。") from error
    # The header decides: prices hold commas, and title rows would mislead csv.Sniffer.
    lines = [line for line in text[:20_000].splitlines() if not re.search(r"\d{3}", line)] or [text[:2000]]
    delimiter = max(",\t;|", key=lambda mark: max(line.count(mark) for line in lines))

    def rows() -> Iterator[list[str]]:
        lines = (line[0] for line in re.finditer(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+", text))
        return csv.reader(lines, delimiter=delimiter, strict=True)

    if max(text.count("\n"), text.count("\r")) >= MOST_ROWS:
        for _ in _counted(rows()):
            pass
    return Sheet("", _as_text(rows()))


def _counted(rows: Iterable[Any]) -> Iterator[Any]:
    number = 0
    try:
        for number, row in enumerate(rows, 1):
            _refuse_beyond_the_limit(number)
            yield row
    except (csv.Error, SyntaxError, ValueError, zipfile.BadZipFile) as error:
        raise UserError(f"{number + 1}行目を読めません（{error}）。") from error


def _as_text(rows: Iterable[Any]) -> Iterator[Cells]:
    return (tuple(map(_text, row[:MOST_COLUMNS])) for row in _counted(rows))


@lru_cache(maxsize=4096, typed=True)  # so that repeated cells share one string
def _text(cell: object) -> str:
    text = "" if cell is None else f"{cell:.10g}" if isinstance(cell, float) else str(cell)
    return " ".join(unicodedata.normalize("NFKC", text).split())
