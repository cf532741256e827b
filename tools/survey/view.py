"""What the surveyor's screen draws. The homeowner looks at it too, so it holds no cost or margin."""

from typing import Any

from voice_agent.api import MILLIMETRES, Context, Screen, yen

from ..catalog.lookup import CATEGORY_NAMES, Shown, card
from . import checklist
from .estimating import filing, keeping
from .estimating.fit import misfit_here
from .estimating.showing import Comparison, for_the_homeowner
from .estimating.wording import ProductDirectory
from .filing import filers
from .filing_setting import NOTE, room_argument
from .measuring import spoken_entries
from .rooms import Room
from .sheet import Sheet
from .snapshot import Snapshot
from .visit import Visit

_MOST_SUGGESTED = 200
_ALWAYS_THERE = ("天井", "排水", "構造")


def screen(sheet: Sheet, context: Context) -> Screen:
    visit = Snapshot(context, sheet)
    plan, room = visit.estimate, visit.room
    values = spoken_entries([entry for entry in visit.entries(room.key) if not entry.is_note])
    named = (f"{line.product.name} ({line.product.model})" for line in plan.lines.values())
    products = "、".join([*named, *plan.work, *plan.reductions])
    description = f"部屋: {room.name}。記録: {values or 'なし'}。見積: {products}、税込み{yen(plan.total)}。"
    return Screen(
        description, directories={"product": ProductDirectory(visit)}, filers=filers(visit) | filing.filers(visit)
    )


def view(sheet: Sheet, context: Context) -> dict[str, Any]:
    visit = Visit(context, sheet)
    room, touched = visit.room, checklist.touched(visit)
    products = filter(None, map(visit.catalog.by_model, context.state(Shown).cards))
    return {
        "visit": {
            "id": visit.id,
            "title": visit.title,
            "exists": visit.exists,
            "is_deleted": visit.is_deleted,
            **visit.about,
        },
        "room": room.key,
        "rooms": [
            {
                "key": each.key,
                "name": each.name,
                "argument": room_argument(visit, each)["room"],
                "missing": len(checklist.missing(visit, each)),
                "is_touched": each in touched,
                "is_left_out": "" in checklist.settled(visit, each),
            }
            for each in visit.rooms.all.values()
            if each in touched or each.key in sheet.rooms
        ],
        "fields": _tiles(visit, room),
        "photos": [f"{visit.id}/{name}" for name in visit.photos(room.key)],
        "estimate": for_the_homeowner(visit, keeping.load(visit)),
        "products": [card(product) | {"misfit": misfit_here(visit, product)} for product in products],
        "usual": [*(item.name for item in visit.catalog.work), *list(visit.catalog.parts)[:_MOST_SUGGESTED]],
        "categories": CATEGORY_NAMES,
        "source": visit.catalog.citation,
        "plans": context.state(Comparison).card,
    }


def _tiles(visit: Visit, room: Room) -> list[dict[str, Any]]:
    """The checklist, then all else that is stored, then the fields that could be added."""
    sheet, entries = visit.sheet, visit.entries(room.key)
    items = {item.key: item for item in checklist.items(visit, room)}
    # An item that is no field shows as its entries, once it has any.
    needed = [key for key, item in items.items() if key in sheet.fields or not item.is_done]
    stored = [entry.key if entry.field else entry.label for entry in entries]
    optional = [key for key, field in sheet.fields.items() if field.appends or field.room == room.kind]
    keys = sorted(dict.fromkeys([*needed, *stored, *optional]), key=lambda key: key == NOTE)
    tiles = []
    for key in keys:
        field, item = sheet.fields.get(key), items.get(key)
        its = [entry for entry, its_key in zip(entries, stored, strict=True) if its_key == key]
        values = [entry.value for entry in its]
        is_number = its or sheet.name_of(key).what
        tiles.append(
            {
                "key": key,
                "name": its[0].title if len(its) == 1 else sheet.field_choice.name(key),
                "kind": ("choice" if field.choices else field.kind) if field else "number" if is_number else "thing",
                "unit": its[0].unit if its else MILLIMETRES * (not field or field.kind == "length"),
                "thing": sheet.name_of(key).subject_label if sheet.name_of(key).head not in _ALWAYS_THERE else "",
                "needed": bool(item and not item.settled),
                "settled": item.settled if item else "",
                "value": (values if field and field.appends else values[0]) if its else None,
                "text": "、".join(entry.spoken for entry in its),
                "sources": [{"thing": entry.thing, "heard": entry.heard, "at": entry.at} for entry in its],
                "choices": {value: names[0] for value, names in field.choices.items()} if field else {},
            }
        )
    return tiles
