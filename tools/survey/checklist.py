"""What each room still lacks."""

from typing import NamedTuple

from .entry import Entry
from .estimating import keeping
from .estimating.plan import HOME
from .names import Name, parse
from .rooms import Room
from .visit import Visit

ABSENT = "なし"
_ANY_ROOM = ("width", "depth", "ceiling_height")
# Either of these answers the checklist's first.
_SERVES_AS = {"キッチン本体": ("流し台", "本体"), "レンジフード": ("フード", "換気扇"), "洗濯パン": ("洗濯機置き場",)}


class Item(NamedTuple):
    key: str  # a field, or a name
    label: str
    is_done: bool
    settled: str  # why it needs no value


def settle(visit: Visit, room: Room, name: Name, reason: str | None) -> None:
    """An empty name stands for the whole room."""
    visit.add_room(room)
    visit.put(f"settled/{room.key}/{name.key}", reason and {"label": name.label, "reason": reason})


def settled(visit: Visit, room: Room) -> dict[str, str]:
    """The reasons, by label."""
    return {item["label"]: item["reason"] for item in visit.details(f"settled/{room.key}").values()}


def items(visit: Visit, room: Room) -> list[Item]:
    sheet, entries, reasons = visit.sheet, visit.entries(room.key), settled(visit, room)
    is_passage = not room.kind and parse(room.name).thing
    found = []
    for key in sheet.rooms[room.kind].needs if room.kind else () if is_passage else _ANY_ROOM:
        name = sheet.name_of(key)
        is_done = any(entry.key == key if key in sheet.fields else _answers(entry, name) for entry in entries)
        reason = next((why for label, why in reasons.items() if not label or _settles(parse(label), name)), "")
        found.append(Item(key, sheet.field_choice.name(key), is_done, "" if is_done else reason))
    return found


def _settles(said: Name, item: Name) -> bool:
    return said.covers(item) and bool(said.telling) == bool(item.telling)


def _answers(entry: Entry, item: Name) -> bool:
    names = [item, *(item.about(other) for other in _SERVES_AS.get(item.head, ()))]
    return any(name.covers(entry.name) if item.what else entry.speaks_of(name) for name in names)


def missing(visit: Visit, room: Room) -> list[Item]:
    return [item for item in items(visit, room) if not (item.is_done or item.settled)]


def touched(visit: Visit) -> list[Room]:
    """The rooms of the job: those entered or written about, those of the estimate's fixtures, and outdoors."""
    keys = visit.used_rooms()
    keys |= {HOME[key] for key in keeping.load(visit).lines if key in HOME}
    keys |= {key for key, room in visit.sheet.rooms.items() if room.always or not room.by_name_only}
    return [room for key, room in visit.rooms.all.items() if key in keys]
