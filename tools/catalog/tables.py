"""The rows of a spreadsheet or CSV file, as text."""

import csv
import io
import unicodedata
import warnings
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from voice_agent.api import UserError, decode, read_bytes

MOST_BYTES, MOST_UNPACKED_BYTES = 100 * 10**6, 500 * 10**6
MOST_ROWS, MOST_COLUMNS = 600_000, 100
Table = tuple[str, Iterator[list[str]]]  # a sheet's name, or "", and its rows


def tables(path: Path) -> Iterator[Table]:
    content = read_bytes(path, MOST_BYTES)
    if content.startswith(b"\xd0\xcf\x11\xe0"):
        raise UserError(f"{path} is an old .xls or a workbook with a password. Save it as .xlsx or CSV.")
    yield from _sheets(path, content) if content.startswith(b"PK") else [("", _csv(path, content))]


def _sheets(path: Path, content: bytes) -> Iterator[Table]:
    from openpyxl import load_workbook

    try:
        if sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(content)).infolist()) > MOST_UNPACKED_BYTES:
            raise UserError(f"{path} unpacks to more than the limit of {MOST_UNPACKED_BYTES // 10**6} MB.")
        with warnings.catch_warnings(action="ignore"):
            book = load_workbook(io.BytesIO(content), read_only=True, data_only=True)
    except UserError:
        raise
    except Exception as error:  # openpyxl raises whatever its parsers do
        raise UserError(f"{path} is damaged or is not an .xlsx workbook ({error}).") from error
    for sheet in book.worksheets:
        if sheet.sheet_state == "visible":
            sheet.reset_dimensions()  # some programs write them wrong, which would cut rows off
            yield sheet.title, _limited(path, sheet.iter_rows(values_only=True))


def _csv(path: Path, content: bytes) -> Iterator[list[str]]:
    text = decode(content, path)
    # The header decides: prices hold commas, and title rows would mislead csv.Sniffer.
    header = max(text[:20_000].splitlines() or [""], key=lambda line: ("品" in line) + ("価" in line) + ("類" in line))
    delimiter = max(",\t;|", key=header.count)
    return _limited(path, csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, strict=True))


def _limited(path: Path, rows: Iterator[Any]) -> Iterator[list[str]]:
    number = 0
    try:
        for number, row in enumerate(rows, 1):
            if number > MOST_ROWS:
                raise UserError(f"{path} has more than the limit of {MOST_ROWS:,} rows.")
            yield [_text(cell) for cell in row[:MOST_COLUMNS]]
    except (csv.Error, SyntaxError, ValueError, zipfile.BadZipFile) as error:
        raise UserError(f"{path}, row {number + 1}: cannot be read ({error}).") from error


def _text(cell: object) -> str:
    text = "" if cell is None else f"{cell:.10g}" if isinstance(cell, float) else str(cell)
    return " ".join(unicodedata.normalize("NFKC", text).split())
