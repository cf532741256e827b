"""The tools that move through the house and fill in the sheet."""

import os
import uuid
from typing import Annotated, Any, Literal

from voice_agent.api import UNDOABLE, Ask, Context, Impossible, Pack, Reply, ValueOf

from . import camera
from .sheet import Sheet
from .visit import Visit


def declare(pack: Pack, sheet: Sheet) -> None:
    rooms, fields = sheet.room_choice, sheet.field_choice

    @pack.tool("調査する部屋を移る", effects=UNDOABLE)
    def navigate(
        context: Context, action: Literal["next", "back", "skip", "goto"], room: Annotated[str | None, rooms] = None
    ) -> Reply:
        visit = Visit(context, sheet)
        here = visit.room
        if action == "goto" and room is None:
            raise Ask(rooms.ask, "room")
        there = room if room and action == "goto" else _neighbour(visit, forward=action != "back")
        if here in sheet.route:
            visit.put("came_from", here)
        visit.put("room", there)
        lead = f"{rooms.name(here)}を飛ばして、" if action == "skip" else ""
        return Reply(f"{lead}{rooms.name(there)}です。", change=f"{rooms.name(there)}への移動")

    @pack.tool("寸法や型番、メモを記録する", effects=UNDOABLE)
    def record(
        context: Context,
        field: Annotated[str, fields],
        value: Annotated[int | str, ValueOf("field")],
        room: Annotated[str | None, rooms] = None,
    ) -> Reply:
        visit, entry = Visit(context, sheet), sheet.fields[field]
        room = entry.room or room or visit.room
        label = ("" if room == visit.room else f"{rooms.name(room)}の") + entry.names[0]
        if isinstance(value, int) and not sheet.is_plausible(room, field, value):
            _question_value(visit, room, field, value, label)
        if entry.kind == "month" and str(value) > f"{context.now:%Y-%m}":
            raise Ask(f"{label}は、何年何月ですか？", "value")
        stored: Any = list(dict.fromkeys([*visit.values(room).get(field, []), value])) if entry.appends else value
        visit.set(room, field, stored)
        said = f"{label}、{entry.spoken(value)}"
        return Reply(
            f"{said}。", change=said, focus={"category": None, "product": None} if entry.kind == "code" else {}
        )

    @pack.tool("記録を消す", effects=UNDOABLE, reach="touch")
    def erase(context: Context, field: Annotated[str, fields], room: Annotated[str, rooms], item: str = "") -> Reply:
        visit = Visit(context, sheet)
        rest = [other for other in visit.values(room).get(field, []) if other != item] if item else None
        visit.set(room, field, rest or None)
        return Reply(f"{fields.name(field)}を消しました。", change=f"{fields.name(field)}の削除")

    @pack.tool("写真を撮る", effects=UNDOABLE)
    def take_photo(context: Context) -> Reply:
        device = context.settings.get("camera")
        if not (device or context.camera):
            raise Impossible("カメラがないため、写真は撮れません。")
        visit, name = Visit(context, sheet), f"{uuid.uuid4().hex}.jpg"
        if not context.rehearsal:
            jpeg = (
                context.camera()
                if context.camera
                else camera.capture(str(device), context.settings.get("camera_driver"))
            )
            if jpeg is None:
                raise Impossible("カメラが使えないため、写真は撮れません。")
            visit.photo_folder.mkdir(parents=True, exist_ok=True)
            with (visit.photo_folder / name).open("wb") as file:
                file.write(jpeg)
                file.flush()
                os.fsync(file.fileno())
        visit.add_photo(visit.room, name)
        return Reply(f"{rooms.name(visit.room)}の写真、{len(visit.photos(visit.room))}枚目。", change="写真")


def _neighbour(visit: Visit, *, forward: bool) -> str:
    here, route = visit.room, visit.sheet.route
    name = visit.sheet.room_choice.name(here)
    if forward:
        if here not in route[:-1]:
            raise Impossible(f"{name}が、最後です。")
        return route[route.index(here) + 1]
    if here == route[0]:
        raise Impossible(f"{name}が、最初の部屋です。")
    return route[route.index(here) - 1] if here in route else str(visit.get("came_from", route[-1]))


def _question_value(visit: Visit, room: str, field: str, value: int, label: str) -> None:
    """Returns only for an unusual value that the person has vouched for."""
    sheet, entry = visit.sheet, visit.sheet.fields[field]
    unit = "ミリ" if entry.kind == "length" else entry.unit
    if not 0 <= value <= 10 * entry.range[1]:
        raise Ask(entry.takes.ask.format(label), "value")
    if not visit.context.confirmed:
        scales = (10, 1000, 100) if entry.kind == "length" else ()
        likelier = next((value * scale for scale in scales if sheet.is_plausible(room, field, value * scale)), None)
        if likelier:
            raise Ask(f"{label}、{value}と聞こえました。{likelier}{unit}ですか？", "value", likelier)
        raise Ask(f"{label}、{value}{unit}で、合っていますか？", "value", value)
