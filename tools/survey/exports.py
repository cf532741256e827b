"""A visit for the homeowner, as a printable estimate, and for the office, as a workbook or JSON."""

import base64
import datetime
import io
import json
import re
from collections.abc import Iterator
from typing import Any

from voice_agent.api import Context, Stored, UserError

from . import checklist, estimate
from .entry import Entry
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


def stored(sheet: Sheet, context: Context) -> list[Stored]:
    visit, items = Visit(context, sheet), []
    for key, room in visit.rooms.all.items():
        items += [Stored(key, e.label, e.value, e.key * bool(e.field), is_words=e.is_note) for e in visit.entries(key)]
        items += [Stored(key, label, why, is_words=True) for label, why in checklist.settled(visit, room).items()]
    lines = estimate.load(visit).for_the_homeowner()["lines"]
    return items + [Stored("", line["name"], line["amount"], is_priced=True) for line in lines]


def estimate_page(sheet: Sheet, context: Context, id: str) -> bytes:
    from jinja2 import Environment, PackageLoader

    visit = _visit(sheet, context, id)
    revise = Reviser(visit)
    plan = revise.before
    pages = Environment(loader=PackageLoader(__package__, "."), autoescape=True)
    pages.filters |= {
        "yen": lambda amount: f"{'−' * (amount < 0)}¥{abs(amount):,}",
        "day": lambda day: f"{day.year}年{day.month}月{day.day}日",
    }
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
    revise = Reviser(visit)
    plan, misfits = revise.before.for_the_homeowner(), revise.misfits(revise.before)
    for shown, line in zip(plan["lines"], revise.before.lines.values(), strict=False):
        shown |= {"cost": line.cost, "margin": line.goods - line.cost, "misfit": misfits.get(line.key)}
    rooms: dict[str, Any] = {}
    entries: list[dict[str, Any]] = []
    touched = checklist.touched(visit)
    for key, room in visit.rooms.all.items():
        stored = visit.entries(key)
        rooms[key] = {
            "name": room.name,
            "values": {},
            "sources": [{"field": e.key, **_source(e)} for e in stored if e.field],
            "missing": [item.key for item in checklist.missing(visit, room) if room in touched],
            "photos": visit.photos(key),
        }
        entries += [{"room": room.name, "label": e.label, "unit": e.unit, **_source(e)} for e in stored if not e.field]
        entries += [
            {"room": room.name, "label": label or "部屋", "value": reason}
            for label, reason in checklist.settled(visit, room).items()
        ]
    for (key, field), value in visit.every_value().items():
        gone = {"name": key, "values": {}, "sources": [], "missing": [], "photos": []}  # from the office's sheet
        rooms.setdefault(key, gone)["values"][field] = value
    about = {"id": visit.id, **visit.about}
    return {"format": FORMAT_VERSION, "visit": about, "rooms": rooms, "entries": entries, "estimate": plan}


def _source(entry: Entry) -> dict[str, Any]:
    return {name: getattr(entry, name) for name in ("value", "thing", "heard", "at")}


def _measured(visit: Visit, rooms: dict[str, Any]) -> Iterator[list[Any]]:
    """The workbook's rows: each room's entries, what is settled, and what is missing."""
    for key, room in rooms.items():
        for entry in visit.entries(key):
            value = entry.spoken if entry.field and entry.field.choices else entry.value
            title = f"{entry.label}({entry.thing})" if entry.is_note and entry.thing else entry.title
            yield [room["name"], title, value, entry.unit, entry.heard, entry.at[:16].replace("T", " ")]
        for field in (field for field in room["values"] if field not in visit.sheet.fields):
            stored = room["values"][field]
            yield from ([room["name"], field, item] for item in (stored if isinstance(stored, list) else [stored]))
        reasons = checklist.settled(visit, visit.rooms.all[key]) if key in visit.rooms.all else {}
        yield from ([room["name"], label or "部屋", why] for label, why in reasons.items() if why != checklist.ABSENT)
        for item in room["missing"]:
            is_measured = item in visit.sheet.fields or visit.sheet.name_of(item).what
            yield [room["name"], visit.sheet.field_choice.name(item), None, "未計測" if is_measured else "未確認"]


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
    widths = {"部屋": 14, "項目": 26, "値": 40, "単位": 8, "聞き取った言葉": 44, "日時": 18}
    _add_sheet(book, "調査", widths, list(_measured(visit, content["rooms"])), "General")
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
    priced = [[line.get(column) for column in columns] for line in plan["lines"]]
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
