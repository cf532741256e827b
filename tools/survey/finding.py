"""Where a named value is filed, and which stored entries a name means."""

from .entry import Entry
from .names import Name, parse
from .rooms import Room
from .visit import Visit


def home(visit: Visit, field: str, named: Room | None, here: Room, thing: str = "") -> Room:
    """`field` is one of the sheet's, or any label."""
    room = named or here
    entry = visit.sheet.fields.get(field)
    if entry and entry.room:
        return room if room.kind == entry.room else visit.rooms.all[entry.room]
    name = parse(thing if entry else field)
    is_its_own_room = room.name == name.subject_label
    return room if named or is_its_own_room else visit.rooms.all.get(name.home or "", room)


def matching(visit: Visit, room: Room, field: str, thing: str = "") -> list[Entry]:
    """The entry of that very name, or else every one that the name covers."""
    entries, name = visit.entries(room.key), visit.sheet.name_of(field)
    if field in visit.sheet.fields:
        return [e for e in entries if e.key == field and (not thing or e.speaks_of(parse(thing)))]
    if name.what and (exact := [entry for entry in entries if name.key in (entry.key, entry.name.key)]):
        return exact
    covered = [entry for entry in entries if not entry.is_note and name.covers(entry.name)]
    return _nearest(covered, name) or [e for e in entries if e.is_note and _is_in_note(name, e)]


def _nearest(entries: list[Entry], name: Name) -> list[Entry]:
    """窓 is the first window, and neither the second nor the shelf below it."""
    return [entry for entry in entries if entry.name.subject_key == name.subject_key] or entries


def _is_in_note(name: Name, note: Entry) -> bool:
    return note.speaks_of(name) if name.telling else name.label in str(note.value)


def search(visit: Visit, field: str, room: str | None, thing: str = "") -> tuple[Room, list[Entry]]:
    """A thing that is not in this room is looked for in the others, if only one of them has it."""
    named = visit.find_room(room) if room else None
    first = home(visit, field, named, visit.room, thing)
    if (found := matching(visit, first, field, thing)) or named:
        return first, found
    is_of_a_room = field in visit.sheet.fields and not thing
    others = (other for other in visit.rooms.all.values() if not is_of_a_room)
    elsewhere = [(other, found) for other in others if (found := matching(visit, other, field, thing))]
    return elsewhere[0] if len(elsewhere) == 1 else (first, [])
