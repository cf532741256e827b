"""The tools that move through the house and photograph it."""

import os
import uuid
from typing import Annotated, Literal

from pydantic import BaseModel

from voice_agent.api import UNDOABLE, Ask, Context, Impossible, Pack, Reply

from . import camera
from .measuring import THING
from .names import BUILDING, parse
from .rooms import Room
from .sheet import Sheet
from .visit import Visit


class Settings(BaseModel, coerce_numbers_to_str=True):
    camera: str | None = None  # a device, for when there is no browser
    camera_driver: str | None = None


def declare(pack: Pack, sheet: Sheet) -> None:
    rooms = sheet.room_choice

    @pack.tool("調査する部屋を移る", effects=UNDOABLE)
    def navigate(
        context: Context, action: Literal["next", "back", "skip", "goto"], room: Annotated[str | None, rooms] = None
    ) -> Reply:
        visit = Visit(context, sheet)
        here = visit.room
        if context.heard:
            visit.require_open()
        if action == "goto" and room is None:
            raise Ask(rooms.ask, "room")
        there = visit.find_room(room) if action == "goto" else neighbour(visit, here, forward=action != "back")
        visit.move_to(there)
        lead = f"{here.name}を飛ばして、" if action == "skip" else ""
        return Reply(f"{lead}{there.name}です。", f"{there.name}に移ります。", change=f"{there.name}への移動")

    @pack.tool("これから測るものを言っておく", effects=UNDOABLE)
    def turn_to(context: Context, thing: Annotated[str, THING], room: Annotated[str | None, rooms] = None) -> Reply:
        visit = Visit(context, sheet)
        there = place_of(visit, thing, room)
        if there == visit.room:
            return Reply(f"{thing}、どうぞ。")
        visit.move_to(there)
        return Reply(f"{there.name}です。{thing}、どうぞ。", change=f"{there.name}への移動")

    @pack.tool("写真を撮る", effects=UNDOABLE)
    def take_photo(context: Context, room: Annotated[str | None, rooms] = None) -> Reply:
        settings = context.settings_as(Settings)
        device = settings.camera
        if not (device or context.camera):
            raise Impossible("カメラがないため、写真は撮れません。")
        visit, name = Visit(context, sheet), f"{uuid.uuid4().hex}.jpg"
        visit.require_open()
        if not context.rehearsal:
            jpeg = context.camera() if context.camera else camera.capture(str(device), settings.camera_driver)
            if jpeg is None:
                raise Impossible("カメラが使えないため、写真は撮れません。")
            visit.photo_folder.parent.mkdir(mode=0o700, exist_ok=True)
            visit.photo_folder.mkdir(mode=0o700, exist_ok=True)
            with (visit.photo_folder / name).open("wb") as file:
                file.write(jpeg)
                file.flush()
                os.fsync(file.fileno())
        place = visit.find_room(room)
        visit.add_room(place)
        visit.add_photo(place.key, name)
        return Reply(f"{place.name}の写真、{len(visit.photos(place.key))}枚目。", change=f"{place.name}の写真")


def place_of(visit: Visit, thing: str, room: str | None) -> Room:
    """Whoever turns to the heater has gone outside. The building's things are seen from anywhere."""
    home = parse(thing).home
    return visit.find_room(room or (home if home in visit.sheet.rooms and home != BUILDING else None))


def neighbour(visit: Visit, here: Room, *, forward: bool) -> Room:
    route, rooms = visit.sheet.route, visit.rooms.all
    if forward:
        if here.key not in route[:-1]:
            raise Impossible(f"{here.name}が、順路の最後です。次の部屋は、名前で言ってください。")
        return rooms[route[route.index(here.key) + 1]]
    if here.key == route[0]:
        raise Impossible(f"{here.name}が、最初の部屋です。")
    return rooms[route[route.index(here.key) - 1] if here.key in route else visit.came_from]
