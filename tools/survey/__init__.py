"""The survey pack: a renovation surveyor's measurements, product questions and estimate."""

import os
import uuid
from pathlib import Path
from typing import Annotated, Literal

from voice_agent.api import (
    READ_ONLY,
    UNDOABLE,
    Ask,
    Choice,
    Context,
    Effects,
    Impossible,
    Named,
    Pack,
    Reply,
    Screen,
    Utterance,
    ValueOf,
    Yen,
    yen,
)

from . import camera, estimate, lookup, revise
from .catalog import CATALOG, CATEGORIES
from .sheet import FIELDS, ROOMS, SHEET
from .visit import Visit

Room = Annotated[str | None, ROOMS]
Category = Annotated[str | None, CATEGORIES]
CHANGES = Choice.of(
    dict.fromkeys(("cheaper", "better", "add", "remove", "auto", "recalculate"), ()), ask="見積を、どう変えますか？"
)
_PRODUCT_NAMES = {"product": {p.model: (p.name, p.model, p.model.replace("-", "")) for p in CATALOG.products}}
_MISSING_SAID = 4


def screen(context: Context) -> Screen:
    visit = Visit(context.records)
    lines = estimate.load(visit)
    description = (
        f"部屋: {ROOMS.name(visit.room)}。記録: {_spoken_values(visit.values(visit.room)) or 'なし'}。"
        f"見積: {'、'.join(line.name for line in lines.values())}、税込み{yen(estimate.total(lines))}。"
    )
    return Screen(description, _PRODUCT_NAMES)  # type: ignore[arg-type]


pack = Pack(
    "survey",
    vocabulary="幅、奥行き、天井、段差、排水芯、型番、洗面台、給湯器、見積。",
    example_folder=Path(__file__).with_name("examples"),
    demo=Path(__file__).with_name("demo.flac"),
    refusal="すみません、できるのは、調査の記録と、商品と見積のことだけです。",
    screen=screen,
)


@pack.tool("調査する部屋を移る", effects=UNDOABLE)
def navigate(context: Context, action: Literal["next", "back", "skip", "goto"], room: Room = None) -> Reply:
    visit, route = Visit(context.records), SHEET.route
    here, lead = visit.room, ""
    if action == "goto":
        if room is None:
            raise Ask(ROOMS.ask, "room")
    elif action == "back":
        if here == route[0]:
            raise Impossible(f"{ROOMS.name(here)}が、最初の部屋です。")
        room = route[route.index(here) - 1] if here in route else visit.get("came_from", route[-1])
    elif here in route[:-1]:
        room = route[route.index(here) + 1]
        lead = f"{ROOMS.name(here)}を飛ばして、" if action == "skip" else ""
    else:
        raise Impossible(f"{ROOMS.name(here)}が、最後です。")
    if here in route:
        visit.put("came_from", here)
    visit.put("room", room)
    return Reply(f"{lead}{ROOMS.name(room)}です。", change=f"{ROOMS.name(room)}への移動")


@pack.tool("寸法や型番、メモを記録する", effects=UNDOABLE)
def record(
    context: Context, field: Annotated[str, FIELDS], value: Annotated[int | str, ValueOf("field")], room: Room = None
) -> Reply:
    visit, entry = Visit(context.records), SHEET.fields[field]
    room = entry.room or room or visit.room
    label = ("" if room == visit.room else f"{ROOMS.name(room)}の") + entry.names[0]
    if isinstance(value, int):
        plausible = SHEET.range(room, field)
        if value < 0 or value > 10 * plausible.stop:
            raise Ask(f"{label}は、何ミリですか？", "value")
        if value not in plausible and not context.confirmed:
            likelier = next((value * scale for scale in (10, 1000, 100) if value * scale in plausible), None)
            if likelier:
                raise Ask(f"{label}、{value}と聞こえました。{likelier}ミリですか？", "value", likelier)
            raise Ask(f"{label}、{value}ミリで、合っていますか？", "value", value)
    visit.record(room, field, value)
    said = f"{label}、{entry.spoken(value)}"
    return Reply(f"{said}。", change=said, focus={"category": None, "product": None} if entry.kind == "code" else {})


@pack.tool("商品の特徴や値段、在庫、納期、部品を調べる", effects=READ_ONLY)
def lookup_equipment(context: Context, category: Category = None, query: Annotated[str, Utterance()] = "") -> Reply:
    visit = Visit(context.records)
    home = {"unit_bath": "bath", "vanity": "washroom", "toilet": "toilet", "water_heater": "outside"}
    rooms = [visit.room, home[category]] if category else [visit.room]
    installed = [model for room in rooms for model in visit.values(room).get("model_number", [])]
    if category and home[category] != visit.room:  # the room's own fixture says nothing about another kind
        own = visit.values(home[category]).get("model_number", [])
        installed = own or [m for m in installed if (known := CATALOG.by_model(m)) and known.category == category]
    return lookup.answer(query, category, context.focus, installed, estimate.load(visit), context.now.date())


