"""Sheets of the office's workbooks."""

import io
import re
from typing import Any

_PHOTO_PIXELS, _PHOTO_ROW_POINTS, _PORTRAIT_WIDTH = 360, 280, 100
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def add_sheet(book: Any, title: str, widths: dict[str, int], rows: list[list[Any]], numbers: str = "0") -> Any:
    from openpyxl.styles import Alignment, Border, Font, PatternFill, Side

    page, line = book.create_sheet(title), Side("thin", "BBBBBB")
    for row in (list(widths), *rows):
        page.append([_NOT_XML.sub(" ", value) if isinstance(value, str) else value for value in row])
    for cell in (cell for row in page.iter_rows() for cell in row):
        if isinstance(cell.value, str):
            cell.data_type = "s"  # or text that begins with = would be a formula
        cell.number_format = (
            "@" if isinstance(cell.value, str) else "General" if isinstance(cell.value, float) else numbers
        )
        cell.font, cell.alignment = Font(bold=cell.row == 1), Alignment(vertical="top", wrap_text=True)
        cell.border = Border(line, line, line, line)
    for cell, width in zip(page[1], widths.values(), strict=True):
        page.column_dimensions[cell.column_letter].width = width
        cell.fill, cell.alignment = PatternFill("solid", fgColor="E4E4E4"), Alignment(horizontal="center")
    page.freeze_panes, page.print_title_rows = "A2", "1:1"
    page.page_setup.paperSize, page.page_setup.fitToHeight = page.PAPERSIZE_A4, 0
    page.page_setup.orientation = "landscape" if sum(widths.values()) > _PORTRAIT_WIDTH else "portrait"
    page.sheet_properties.pageSetUpPr.fitToPage = True
    return page


def add_photos(book: Any, photos: list[tuple[str, bytes | None]]) -> None:
    from openpyxl.drawing.image import Image

    page = add_sheet(
        book, "写真", {"部屋": 12, "写真": 70}, [[room, None if jpeg else "ファイルなし"] for room, jpeg in photos]
    )
    for row, (_, jpeg) in enumerate(photos, 2):
        if jpeg:
            picture = Image(io.BytesIO(jpeg))
            picture.width, picture.height = picture.width * _PHOTO_PIXELS // picture.height, _PHOTO_PIXELS
            page.add_image(picture, f"B{row}")
            page.row_dimensions[row].height = _PHOTO_ROW_POINTS
