"""The ways in which a statement's numbers could be written under a name."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any

from voice_agent.api import Filing, Quantity, read

from . import finding
from .filing_setting import Setting, room_argument, usualness
from .names import AGE, Name, parse, words_in
from .rooms import Room
from .sheet import Field
from .vocabulary import vocabulary

_NOTHING = re.compile("なし|ない|ねえ|ありません|あらへん|ふらっと|ばりあふりい")
_SQUARE = re.compile("かく|しほお")
_LONGEST_JOINER = 5


class NumberFiler:
    def __init__(self, setting: Setting) -> None:
        self._setting, self._visit, self._sheet = setting, setting.visit, setting.sheet

    def filings(self, name: Name, room: Room | None) -> Iterator[Filing]:
        said, quantities = self._setting.said, self._setting.quantities
        if not quantities:
            key = self._sheet.field_named(name)
            is_nil = key and self._sheet.fields[key].range[0] == 0 and _NOTHING.search(read(said.words).sound)
            value = 0 if is_nil else self._setting.earlier.get("value")
            quantities = (
                [Quantity(value, 0, 0, unit=self._setting.earlier.get("unit", ""))]
                if isinstance(value, int | float)
                else []
            )
        if not quantities:
            yield Filing([self._call(name, room, None)[0]])
        elif quantities[-1].is_count or (quantities[-1].unit == "年" and said.month):
            yield self._setting.note(said.words, name)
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

    def recalled(self) -> Filing | None:
        """「1430じゃなくて1410」 points at the entry that holds 1430, in whichever room."""
        setting, name = self._setting, self._setting.name
        is_the_old_one = setting.said.is_retracted and not name.label
        quantities, others = setting.quantities, setting.said.other_quantities
        quantities = quantities or (list(others[-1:]) if is_the_old_one else [])
        olds = [q.value for q in (quantities if is_the_old_one else others) if q.is_length]
        is_just_said = not name.label and setting.earlier.get("value") in olds
        if is_just_said or len(quantities) != 1 or not quantities[0].is_length:
            return None
        rooms = [self._visit.find_room(setting.place)] if setting.place else self._visit.rooms.all.values()
        found = [
            (room, entry)
            for room in rooms
            for entry in self._visit.entries(room.key)
            if entry.value in olds and name.what in ("", entry.name.what) and name.head in ("", entry.name.head)
        ]
        found = [(room, entry) for room, entry in found if room == setting.here] or found
        new = quantities[0].as_length()
        if len(found) != 1:
            return Filing([{"value": new.value}]) if found and not name.label else None  # asks which
        room, entry = found[0]
        call = {"field": entry.key if entry.field else entry.label, "value": new.value}
        call |= {"thing": entry.thing} if entry.thing else {}
        call |= room_argument(self._visit, room if setting.place or room != setting.here else None)
        return Filing([call], "value" * new.doubtful, known=name.known, plausible=1, exists=1)

    def _listed_measures(self) -> list[str]:
        """「幅も奥行きも1600」"""
        said = re.findall("([^、も]+)(?:も|と(?=[^、]+?[はもが]))", self._setting.said.words)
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
        name = self._setting.numbered(name, room)
        by_unit = next((key for key, field in self._sheet.fields.items() if unit and field.unit == unit), None)
        key = by_unit or (self._field(name, room) if not quantity or quantity.is_length else None)
        field = self._sheet.fields.get(key or "")
        label = key or name.label
        place = finding.home(self._visit, label, room, self._setting.here)
        # 窓 alone could be either of its sides, and a lone number anything at all.
        call: dict[str, Any] = {"field": label} if key or (label and name.key not in ("窓:", ":")) else {}
        if key and name.telling and not self._sheet.field_named(name) and not (field and field.of):
            call["thing"] = name.subject_label
        evidence = Filing([], usual=0 if key else usualness(name) if name.telling or name.what == AGE else -1)
        if quantity is None:
            return call, evidence
        usual_unit = (
            "年" if name.what == AGE else next((u for u, what in vocabulary().units.items() if what == name.what), "")
        )
        is_length = field.kind == "length" if field else quantity.is_length and not (usual_unit and not unit)
        quantity = quantity.as_length() if field or (is_length and not unit) else quantity
        call["value"] = quantity.value
        if not field and (unit or not is_length):
            call["unit"] = unit or usual_unit
        stored = {entry.key for entry in self._visit.entries(place.key)}
        stored |= {earlier.get("field", "") for _, earlier in self._setting.said.breath}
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

    def _field(self, name: Name, room: Room | None) -> str | None:
        """The sheet's field, if the name is one. 出窓 and 東側の窓 are the room's window unless it has another."""
        sheet, place = self._sheet, room or self._setting.here
        kind = name.thing and (name.thing.kind_of or name.head * name.is_positioned)
        key = sheet.field_named(name)
        if not key and kind and name.ordinal < 2 and (len(name.telling) == 1 or name.is_positioned):
            entries = self._visit.entries(place.key)
            owners = {parse(e.thing).subject_key for e in entries if e.field and parse(e.label).head == kind}
            for _, call in self._setting.said.breath:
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


def _sides(name: Name, count: int) -> list[Name]:
    """AかけるB is the width, and then the depth of what has one, or else the height."""
    is_deep = name.thing and "奥行き" in name.thing.sizes and name.head not in ("出窓", "ニッチ")
    second = "奥行き" if count > 2 or not name.telling or is_deep else "高さ"
    return [name.measuring(measure) for measure in ("幅", second, "高さ")]
