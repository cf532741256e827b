"""What the talk is about: the room that a breath has reached, and the thing that was last named."""

from contextlib import suppress
from typing import NamedTuple

from voice_agent.api import Impossible, Naming, Statement

from .moving import neighbour, place_of
from .names import Name, parse, things_in
from .rooms import Room
from .visit import Visit

_ENDS_A_SUBJECT = ("navigate", "record_absence", "leave_out", "add_line")


class Subject(NamedTuple):
    name: Name
    naming: Naming
    room: str | None  # as its call named it


def room_reached(visit: Visit, statement: Statement) -> Room:
    """Nothing in this breath has been carried out yet."""
    room = visit.room
    for tool, arguments in statement.breath:
        if "room" in arguments and (tool == "navigate" or arguments.get("arrives")):
            room = visit.rooms.find(arguments["room"], room.key)
        elif tool == "turn_to" and "thing" in arguments:
            there = place_of(visit, arguments["thing"], arguments.get("room"))
            room = room if there == visit.room else there
        elif tool == "navigate":
            with suppress(Impossible):
                room = neighbour(visit, room, forward=arguments.get("action") != "back")
    return room


def subjects(visit: Visit, statement: Statement) -> list[Subject]:
    """Latest first, back to the last value that was the room's own."""
    found = []
    for tool, arguments in reversed([*statement.before, *statement.breath]):
        if tool in _ENDS_A_SUBJECT:
            break
        if tool not in ("record", "turn_to") or not arguments.keys() & {"field", "thing"}:
            continue
        field = visit.sheet.fields.get(arguments.get("field", ""))
        name = parse(arguments["thing"]) if "thing" in arguments else visit.sheet.name_of(arguments["field"])
        is_remark = bool(field and field.kind in ("text", "code"))
        if field and (field.of or field.choices or field.kind == "size"):
            name = parse(*(field.of or things_in(field.names[0]))[:1])
        if is_remark:
            things = things_in(str(arguments.get("value", "")))
            name = name if name.telling else parse(*things[:1])
            if not _could_measure(name, statement) and _could_measure(parse(*things[-1:]), statement):
                name = parse(name.subject_label, things[-1])  # 「基礎にクラック、幅0.5ミリ」
        if name.telling:
            naming: Naming = "topic" if tool == "turn_to" else "remark" if is_remark else "value"
            found.append(Subject(name.measuring(""), naming, arguments.get("room")))
        elif not is_remark:
            break
    return found


def _could_measure(name: Name, statement: Statement) -> bool:
    limits = name.thing.sizes.values() if name.thing else ()
    return any(low <= quantity.value <= high for low, high in limits for quantity in statement.quantities)
