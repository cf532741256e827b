"""What the surveyor's screen draws. The homeowner looks at it too, so it holds no cost or margin."""

from typing import Any

from voice_agent.api import Context, Screen, yen

from ..catalog.lookup import CATEGORY_NAMES, card
from . import estimate
from .fit import Fit
from .reading import spoken_values
from .revise import Reviser
from .sheet import Sheet
from .visit import Visit


def screen(sheet: Sheet, context: Context) -> Screen:
    visit = Visit(context, sheet)
    plan = estimate.load(visit)
    values = {name: value for name, value in visit.values(visit.room).items() if sheet.fields[name].kind != "text"}
    products = "、".join(f"{line.product.name} ({line.product.model})" for line in plan.lines.values())
    description = (
        f"部屋: {sheet.room_choice.name(visit.room)}。記録: {spoken_values(sheet, values) or 'なし'}。"
        f"見積: {products}、税込み{yen(plan.total)}。"
    )
    return Screen(description, directories={"product": visit.catalog})


def view(sheet: Sheet, context: Context) -> dict[str, Any]:
    visit = Visit(context, sheet)
    revise, misfit = Reviser(visit), Fit(visit)
    products = filter(None, map(visit.catalog.by_model, context.focus.get("_cards") or ()))
    return {
        "visit": {"id": visit.id, "title": visit.title, "exists": visit.exists, **visit.about},
        "room": visit.room,
        "rooms": [
            {"key": key, "name": room.names[0], "needs": len(room.needs), "missing": len(visit.missing(key))}
            for key, room in sheet.rooms.items()
        ],
        "fields": _checklist(visit),
        "photos": [f"{visit.id}/{name}" for name in visit.photos(visit.room)],
        "estimate": revise.before.for_the_homeowner() | {"misfits": revise.misfits(revise.before)},
        "products": [card(product) | {"misfit": misfit(product)} for product in products],
        "categories": CATEGORY_NAMES,
        "source": visit.catalog.citation,
        "plans": context.focus.get("_plans"),
    }


def _checklist(visit: Visit) -> list[dict[str, Any]]:
    sheet, room = visit.sheet, visit.room
    needs, values = sheet.rooms[room].needs, visit.values(room)
    optional = [key for key, field in sheet.fields.items() if field.appends or field.room == room or key in values]
    return [
        {
            "key": key,
            "name": field.names[0],
            "kind": "choice" if field.choices else field.kind,
            "needed": key in needs,
            "value": values.get(key),
            "text": field.spoken(values[key]) if key in values else "",
            "choices": {value: names[0] for value, names in field.choices.items()},
        }
        for key in dict.fromkeys([*needs, *optional])
        for field in [sheet.fields[key]]
    ]
