"""A visit for the homeowner, as a printable estimate, and for the office, as a workbook or JSON."""

import base64
import datetime
import io
import json
import re
from typing import Any

from voice_agent.api import Context, UserError

from . import estimate
from .revise import Reviser
from .sheet import Sheet
from .visit import Visit

FORMAT_VERSION = 1
_PHOTO_PIXELS, _PHOTO_ROW_POINTS = 360, 280
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def _visit(sheet: Sheet, context: Context, id: str) -> Visit:
    visit = Visit(context, sheet, id)
    if id and not visit.exists:
        raise UserError(f"There is no visit {id}. `export --list` shows them.")
    if visit.exists:
        estimate.freeze(visit)  # what was handed over must not move afterwards
    return visit


def visit_list(context: Context, _: str) -> bytes:
    return json.dumps([{"id": id, **about} for id, about in Visit.listed(context).items()], ensure_ascii=False).encode()


def estimate_page(sheet: Sheet, context: Context, id: str) -> bytes:
    from jinja2 import Environment, PackageLoader

    visit = _visit(sheet, context, id)
    revise = Reviser(visit)
    plan = revise.before
    pages = Environment(loader=PackageLoader(__package__, "."), autoescape=True)
    pages.filters |= {"yen": "¥{:,}".format, "day": lambda day: f"{day.year}年{day.month}月{day.day}日"}
    page = pages.get_template("estimate.html").render(
        visit=visit.about | {"id": visit.id},
        plan=plan.for_the_homeowner(),
        issued=plan.date,
        valid_until=plan.date + datetime.timedelta(sheet.estimate.valid_days),
        company=sheet.estimate.company,
        exclusions=sheet.estimate.exclusions,
        misfits=revise.misfits(plan),
    )
    return page.encode()


def _for_the_office(visit: Visit) -> dict[str, Any]:
    sheet, revise = visit.sheet, Reviser(visit)
    plan, misfits = revise.before.for_the_homeowner(), revise.misfits(revise.before)
    for shown, line in zip(plan["lines"], revise.before.lines.values(), strict=True):
        shown |= {"cost": line.cost, "margin": line.goods - line.cost, "misfit": misfits.get(line.key)}
    rooms: dict[str, Any] = {
        key: {"name": room.names[0], "values": {}, "missing": visit.missing(key), "photos": visit.photos(key)}
        for key, room in sheet.rooms.items()
    }
    for (room, field), value in visit.every_value().items():
        rooms.setdefault(room, {"name": room, "values": {}, "missing": [], "photos": []})["values"][field] = value
    return {"format": FORMAT_VERSION, "visit": {"id": visit.id, **visit.about}, "rooms": rooms, "estimate": plan}


def _photo(visit: Visit, name: str) -> bytes | None:
    path = visit.photo_folder / name
    return path.read_bytes() if path.is_file() else None


def office_json(sheet: Sheet, context: Context, id: str) -> bytes:
    visit = _visit(sheet, context, id)
    content = _for_the_office(visit)
    for room in content["rooms"].values():
        photos = ((name, _photo(visit, name)) for name in room["photos"])
        room["photos"] = [{"name": n, "jpeg_base64": jpeg and base64.b64encode(jpeg).decode()} for n, jpeg in photos]
    return json.dumps(content, ensure_ascii=False, indent=1).encode()


def office_workbook(sheet: Sheet, context: Context, id: str) -> bytes:
    from openpyxl import Workbook

    visit, book = _visit(sheet, context, id), Workbook()
    content = _for_the_office(visit)
    about, plan = content["visit"], content["estimate"]
    del book["Sheet"]
    measured: list[list[Any]] = []
    for room in content["rooms"].values():
        for key in dict.fromkeys([*(key for key in sheet.fields if key in room["values"]), *room["values"]]):
            field, value = sheet.fields.get(key), room["values"][key]
            unit = "" if not field or field.choices else "mm" if field.kind == "length" else field.unit
            shown = field.spoken(value) if field and field.choices else value
            items = shown if isinstance(shown, list) else [shown]
            measured += [[room["name"], field.names[0] if field else key, item, unit] for item in items]
        measured += [[room["name"], sheet.fields[key].names[0], None, "未計測"] for key in room["missing"]]
    _add_sheet(book, "調査", {"部屋": 12, "項目": 16, "値": 44, "単位": 10}, measured)
    columns = {
        "label": "区分",
        "name": "品名",
        "model": "品番",
        "list_price": "定価",
        "goods": "商品代",
        "labour": "工事費",
    }
    columns |= {"disposal": "撤去処分費", "amount": "金額", "cost": "仕入", "margin": "商品粗利", "misfit": "注意"}
    sums = {"小計": "subtotal", "諸経費": "overhead", "消費税": "tax", "合計": "total"}
    priced = [[line[column] for column in columns] for line in plan["lines"]]
    priced += [[name, *[None] * 6, plan[key]] for name, key in sums.items()]
    priced += [["架空のサンプルカタログによる金額です。"]] * plan["is_sample"]
    _add_sheet(book, "見積（社内用）", dict.fromkeys(columns.values(), 14) | {"品名": 28}, priced, "#,##0")
    labels = {"name": "お名前", "address": "ご住所", "phone": "電話", "date": "調査日", "finished": "終了日"}
    _add_sheet(book, "現場", {"項目": 12, "内容": 50}, [[label, about[key]] for key, label in labels.items()])
    _add_photos(
        book, [(room["name"], _photo(visit, name)) for room in content["rooms"].values() for name in room["photos"]]
    )
    book.save(buffer := io.BytesIO())
    return buffer.getvalue()


def _add_sheet(book: Any, title: str, widths: dict[str, int], rows: list[list[Any]], numbers: str = "0") -> Any:
    from openpyxl.styles import Alignment, Font

    page = book.create_sheet(title)
    for row in (list(widths), *rows):
        page.append([_NOT_XML.sub(" ", value) if isinstance(value, str) else value for value in row])
    for cell in (cell for row in page.iter_rows() for cell in row):
        if isinstance(cell.value, str):
            cell.data_type = "s"  # or text that begins with = would be a formula
        cell.number_format = "@" if isinstance(cell.value, str) else numbers
        cell.font, cell.alignment = Font(bold=cell.row == 1), Alignment(vertical="top")
    for cell, width in zip(page[1], widths.values(), strict=True):
        page.column_dimensions[cell.column_letter].width = width
    page.freeze_panes = "A2"
    return page


def _add_photos(book: Any, photos: list[tuple[str, bytes | None]]) -> None:
    from openpyxl.drawing.image import Image

    page = _add_sheet(
        book, "写真", {"部屋": 12, "写真": 70}, [[room, None if jpeg else "ファイルなし"] for room, jpeg in photos]
    )
    for row, (_, jpeg) in enumerate(photos, 2):
        if jpeg:
            picture = Image(io.BytesIO(jpeg))
            picture.width, picture.height = picture.width * _PHOTO_PIXELS // picture.height, _PHOTO_PIXELS
            page.add_image(picture, f"B{row}")
            page.row_dimensions[row].height = _PHOTO_ROW_POINTS
