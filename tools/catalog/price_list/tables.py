"""Finds the tables in a sheet, among its titles, section headings, notes and subtotals."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from itertools import zip_longest
from typing import NamedTuple

from voice_agent.api import UserError

from .cells import is_figure, says_no_price
from .files import Cells, Sheet
from .headings import MONEY, suggested_role

_TOTAL = re.compile("[小合総中]計|^計$|^(sub|grand)?total:?$", re.IGNORECASE)
CODE = re.compile(r"(?=.*[A-Za-z])(?=.*\d)[ -~]{3,30}")
_NOTE = re.compile("^[※*注]|。|です|ます|さい")
_LONGEST_HEADING, _MOST_NOTES, _HEADER_WITHIN = 30, 2000, 50


class Row(NamedTuple):
    number: int
    cells: Cells
    section: str  # the last heading above it


@dataclass
class Table:
    sheet: str
    header: Cells
    rows: list[Row] = field(default_factory=list)

    def place(self, row: Row) -> str:
        return f"{f'シート「{self.sheet}」の' if self.sheet else ''}{row.number}行目"


@dataclass
class Layout:
    tables: list[Table] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # all the text that is in no table
    passed_over: int = 0


def lay_out(sheet: Sheet, named: Collection[str]) -> Layout:
    """`named` are the headings that the office has explained."""
    layout = Layout()
    lines = [(number, cells) for number, cells in enumerate(sheet.rows, 1) if any(cells)]
    bands = next(filter(None, (_side_by_side(cells) for _, cells in lines[:_HEADER_WITHIN])), None)
    for band in ([(n, cells[span]) for n, cells in lines if any(cells[span])] for span in bands) if bands else [lines]:
        _take_band(band, sheet.name, named, layout)
    layout.tables = [table for table in layout.tables if table.rows]
    return layout


def _take_band(lines: list[tuple[int, Cells]], sheet: str, named: Collection[str], layout: Layout) -> None:
    table, section = None, ""
    above: Cells = ()
    lines.reverse()  # taken from the end, so that each is freed once it is placed
    while lines:
        number, cells = lines.pop()
        words = list(dict.fromkeys(filter(None, cells)))
        is_all_words = _is_all_words(cells)
        if is_all_words and (turned := _turned(number, cells, above, lines, section)):
            layout.tables.append(Table(sheet, *turned))
        elif is_all_words and (header := _header(cells, [c for _, c in lines[:-4:-1]], named, is_first=not table)):
            del lines[len(lines) - (header != cells) :]
            if not table or table.header != header:
                layout.tables.append(table := Table(sheet, header))
        elif table and _is_an_item(words):
            if not sheet and any(map(is_figure, cells[len(table.header) :])):
                raise UserError(
                    f"{number}行目の欄が、見出しより多くなっています。カンマのある金額は、引用符で囲んでください。"
                )
            table.rows.append(Row(number, cells, section))
        else:
            layout.passed_over += bool(table)
            layout.notes += words * (len(layout.notes) < _MOST_NOTES)
            above, section = (
                cells,
                section if _NOTE.search(words[0]) or _TOTAL.search(words[0]) else " ".join(words[:2]),
            )


def _turned(
    number: int, cells: Cells, above: Cells, lines: list[tuple[int, Cells]], section: str
) -> tuple[Cells, list[Row]] | None:
    """A table on its side: a row of model numbers, rows of prices below it, and sizes across the top."""
    at = next((at for at, cell in enumerate(cells[:3]) if len(cell) < 6 and suggested_role(cell) == "model"), None)
    if at is None or not any(map(CODE.fullmatch, cells[at + 1 : at + 3])):
        return None
    block = [cells]
    while lines and suggested_role("".join(lines[-1][1][at : at + 1])) in (*MONEY, "rate"):
        block.append(lines.pop()[1])
    columns = list(zip_longest(above, *block, fillvalue=""))[at + 1 :]
    name = " ".join(filter(None, cells[:at]))
    rows = [Row(number, (name, *column), section) for column in columns if CODE.fullmatch(column[1])]
    return ("品名", "サイズ", *(line[at] for line in block)), rows


def _is_an_item(words: Sequence[str]) -> bool:
    texts = [word for word in words if not is_figure(word)]
    if len(texts) <= 2 and any(_TOTAL.search(text.replace(" ", "")) for text in texts):
        return False
    if len(words) == len(texts) <= 2:  # a heading or a note, unless it is a row that was cut short
        return any(CODE.fullmatch(word) or says_no_price(word) for word in words) and not _NOTE.search("".join(words))
    return len(words) > 1


def _is_all_words(cells: Cells) -> bool:
    return len(set(cells) - {""}) > 1 and not any(map(is_figure, cells))


def _roles(cells: Cells, named: Collection[str]) -> set[str]:
    short = (cell for cell in cells if cell and len(cell) <= _LONGEST_HEADING and not _NOTE.search(cell))
    return {cell if cell in named else suggested_role(cell) for cell in short} - {""}


def _header(cells: Cells, below: Sequence[Cells], named: Collection[str], *, is_first: bool) -> Cells | None:
    """Of one row or two. A sheet's first may be all unknown words, so long as figures follow."""
    if below and _is_all_words(below[0]) and _continues(cells, below[0]):
        cells, below = _joined(cells, below[0]), below[1:]
    roles = _roles(cells, named)
    if (
        roles & {"name", "model"}
        and roles & {*MONEY, *named}
        and (is_first or not re.search(r"[A-Z]-?\d\d", "".join(cells)))
    ):
        return cells
    width, next_row = (
        sum(map(bool, cells)),
        next((row for row in below if len(set(row) - {""}) > 2), below[0] if below else ()),
    )
    heads_figures = any(map(is_figure, next_row)) and width >= max(3 - ("rate" in roles), sum(map(bool, next_row)))
    return cells if is_first and heads_figures else None


def _continues(upper: Cells, lower: Cells) -> bool:
    """A heading that spans both rows stands only in the upper, or is merged into both."""
    pairs = list(zip_longest(upper, lower, fillvalue=""))
    spans_both = any(suggested_role(top) in ("name", "model") and bottom in ("", top) for top, bottom in pairs)
    return spans_both and upper != lower and any(suggested_role(b) for top, b in pairs if b and b != top)


def _joined(upper: Cells, lower: Cells) -> Cells:
    joined, group = [], ""
    for top, bottom in zip_longest(upper, lower, fillvalue=""):
        group = top or (group if bottom else "")
        # 価格(税抜) over 仕切 says the tax, and must not make it a price.
        speaks_alone = (
            suggested_role(bottom)
            and not re.match("税|[(]", bottom)
            and not (suggested_role(group) in ("cost", "sale") and suggested_role(bottom) == "price")
        )
        above = "".join(re.findall(r"\(.*\)|税[込抜別]|[新旧]|改[定訂][前後]", group)) if speaks_alone else group
        joined.append(
            group if bottom in ("", group) else f"{bottom}{above}" if speaks_alone else f"{above} {bottom}".strip()
        )
    return tuple(joined)


def _side_by_side(cells: Cells) -> list[slice]:
    """A table's first heading comes again where another begins beside it."""
    first = next(filter(None, cells))
    starts = [at for at, cell in enumerate(cells) if cell == first and (at == 0 or cells[at - 1] != first)]
    is_repeated = len(starts) > 1 and _is_all_words(cells) and len(_roles(cells, ())) > 1
    return list(map(slice, [0, *starts[1:]], [*starts[1:], None], strict=False)) if is_repeated else []
