"""What a statement is about and in which room, where the words leave that to what came before."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from voice_agent.api import YEN, Filing, Statement, read

from .names import AGE, ANOTHER, Name, ordinal_in, parse
from .rooms import Room
from .snapshot import Snapshot
from .subjects import Subject, room_reached, subjects
from .visit import Visit

NOTE, OUTSIDE, HEATER = "note", "outside", "給湯器"
_FLOOR = re.compile("([1-9一二三]階|いっかい|にかい)の?")
_A_ROOM = re.compile("室|部屋|間|場|階|庫|庭|ルーム|リビング|ダイニング|ホール|クローゼット|縁側|納戸|しつ|へや")
_PARTS = ("ドア", "開口", "かご", "ふた")  # of whatever was named before them


def names_and_place(visit: Visit, statement: Statement) -> tuple[Name, str]:
    """トイレ is a place even among the names, and 玄関 is a thing even as the place."""
    names, place = list(statement.names), statement.place
    for index, words in enumerate(names):
        phrase = read(words)
        found = visit.sheet.room_words.find(phrase)
        rest = phrase.written(found[0].end, len(phrase.sound)) if found and found[0].start == 0 else None
        is_room = rest is not None and not visit.sheet.rooms[found[0].value].only_one
        if is_room and rest is not None and (not rest or (rest[0] == "の" and not parse(words).is_positioned)):
            place, names[index] = place or words.removesuffix(rest), rest[1:]
    if floor := _FLOOR.match(place or "".join(names[:1])):  # 1階の洗面台 is in that floor's washroom
        rest_of_it = names if place else [names[0][floor.end() :], *names[1:]]
        field = visit.sheet.fields.get(visit.sheet.field_named(parse(*rest_of_it)) or "")
        kind = visit.sheet.rooms.get((field.room or visit.room.kind) if field else "")
        if kind and not kind.only_one and place in ("", floor[0]):
            place, names = f"{floor[1]}の{kind.names[0]}", rest_of_it
    room = visit.find_room(place) if place else None
    if room and not room.kind and (parse(place).thing or not (room.key in visit.rooms.all or _A_ROOM.search(place))):
        return parse(place, *names), ""
    name = parse(*names)
    is_countable = name.thing and not (place or name.ordinal)
    return replace(name, ordinal=ordinal_in(statement.words)) if is_countable else name, place


def is_a_strange_place(visit: Visit, place: str) -> bool:
    """Nothing says that it is a room. A wrong move would misfile every value after it."""
    room = visit.find_room(place)
    return not (room.kind or room.key in visit.rooms.all or parse(place).known or _A_ROOM.search(place))


def room_argument(visit: Visit, room: Room | None) -> dict[str, str]:
    """The sheet's rooms go by their keys, and others by their names."""
    return {"room": room.key if room.key in visit.sheet.rooms else room.name} if room else {}


def usualness(name: Name) -> int:
    """1 for a size that such a thing is measured by, -1 for one that it is not, and 0 if there is no telling."""
    if not name.thing or name.what not in ("幅", "奥行き", "高さ", "長さ", "深さ", "径", "厚み"):
        return 0
    return 1 if name.what in name.thing.sizes else -1


