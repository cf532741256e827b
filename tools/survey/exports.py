"""A visit for the homeowner, as a printable estimate, and for the office, as a workbook or JSON."""

import base64
import io
import json
from collections.abc import Iterator
from typing import Any

from voice_agent.api import Context, Stored, UserError

from . import checklist
from .entry import Entry
from .estimating import document, keeping
from .estimating.showing import for_the_homeowner
from .sheet import Sheet
from .visit import Visit
from .workbook import add_photos, add_sheet

FORMAT_VERSION = 1
_PRICED = {
    "section": "区分", "name": "品名", "model": "品番", "quantity": "数量", "unit": "単位", "price": "単価",
    "list_price": "定価", "goods": "商品代", "labour": "工事費", "disposal": "撤去処分費", "amount": "金額",
    "cost": "仕入", "margin": "商品粗利",
}  # fmt: skip


def _visit(sheet: Sheet, context: Context, id: str) -> Visit:
    visit = Visit(context, sheet, id)
    if id and not visit.exists:
        raise UserError(f"There is no visit {id}. `export --list` shows them.")
    if visit.exists:
        keeping.freeze(visit)  # what was handed over must not move afterwards
    return visit


def visit_list(context: Context) -> list[dict[str, str]]:
    return [{"id": id, **about} for id, about in Visit.listed(context).items()]


def stored(sheet: Sheet, context: Context) -> list[Stored]:
    visit, items = Visit(context, sheet), []
    for key, room in visit.rooms.all.items():
        items += [Stored(key, e.label, e.value, e.key * bool(e.field), is_words=e.is_note) for e in visit.entries(key)]
        items += [Stored(key, label, why, is_words=True) for label, why in checklist.settled(visit, room).items()]
    for line in for_the_homeowner(visit, keeping.load(visit))["lines"]:
        kind = line["label"] if line["kind"] == "fixture" else ""
        items.append(Stored("", line["name"], line["amount"], kind, is_priced=True, quantity=line.get("quantity", 1)))
    return items


def title(sheet: Sheet, kind: str, context: Context, id: str) -> str:
    return document.title(Visit(context, sheet, id), kind)


def estimate_page(sheet: Sheet, context: Context, id: str) -> bytes:
    return document.page(_visit(sheet, context, id))


def _with_costs(visit: Visit) -> dict[str, Any]:
    estimate = keeping.load(visit)
    plan = for_the_homeowner(visit, estimate)
    for shown in plan["lines"]:
        if line := estimate.lines.get(shown["key"]):
            shown |= {"cost": line.cost * line.quantity, "margin": (line.goods - line.cost) * line.quantity}
        elif shown["kind"] == "work" and (work := estimate.work[shown["name"]]).cost is not None:
            shown |= {"cost": (cost := round(work.cost * work.quantity)), "margin": work.amount - cost}
    return plan


def _priced(plan: dict[str, Any]) -> Iterator[list[Any]]:
    """The workbook's rows, in the order of the printed sums."""
    for line in (line for line in plan["lines"] if line["kind"] != "discount"):
        loss = "仕入値を下回っています。" * (line.get("margin", 0) < 0)
        notes = "".join(filter(None, (line.get("misfit"), line.get("remark"), loss)))
        yield [*(line.get(column) for column in _PRICED), notes or None]
    reductions = [(line["name"], line["amount"]) for line in plan["lines"] if line["kind"] == "discount"]
    sums = [("小計", plan["works"]), (f"諸経費（{plan['overhead_percent']}%）", plan["overhead"]), *reductions]
    sums += [
        ("税抜合計", plan["before_tax"]),
        (f"消費税（{plan['tax_percent']}%）", plan["tax"]),
        ("合計", plan["total"]),
    ]
    yield from ([None, name, *[None] * (list(_PRICED).index("amount") - 2), amount] for name, amount in sums)
    yield from (
        [None, notice]
        for notice in (*plan["unfilled"], *["架空のサンプルカタログによる金額です。"] * plan["is_sample"])
    )


def _for_the_office(visit: Visit) -> dict[str, Any]:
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
    return {
        "format": FORMAT_VERSION,
        "visit": about,
        "rooms": rooms,
        "entries": entries,
        "estimate": _with_costs(visit),
    }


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
    add_sheet(book, "調査", widths, list(_measured(visit, content["rooms"])), "General")
    widths = dict.fromkeys(_PRICED.values(), 12) | {"品名": 36, "品番": 16, "数量": 6, "単位": 6, "注意": 40}
    add_sheet(book, "見積（社内用）", widths, list(_priced(plan)), "#,##0")
    labels = {"name": "お名前", "address": "ご住所", "phone": "電話", "date": "調査日", "finished": "終了日"}
    add_sheet(book, "現場", {"項目": 12, "内容": 50}, [[label, about[key]] for key, label in labels.items()])
    add_photos(
        book, [(room["name"], _photo(visit, name)) for room in content["rooms"].values() for name in room["photos"]]
    )
    book.save(buffer := io.BytesIO())
    return buffer.getvalue()
