"""The ways in which a statement could be written in the record."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import pairwise, product
from typing import Any

from voice_agent.api import COUNT, YEN, Filing, Names, Quantity, Statement, read

from . import finding
from .rooms import Room
from .sheet import Field
from .snapshot import Snapshot
from .subjects import Subject, room_reached, subjects
from .visit import Visit
from .vocabulary import AGE, ANOTHER, Name, ordinal_in, parse, vocabulary, words_in

NOTE, MODEL_NUMBER, OUTSIDE, HEATER = "note", "model_number", "outside", "給湯器"
_NOTHING = re.compile("なし|ない|ねえ|ありません|あらへん|ふらっと|ばりあふりい")
_SQUARE = re.compile("かく|しほお")
_FLOOR = re.compile("([1-9一二三]階|いっかい|にかい)の?")
_A_ROOM = re.compile("室|部屋|間|場|階|庫|庭|ルーム|リビング|ダイニング|ホール|クローゼット|縁側|納戸|しつ|へや")
_LOWEST_CEILING, _LONGEST_JOINER = 1800, 5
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


class ValueFiler:
    def __init__(self, visit: Snapshot, statement: Statement) -> None:
        self._visit, self._sheet, self._said = visit, visit.sheet, statement
        self._name, self._place = names_and_place(visit, statement)
        if self._name.what == AGE:  # only the building has one
            self._name = parse(AGE)
        self._here = room_reached(visit, statement)
        self._earlier = statement.amends or {}

    def filings(self) -> Iterator[Filing]:
        if self._said.text:
            yield self._note(self._said.text, self._name)
            return
        if recalled := self._recalled():
            yield recalled
            return
        for name, subject in self._names():
            room = self._named_room(subject, name)
            for filing in self._of(name, room):
                if subject and any(self._is_fixed(call) for call in filing.calls):
                    continue
                calls = [{**call, **self._whereabouts(call, room)} for call in filing.calls]
                filing = replace(filing, carried=subject.naming if subject else None, known=self._name.known)
                yield replace(filing, calls=calls, supersedes=self._supersedes(calls[-1]))

    def _recalled(self) -> Filing | None:
        """「1430じゃなくて1410」 points at the entry that holds 1430, in whichever room."""
        name, olds = self._name, [quantity.value for quantity in self._said.other_quantities if quantity.is_length]
        if not (olds and name.label and len(self._quantities) == 1 and self._quantities[0].is_length):
            return None
        rooms = [self._visit.find_room(self._place)] if self._place else self._visit.rooms.all.values()
        found = [
            (room, entry)
            for room in rooms
            for entry in self._visit.entries(room.key)
            if entry.value in olds and name.what in ("", entry.name.what) and name.head in ("", entry.name.head)
        ]
        if len(found) != 1:
            return None
        (room, entry), new = found[0], self._quantities[0].as_length()
        call = {"field": entry.key if entry.field else entry.label, "value": new.value}
        call |= {"thing": entry.thing} if entry.thing else {}
        call |= self._room_argument(room if self._place or room != self._here else None)
        return Filing([call], "value" * new.doubtful, known=name.known, plausible=1, exists=1)

    def _whereabouts(self, call: Mapping[str, Any], room: Room | None) -> dict[str, Any]:
        """「トイレは幅800」, of a room not yet begun, is said on entering it; 「トイレの幅800」, anywhere."""
        field = call.get("field", "")
        if room is None or (field not in self._sheet.fields and parse(field).home == room.key):
            return {}
        is_entered = self._place and (f"{self._place}の" not in self._said.words or room.key == OUTSIDE)
        arrives = is_entered and room != self._here and not self._visit.entries(room.key) and not self._earlier
        return self._room_argument(room) | ({"arrives": True} if arrives else {})

    def _is_fixed(self, call: Mapping[str, Any]) -> bool:
        """It is the same whatever was named before, as the gas is."""
        field = self._sheet.fields.get(call.get("field", ""))
        return bool(field and not self._earlier and (field.choices or field.unit or field.kind in ("size", "text")))

    def _names(self) -> Iterator[tuple[Name, Subject | None]]:
        """As said; and with what is unsaid taken from the call that it amends, or from the thing last named."""
        name = self._name
        if "field" in self._earlier:
            earlier = self._sheet.name_of(self._earlier["field"])
            earlier = earlier.about(self._earlier["thing"]) if "thing" in self._earlier else earlier
            if not name.what:
                name = replace(name, measure=earlier.measure, origin=earlier.origin)
            if not name.telling and earlier.telling and not name.is_of_the_room:
                yield name.of(earlier), Subject(earlier, "value", None)
            if self._name.label or not earlier.telling:
                yield name, None
            return
        if whole := self._certain_subject():
            yield name.of(whole), None
            return
        yield name, None
        stands_alone = name.is_of_the_room or name.home or self._place
        if not stands_alone and (not name.telling or name.subject_key in _PARTS):
            others = [s for s in subjects(self._visit, self._said) if s.name.head != name.head]
            if name.telling:  # a part belongs to the whole, and only to what has parts
                wholes = (s._replace(name=s.name.about(s.name.telling[0].spelling)) for s in others)
                others = [s for s in wholes if not s.name.thing or "奥行き" in s.name.thing.sizes]
            if subject := next((s for s in others if _usual(name.of(s.name)) >= 0), others and others[0]):
                yield name.of(subject.name), subject

    def _certain_subject(self) -> Name | None:
        """What the name can only be of: the passage that one is in, the kitchen's units, or the heater just named."""
        name, said = self._name, self._said
        if self._place:
            room = self._sheet.rooms.get(self._visit.find_room(self._place).kind)
            is_no_side = name.what not in ("", "幅", "奥行き", "広さ", "段差") and not name.telling
            is_low = all(quantity.value < _LOWEST_CEILING for quantity in self._quantities) or name.what != "高さ"
            return parse(room.fixture) if room and room.fixture and is_no_side and is_low else None
        if not self._here.kind and parse(self._here.name).thing and not (said.codes or said.month):
            return parse(self._here.name)
        last = next((subject.name for subject in subjects(self._visit, said)), Name())
        is_its_own = name.subject_key == "本体" or (not name.telling and said.codes and not said.quantities)
        is_the_heater = last.home == OUTSIDE or (name.subject_key == "本体" and self._here.key == OUTSIDE)
        return parse(HEATER) if is_its_own and is_the_heater else None

    def _named_room(self, subject: Subject | None, name: Name) -> Room | None:
        """A room holds for the breath, and for its thing. It holds longer only to spare this room's value."""
        said = self._said
        in_breath = [call.get("room") for tool, call in said.breath if tool in ("record", "navigate")][-1:]
        words = self._place or self._earlier.get("room") or (subject and subject.room) or next(iter(in_breath), None)
        if words:
            room = self._visit.rooms.find(words, self._here.key)
            return room if self._place or room != self._here else None
        last = [call["room"] for tool, call in said.last_turn[-1:] if tool == "record" and "room" in call]
        if last and not said.amends and (key := self._sheet.field_named(name)):
            room = self._visit.rooms.find(last[0])
            if key in self._visit.values(self._here.key) and key not in self._visit.values(room.key):
                return room
        return None

    def _room_argument(self, room: Room | None) -> dict[str, str]:
        return {"room": room.key if room.key in self._sheet.rooms else room.name} if room else {}

    def _supersedes(self, call: dict[str, Any]) -> bool:
        """A value that moves leaves its old place. A new name with a new value touches nothing else."""
        earlier = self._earlier
        is_in_place = all(call.get(name) == earlier.get(name) for name in ("field", "room"))
        field = self._sheet.fields.get(call.get("field", ""))
        return bool(field and field.appends) if is_in_place else call.get("value") == earlier.get("value")

    def _note(self, text: str, about: Name) -> Filing:
        """A remark that names nothing is about what this breath was about."""
        said = self._said
        last = subjects(self._visit, replace(said, before=()))[:1]
        about = about if about.telling or not last else last[0].name
        about = self._numbered(about.measuring("幅"), None)
        thing = {"thing": about.subject_label} if about.telling else {}
        call = {"field": NOTE, "value": text, **thing}
        return Filing(
            [call | self._whereabouts(call, self._named_room(None, about))],
            supersedes=self._earlier.get("field") == NOTE,
            known=self._name.known,
        )

    def _of(self, name: Name, room: Room | None) -> Iterator[Filing]:
        said, sheet = self._said, self._sheet
        named = sheet.field_named(name) or sheet.field_named(replace(name, subject=(), ordinal=0))
        field = sheet.fields.get(named or "")
        if named and field and field.kind == "code" and not said.codes and self._quantities:
            return
        if named and field and field.kind == "text":
            yield Filing([{"field": named}])
        elif named and field and (field.kind in ("code", "month") or field.choices):
            yield from self._worded(named, name, room)
        elif chosen := self._chosen(name):
            yield from self._worded(chosen, name, room)
        elif said.codes and not said.quantities:
            yield from self._worded(MODEL_NUMBER, name, room)
        elif said.month and any(quantity.unit == "年" for quantity in said.quantities) and name.what != "築年数":
            yield from self._worded("made", name, room) if not name.what else [self._note(said.words, name)]
        elif name.label or self._quantities:
            yield from self._numeric(name, room)
        # 1216 may be a unit bath's size, with or without the word.
        sizes = [key for key, field in sheet.fields.items() if field.kind == "size" and not name.what]
        for key, quantity in product(sizes, [q for q in self._quantities[-1:] if not q.unit and not name.ordinal]):
            if name.head in ("", "ユニットバス", "ゆにっと") and sheet.is_plausible("", key, quantity.value):
                yield Filing(
                    [{"field": key, "value": quantity.value}], plausible=1, awaited=int(self._here.kind == "bath")
                )

    def _chosen(self, name: Name) -> str | None:
        """The field whose choice was said as the value. 床 and 壁 are choices only of the drain."""
        fields = (key for key, field in self._sheet.fields.items() if field.choices)
        is_telling = len(self._said.value_words) > 1 or name.head == "排水"
        return next((key for key in fields if is_telling and self._choice(key, self._said.value_words)), None)

    def _choice(self, key: str, words: str) -> str | None:
        choices = self._sheet.fields[key].choices
        found = Names((word, value) for value, its in choices.items() for word in its).find(read(words))
        return next((mention.value for mention in reversed([m for m in found if m.exact] or found)), None)

    def _worded(self, key: str, name: Name, room: Room | None) -> Iterator[Filing]:
        """A model number, a date or a choice. One that is not the sheet's own is kept in words."""
        said, field = self._said, self._sheet.fields[key]
        values: Sequence[Any] = said.codes if field.kind == "code" else [said.month]
        month = re.search(r"(1[0-2]|[1-9])月", said.words) if field.kind == "month" and not said.month else None
        if month and self._earlier.get("field") == key and "value" in self._earlier:
            values = [f"{self._earlier['value'][:4]}-{int(month[1]):02}"]
        if field.choices:
            values = [self._choice(key, said.value_words) or self._choice(key, said.words)]
        values = [value for value in values if value] or [self._earlier.get("value")] * (
            self._earlier.get("field") == key
        )
        is_anothers = field.kind == "month" and name.telling and name.head not in field.of
        if values and (is_anothers or ((room or self._here).kind in field.own_in and name.head not in field.of)):
            yield self._note(said.words, name)
            return
        thing = {"thing": name.subject_label} if field.kind == "code" and name.telling else {}
        calls = [{"field": key, **({"value": value} if value else {}), **thing} for value in values or [None]]
        yield Filing(calls, plausible=1 if values else 0)

    @cached_property
    def _quantities(self) -> list[Quantity]:
        return [quantity for quantity in self._said.quantities if quantity.unit != YEN]

    def _numeric(self, name: Name, room: Room | None) -> Iterator[Filing]:
        said, quantities = self._said, self._quantities
        if not quantities:
            key = self._sheet.field_named(name)
            is_nil = key and self._sheet.fields[key].range[0] == 0 and _NOTHING.search(read(said.words).sound)
            value = 0 if is_nil else self._earlier.get("value")
            quantities = (
                [Quantity(value, 0, 0, unit=self._earlier.get("unit", ""))] if isinstance(value, int | float) else []
            )
        if not quantities:
            yield Filing([self._call(name, room, None)[0]])
        elif quantities[-1].unit == COUNT or (quantities[-1].unit == "年" and said.month):
            yield self._note(said.words, name)
        elif len(quantities) == 1 and len(listed := self._listed_measures()) > 1:
            yield self._several([(name.measuring(measure), quantities[0]) for measure in listed], room)
        elif len(quantities) > 1 and not name.what and _are_sides(quantities):
            yield self._several(list(zip(_sides(name, len(quantities)), quantities, strict=False)), room)
        elif not name.what and quantities[-1].end and _SQUARE.match(read(said.words).sound, quantities[-1].end):
            sides = [(side, quantities[-1]) for side in _sides(name, 2)]
            are_fields = all(self._field(side, room) for side, _ in sides)
            both = f"{name.subject_label}の{sides[0][0].what}・{sides[1][0].what}"
            yield self._several(sides if are_fields else [(parse(both), quantities[-1])], room)
        else:
            yield self._several([(name, quantities[-1])], room)

    def _listed_measures(self) -> list[str]:
        """「幅も奥行きも1600」"""
        said = re.findall("([^、も]+)(?:も|と(?=[^、]+?[はもが]))", self._said.words)
        return [part.meaning for words in said for part in words_in(words)[-1:] if part.role == "measure"]

    def _several(self, values: Sequence[tuple[Name, Quantity]], room: Room | None) -> Filing:
        calls, filings = zip(*(self._call(name, room, quantity) for name, quantity in values), strict=True)
        doubtful = next((filing.doubtful for filing in filings if filing.doubtful), "")
        return replace(min(filings, key=lambda filing: filing.plausible), calls=calls, doubtful=doubtful)

    def _call(self, name: Name, room: Room | None, quantity: Quantity | None) -> tuple[dict[str, Any], Filing]:
        """With the evidence for it."""
        unit = quantity.unit if quantity else ""
        if quantity and not quantity.is_length and not name.what:
            name = name.measuring(vocabulary().units.get(unit, ""))
        name = self._numbered(name, room)
        by_unit = next((key for key, field in self._sheet.fields.items() if unit and field.unit == unit), None)
        key = by_unit or (self._field(name, room) if not quantity or quantity.is_length else None)
        field = self._sheet.fields.get(key or "")
        label = key or name.label
        place = finding.home(self._visit, label, room, self._here)
        # 窓 alone could be either of its sides, and a lone number anything at all.
        call: dict[str, Any] = {"field": label} if key or (label and name.key not in ("窓:", ":")) else {}
        if key and name.telling and not self._sheet.field_named(name) and not (field and field.of):
            call["thing"] = name.subject_label
        evidence = Filing([], usual=0 if key else _usual(name) if name.telling or name.what == AGE else -1)
        if quantity is None:
            return call, evidence
        usual_unit = (
            "年" if name.what == AGE else next((u for u, what in vocabulary().units.items() if what == name.what), "")
        )
        is_length = field.kind == "length" if field else quantity.is_length and not (usual_unit and not unit)
        quantity = quantity.as_length() if is_length or field else quantity
        call["value"] = quantity.value
        if not field and (unit or not is_length):
            call["unit"] = unit or usual_unit
        stored = {entry.key for entry in self._visit.entries(place.key)}
        stored |= {earlier.get("field", "") for _, earlier in self._said.breath}
        return call, replace(
            evidence,
            doubtful="value" * quantity.doubtful,
            plausible=self._plausible(name, key, field, place, quantity),
            exists=1 if stored & {key or name.key, label} else -1,
            awaited=int(bool(key) and key in self._visit.awaited(place)),
        )

    def _plausible(self, name: Name, key: str | None, field: Field | None, room: Room, quantity: Quantity) -> int:
        if key and field:
            has_sides = room.kind not in self._sheet.rooms or not self._sheet.rooms[room.kind].only_one or field.room
            return 1 if has_sides and self._sheet.is_plausible(room.kind, key, quantity.value) else -1
        limits = name.thing.sizes.get(name.what) if name.thing and quantity.is_length else None
        return 0 if limits is None else 1 if limits[0] <= quantity.value <= limits[1] else -1

    def _numbered(self, name: Name, room: Room | None) -> Name:
        """もう一つの窓 is the first whose value this would not overwrite."""
        if name.ordinal != ANOTHER:
            return name
        stored = {entry.key for entry in self._visit.entries((room or self._here).key)}
        numbered = (replace(name, ordinal=number) for number in range(2, len(stored) + 3))
        return next(each for each in numbered if each.key not in stored)

    def _field(self, name: Name, room: Room | None) -> str | None:
        """The sheet's field, if the name is one. 出窓 and 東側の窓 are the room's window unless it has another."""
        sheet, place = self._sheet, room or self._here
        kind = name.thing and (name.thing.kind_of or name.head * name.is_positioned)
        key = sheet.field_named(name)
        if not key and kind and name.ordinal < 2 and (len(name.telling) == 1 or name.is_positioned):
            entries = self._visit.entries(place.key)
            owners = {parse(e.thing).subject_key for e in entries if e.field and parse(e.label).head == kind}
            for _, call in self._said.breath:
                if call.get("field") in sheet.fields and sheet.name_of(call["field"]).head == kind:
                    owners.add(parse(call.get("thing", "")).subject_key)
            key = sheet.field_named(name.about(kind)) if owners <= {name.subject_key} else None
        if not key and (bare := sheet.field_named(replace(name, subject=()))) and name.head in sheet.fields[bare].of:
            key = bare
        field = sheet.fields.get(key or "")
        return key if field and place.kind not in field.own_in and field.kind in ("length", "number", "size") else None


def _are_sides(quantities: Sequence[Quantity]) -> bool:
    """Only かける, の or a pause stands between them."""
    are_joined = all(second.start - first.end <= _LONGEST_JOINER for first, second in pairwise(quantities))
    return are_joined and all(quantity.is_length for quantity in quantities)


def _usual(name: Name) -> int:
    if not name.thing or name.what not in ("幅", "奥行き", "高さ", "長さ", "深さ", "径", "厚み"):
        return 0
    return 1 if name.what in name.thing.sizes else -1


def _sides(name: Name, count: int) -> list[Name]:
    """AかけるB is the width, and then the depth of what has one, or else the height."""
    sizes = name.thing.sizes if name.thing else {}
    second = (
        "奥行き"
        if count > 2 or not name.telling or ("奥行き" in sizes and name.head not in ("出窓", "ニッチ"))
        else "縦"
    )
    return [name.measuring(measure) for measure in ("幅", "高さ" if second == "縦" else second, "高さ")]
