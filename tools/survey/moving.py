"""The tools that move through the house and photograph it."""

import os
import uuid
from typing import Annotated, Literal

from voice_agent.api import UNDOABLE, Ask, Context, Impossible, Pack, Reply

from . import camera
from .rooms import Room
from .sheet import Sheet
from .visit import Visit


def declare(pack: Pack, sheet: Sheet) -> None:
    rooms = sheet.room_choice

    @pack.tool("調査する部屋を移る", effects=UNDOABLE)
    def navigate(
        context: Context, action: Literal["next", "back", "skip", "goto"], room: Annotated[str | None, rooms] = None
    ) -> Reply:
        visit = Visit(context, sheet)
        here = visit.room
        if action == "goto" and room is None:
            raise Ask(rooms.ask, "room")
        there = visit.find_room(room) if action == "goto" else neighbour(visit, here, forward=action != "back")
        if here.key in sheet.route:
            visit.put("came_from", here.key)
        visit.add_room(there)
        visit.put("room", there.key)
        lead = f"{here.name}を飛ばして、" if action == "skip" else ""
        return Reply(f"{lead}{there.name}です。", change=f"{there.name}への移動")

    @pack.tool("写真を撮る", effects=UNDOABLE)
    def take_photo(context: Context, room: Annotated[str | None, rooms] = None) -> Reply:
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
        place = visit.find_room(room)
        visit.add_room(place)
        visit.add_photo(place.key, name)
        return Reply(f"{place.name}の写真、{len(visit.photos(place.key))}枚目。", change=f"{place.name}の写真")


def neighbour(visit: Visit, here: Room, *, forward: bool) -> Room:
    route, rooms = visit.sheet.route, visit.rooms.all
    if forward:
        if here.key not in route[:-1]:
            raise Impossible(f"{here.name}が、順路の最後です。次の部屋は、名前で言ってください。")
        return rooms[route[route.index(here.key) + 1]]
    if here.key == route[0]:
        raise Impossible(f"{here.name}が、最初の部屋です。")
    return rooms[route[route.index(here.key) - 1] if here.key in route else visit.get("came_from", route[-1])]
