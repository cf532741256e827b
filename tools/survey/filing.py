"""The calls that a statement could be, for each tool that takes any name. The router's ranker chooses among them."""

from collections.abc import Iterator
from dataclasses import replace

from voice_agent.api import Filer, Filing, Statement

from . import finding
from .filing_setting import is_a_strange_place, names_and_place, room_argument
from .filing_values import ValueFiler
from .names import ANOTHER, Name, is_a_position, parse, words_in
from .snapshot import Snapshot
from .subjects import subjects
from .visit import Visit


def filers(visit: Snapshot) -> dict[str, Filer]:
    def by_room(statement: Statement) -> list[Filing]:
        return [Filing([{**statement.arguments, **_room(visit, statement.place)}], known=_is_a_room(visit, statement))]

    def by_entry(statement: Statement) -> list[Filing]:
        return list(_stored(visit, statement))

    return {
        "record": lambda statement: list(ValueFiler(visit, statement).filings()),
        "record_absence": lambda statement: _absence(visit, statement),
        "leave_out": lambda statement: _about_a_thing(visit, statement),
        "turn_to": lambda statement: _topic(visit, statement),
        "navigate": lambda statement: _destination(visit, statement),
        "take_photo": by_room,
        "read_back": lambda s: by_entry(s) if s.arguments.get("what") == "recorded" and s.names else by_room(s),
        "erase": by_entry,
        "undo": lambda statement: _undoing(visit, statement),
    }


def _room(visit: Visit, place: str) -> dict[str, str]:
    return room_argument(visit, visit.find_room(place) if place else None)


def _is_a_room(visit: Visit, statement: Statement) -> float:
    return bool(statement.place) and (bool(visit.find_room(statement.place).kind) or parse(statement.place).known / 2)


def _destination(visit: Visit, statement: Statement) -> list[Filing]:
    """A move that names where it leads is never "the next room"."""
    if is_a_position(statement.place):
        return []
    arguments = {**(statement.amends or {}), **statement.arguments, **_room(visit, statement.place)}
    if statement.place and arguments.get("action") != "skip":
        arguments["action"] = "goto"
    elif arguments.get("action") != "goto":
        arguments.pop("room", None)
    doubtful = "room" * ("room" in arguments and is_a_strange_place(visit, statement.place))
    return [Filing([arguments], doubtful=doubtful, supersedes=True, known=_is_a_room(visit, statement))]


def _about_a_thing(visit: Visit, statement: Statement) -> list[Filing]:
    name, place = names_and_place(visit, statement)
    thing = {"thing": name.label} if name.label and not name.is_of_the_room else {}
    return [Filing([{**statement.arguments, **thing, **_room(visit, place)}], supersedes=True, known=name.known)]


def _absence(visit: Visit, statement: Statement) -> list[Filing]:
    """Nothing is absent without a negation. A step that is not there is a step of 0, which is a value."""
    name, _ = names_and_place(visit, statement)
    field = visit.sheet.fields.get(visit.sheet.field_named(name) or "")
    is_absent = statement.is_negated and name.label and not (field and field.range[0] == 0)
    return _about_a_thing(visit, statement) if is_absent else []


def _topic(visit: Visit, statement: Statement) -> list[Filing]:
    name, place = names_and_place(visit, statement)
    if name.ordinal == ANOTHER:
        taken = [entry.name.ordinal for entry in visit.entries(visit.room.key) if entry.name.head == name.head]
        name = replace(name, ordinal=max([1, *taken]) + 1)
    is_field = bool(name.what and visit.sheet.field_named(name))  # 「窓の幅は……」 awaits its value
    call = {"thing": name.subject_label, **_room(visit, place)}
    return [Filing([call], known=name.known)] if name.telling and not is_field else []


def _stored(visit: Visit, statement: Statement) -> Iterator[Filing]:
    """To be read out or erased."""
    name, place = names_and_place(visit, statement)
    name = replace(name, ordinal=2) if name.ordinal == ANOTHER else name
    earlier = statement.amends or {}
    if not name.label and "field" in earlier:
        name = visit.sheet.name_of(earlier["field"])
    where = _room(visit, place) or {key: earlier[key] for key in earlier.keys() & {"room"}}
    readings = [(name, None)] + [(name.of(s.name), s) for s in subjects(visit, statement)[:1] if not name.telling]
    for meant, subject in readings if name.label else ():
        named = _field_and_thing(visit, meant)
        found = finding.search(visit, named["field"], where.get("room"), named.get("thing", ""))[1]
        arguments = {**statement.arguments, **named, **where}
        yield Filing([arguments], carried=subject and subject.naming, known=meant.known, exists=1 if found else -1)


def _field_and_thing(visit: Visit, name: Name) -> dict[str, str]:
    sheet = visit.sheet
    key = sheet.field_named(name)
    if key and (
        name.what or name.head not in ("ドア", "洗面台") or len(finding.matching(visit, visit.room, name.label)) < 2
    ):
        is_own = visit.room.kind in sheet.fields[key].own_in and finding.matching(visit, visit.room, name.label)
        return {"field": name.label if is_own else key}
    key = sheet.field_named(replace(name, subject=(), ordinal=0))
    if key and sheet.fields[key].appends:
        return {"field": key, "thing": name.subject_label}
    return {"field": key if key and name.head in sheet.fields[key].of else name.label}


def _undoing(visit: Visit, statement: Statement) -> list[Filing]:
    """Undo takes back the last turn, so it may name nothing else."""
    last = [visit.sheet.name_of(call["field"]) for _, call in statement.last_turn if "field" in call]
    name = parse(*(part.spelling for part in words_in(statement.words)))
    is_the_last = all(name.covers(done) or done.what == "メモ" for done in last)
    return [Filing([{}], exists=1 if name.label and last else 0)] if not name.label or is_the_last else []