class Setting:
    def __init__(self, visit: Snapshot, statement: Statement) -> None:
        self.visit, self.sheet, self.said = visit, visit.sheet, statement
        self.name, self.place = names_and_place(visit, statement)
        if self.name.what == AGE:  # only the building has one
            self.name = parse(AGE)
        self.here = room_reached(visit, statement)
        self.earlier = statement.amends or {}
        self.quantities = [quantity for quantity in statement.quantities if quantity.unit != YEN]

    def names(self) -> Iterator[tuple[Name, Subject | None]]:
        """As said; and with what is unsaid taken from the call that it amends, or from the thing last named."""
        name = self.name
        if "field" in self.earlier:
            earlier = self.sheet.name_of(self.earlier["field"])
            earlier = earlier.about(self.earlier["thing"]) if "thing" in self.earlier else earlier
            if not name.what:
                name = replace(name, measure=earlier.measure, origin=earlier.origin)
            if not name.telling and earlier.telling and not name.is_of_the_room:
                yield name.of(earlier), Subject(earlier, "value", None)
            if self.name.label or not earlier.telling:
                yield name, None
            return
        if whole := self._certain_subject():
            yield name.of(whole), None
            return
        yield name, None
        stands_alone = name.is_of_the_room or name.home or self.place
        if not stands_alone and (not name.telling or name.subject_key in _PARTS):
            others = [s for s in subjects(self.visit, self.said) if s.name.head != name.head]
            if name.telling:  # a part belongs to the whole, and only to what has parts
                wholes = (s._replace(name=s.name.about(s.name.telling[0].spelling)) for s in others)
                others = [s for s in wholes if not s.name.thing or "奥行き" in s.name.thing.sizes]
            if subject := next((s for s in others if usualness(name.of(s.name)) >= 0), others and others[0]):
                yield name.of(subject.name), subject

    def _certain_subject(self) -> Name | None:
        """What the name can only be of: the passage that one is in, the kitchen's units, or the heater just named."""
        name, said = self.name, self.said
        if self.place:
            room = self.sheet.rooms.get(self.visit.find_room(self.place).kind)
            is_no_side = name.what not in ("", "幅", "奥行き", "高さ", "広さ", "段差") and not name.telling
            is_its = room and room.fixture and (is_no_side or self._is_too_small_for(self.visit.find_room(self.place)))
            return parse(room.fixture) if room and is_its else None
        if self._is_too_small_for(self.here) and not subjects(self.visit, said):
            return parse(self.sheet.rooms[self.here.kind].fixture)
        if not self.here.kind and parse(self.here.name).thing and not (said.codes or said.month):
            return parse(self.here.name)
        last = next((subject.name for subject in subjects(self.visit, said)), Name())
        is_its_own = name.subject_key == "本体" or (not name.telling and said.codes and not said.quantities)
        is_the_heater = last.home == OUTSIDE or (name.subject_key == "本体" and self.here.key == OUTSIDE)
        return parse(HEATER) if is_its_own and is_the_heater else None

    def _is_too_small_for(self, room: Room) -> bool:
        """A depth of 650 is no kitchen's, but it suits the kitchen's units."""
        kind, key = self.sheet.rooms.get(room.kind), self.sheet.field_named(self.name)
        fixture = parse(kind.fixture).thing if kind and kind.fixture else None
        if not (fixture and key and self.quantities and self.name.what in fixture.sizes) or self.name.subject:
            return False
        value, (low, high) = self.quantities[-1].value, fixture.sizes[self.name.what]
        return low <= value <= high and not self.sheet.is_plausible(room.kind, key, value)

    def named_room(self, subject: Subject | None, name: Name) -> Room | None:
        """A room holds for the breath, and for its thing. It holds longer only to spare this room's value."""
        said = self.said
        in_breath = [call.get("room") for tool, call in said.breath if tool in ("record", "navigate")][-1:]
        words = self.place or self.earlier.get("room") or (subject and subject.room) or next(iter(in_breath), None)
        if words:
            room = self.visit.rooms.find(words, self.here.key)
            return room if self.place or room != self.here else None
        last = [call["room"] for tool, call in said.last_turn[-1:] if tool == "record" and "room" in call]
        if last and not said.amends and (key := self.sheet.field_named(name)):
            room = self.visit.rooms.find(last[0])
            if key in self.visit.values(self.here.key) and key not in self.visit.values(room.key):
                return room
        return None

    def whereabouts(self, call: Mapping[str, Any], room: Room | None) -> dict[str, Any]:
        """「トイレは幅800」, of a room not yet begun, is said on entering it; 「トイレの幅800」, anywhere."""
        field = call.get("field", "")
        if room is None or (field not in self.sheet.fields and parse(field).home == room.key):
            return {}
        is_entered = self.place and (f"{self.place}の" not in self.said.words or room.key == OUTSIDE)
        arrives = is_entered and room != self.here and not self.visit.entries(room.key) and not self.earlier
        return room_argument(self.visit, room) | ({"arrives": True} if arrives else {})

    def note(self, text: str, about: Name) -> Filing:
        """A remark that names nothing is about what this breath was about."""
        said = self.said
        last = subjects(self.visit, replace(said, before=()))[:1]
        about = about if about.telling or not last else last[0].name
        about = self.numbered(about.measuring("幅"), None)
        thing = {"thing": about.subject_label} if about.telling else {}
        call = {"field": NOTE, "value": text, **thing}
        return Filing(
            [call | self.whereabouts(call, self.named_room(None, about))],
            supersedes=self.earlier.get("field") == NOTE,
            known=self.name.known,
        )

    def numbered(self, name: Name, room: Room | None) -> Name:
        """もう一つの窓 is the first whose value this would not overwrite."""
        if name.ordinal != ANOTHER:
            return name
        stored = {entry.key for entry in self.visit.entries((room or self.here).key)}
        numbered = (replace(name, ordinal=number) for number in range(2, len(stored) + 3))
        return next(each for each in numbered if each.key not in stored)