@pack.tool("見積の内容を変える", effects=Effects(open_world=False, undoable=True))
def redo_estimate(
    context: Context,
    change: Annotated[str, CHANGES],
    category: Category = None,
    product: Annotated[str | None, Named()] = None,
    budget: Annotated[int | None, Yen()] = None,
) -> Reply:
    visit = Visit(context.records)
    before = estimate.load(visit)
    chosen = CATALOG.by_model(product or "")
    if change == "remove":
        after = revise.remove(before, chosen.category if chosen else category)
    elif chosen or change == "add":
        after = revise.add(before, category, chosen)
    elif budget:
        after = revise.within_budget(before, category, budget)
    elif change == "auto":
        after = revise.recommend(before, category)
    elif change == "recalculate":
        after = revise.reprice(before)
    else:
        after = revise.regrade(before, category, -1 if change == "cheaper" else 1)
    estimate.save(visit, after)
    return Reply(
        f"見積を更新しました。税込み{yen(estimate.total(after))}です。",
        proposal=revise.describe(before, after),
        change="見積の変更",
        focus={"category": category} | ({} if chosen else {"product": None}),
    )


@pack.tool("見積や記録、測り忘れを読み上げる", effects=READ_ONLY)
def read_back(
    context: Context,
    what: Literal["estimate", "missing", "recorded", "last"],
    field: Annotated[str | None, FIELDS] = None,
) -> str:
    visit = Visit(context.records)
    if what == "last":
        return context.last_reply or "まだ、何も言っていません。"
    if what == "estimate":
        lines = estimate.load(visit)
        if not lines:
            return "見積に、何も入っていません。"
        return f"見積は、{'、'.join(map(CATEGORIES.name, lines))}で、税込み{yen(estimate.total(lines))}です。"
    if what == "missing":
        return _missing(visit)
    room = (SHEET.fields[field].room if field else None) or visit.room
    values = {name: value for name, value in visit.values(room).items() if field in (None, name)}
    if not values:
        return f"{ROOMS.name(room)}{f'の{FIELDS.name(field)}' if field else ''}は、まだ記録がありません。"
    return f"{ROOMS.name(room)}、{_spoken_values(values)}。"


@pack.tool("写真を撮る", effects=UNDOABLE)
def take_photo(context: Context) -> Reply:
    device = context.settings.get("camera")
    if not device:
        raise Impossible("カメラがないため、写真は撮れません。")
    visit, name = Visit(context.records), f"{uuid.uuid4().hex}.jpg"
    if not context.rehearsal:
        jpeg = camera.capture(device, context.settings.get("camera_driver"))
        if jpeg is None:
            raise Impossible("カメラが使えないため、写真は撮れません。")
        (context.folder / "photos").mkdir(exist_ok=True)
        with (context.folder / "photos" / name).open("wb") as file:
            file.write(jpeg)
            file.flush()
            os.fsync(file.fileno())
    visit.add_photo(visit.room, name)
    return Reply(f"{ROOMS.name(visit.room)}の写真、{len(visit.photos(visit.room))}枚目。", change="写真")


@pack.tool("直前の変更を取り消す", effects=UNDOABLE)
def undo(context: Context) -> str:
    undone = context.records.undo()
    if not undone:
        raise Impossible("取り消すものがありません。")
    return f"{'、'.join(undone)}を、取り消しました。"


def _spoken_values(values: dict[str, int | str | list[str]]) -> str:
    return "。".join(f"{FIELDS.name(name)}、{SHEET.fields[name].spoken(value)}" for name, value in values.items())


def _missing(visit: Visit) -> str:
    """Names the gaps of the room at hand, or of the first that has any, and only counts the others'."""
    rooms = [*SHEET.route, *(["outside"] if "water_heater" in estimate.load(visit) else [])]
    gaps = {room: fields for room in dict.fromkeys([visit.room, *rooms]) if (fields := visit.missing(room))}
    if not gaps:
        return "測り忘れは、ありません。"
    (room, fields), *others = gaps.items()
    more = f"、ほか{len(fields) - _MISSING_SAID}項目" if len(fields) > _MISSING_SAID + 1 else ""
    named = "、".join(map(FIELDS.name, fields[:_MISSING_SAID] if more else fields))
    counts = "、".join(f"{ROOMS.name(other)}に{len(its)}項目" for other, its in others)
    return f"{ROOMS.name(room)}は、{named}{more}が、まだです。" + (f"{counts}、残っています。" if others else "")
