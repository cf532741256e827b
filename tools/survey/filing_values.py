"""The ways in which a statement could be written in the record."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import product
from typing import Any

from voice_agent.api import Filing, Names, Statement, read

from .filing_numbers import NumberFiler
from .filing_setting import OUTSIDE, Setting
from .names import AGE, Name, parse, things_in
from .rooms import Room
from .snapshot import Snapshot

MODEL_NUMBER, HEATER_SIZE = "model_number", "heater_size"


class ValueFiler:
    def __init__(self, visit: Snapshot, statement: Statement) -> None:
        self._setting, self._visit, self._sheet = Setting(visit, statement), visit, visit.sheet
        self._numbers = NumberFiler(self._setting)

    def filings(self) -> Iterator[Filing]:
        if self._setting.said.text:
            yield self._setting.note(self._setting.said.text, self._setting.name)
            return
        if recalled := self._numbers.recalled():
            yield recalled
            return
        for name, subject in self._setting.names():
            room = self._setting.named_room(subject, name)
            for filing in self._of(name, room):
                if subject and any(self._is_fixed(call) for call in filing.calls):
                    continue
                calls = [{**call, **self._setting.whereabouts(call, room)} for call in filing.calls]
                filing = replace(filing, carried=subject.naming if subject else None, known=self._setting.name.known)
                if subject and filing.usual < 0 and not self._setting.earlier:  # nobody measures a door's 深さ
                    filing = replace(filing, doubtful="value")
                if self._replaces_the_heater(calls[-1]):
                    filing = replace(filing, doubtful="value")
                yield replace(filing, calls=calls, supersedes=self._supersedes(calls[-1]))

    def _replaces_the_heater(self, call: Mapping[str, Any]) -> bool:
        """Another size, said as no correction, is more often the heater that is wanted than the one that is there."""
        stored = self._visit.values(OUTSIDE).get(HEATER_SIZE) if call.get("field") == HEATER_SIZE else None
        is_a_correction = self._setting.said.is_negated or (self._setting.earlier and not self._setting.name.label)
        return stored not in (None, call.get("value")) and "value" in call and not is_a_correction

    def _is_fixed(self, call: Mapping[str, Any]) -> bool:
        """It is the same whatever was named before, as the gas is."""
        field = self._sheet.fields.get(call.get("field", ""))
        return bool(
            field and not self._setting.earlier and (field.choices or field.unit or field.kind in ("size", "text"))
        )

    def _supersedes(self, call: dict[str, Any]) -> bool:
        """A value that moves leaves its old place. A new name with a new value touches nothing else."""
        earlier = self._setting.earlier
        is_in_place = all(call.get(name) == earlier.get(name) for name in ("field", "room"))
        field = self._sheet.fields.get(call.get("field", ""))
        return bool(field and field.appends) if is_in_place else call.get("value") == earlier.get("value")

    def _of(self, name: Name, room: Room | None) -> Iterator[Filing]:
        said, sheet = self._setting.said, self._sheet
        named = sheet.field_named(name) or sheet.field_named(replace(name, subject=(), ordinal=0))
        field = sheet.fields.get(named or "")
        if named and field and field.kind == "code" and not said.codes and self._setting.quantities:
            return
        if named and field and field.kind == "text":
            yield Filing([{"field": named}])
        elif named and field and (field.kind in ("code", "month") or field.choices):
            yield from self._worded(named, name, room)
        elif chosen := self._chosen(name):
            yield from self._worded(chosen, name, room)
        elif said.codes and not said.quantities:
            yield from self._worded(MODEL_NUMBER, name, room)
        elif said.month and any(quantity.unit == "年" for quantity in said.quantities) and name.what != AGE:
            yield from self._worded("made", name, room) if not name.what else [self._setting.note(said.words, name)]
        elif name.label or self._setting.quantities:
            yield from self._numbers.filings(name, room)
        # 1216 may be a unit bath's size, with or without the word.
        sizes = [key for key, field in sheet.fields.items() if field.kind == "size" and not name.what]
        for key, quantity in product(
            sizes, [q for q in self._setting.quantities[-1:] if not q.unit and not name.ordinal]
        ):
            if name.head in ("", "ユニットバス", "ゆにっと") and sheet.is_plausible("", key, quantity.value):
                yield Filing(
                    [{"field": key, "value": quantity.value}],
                    plausible=1,
                    awaited=int(self._setting.here.kind == "bath"),
                )

    def _chosen(self, name: Name) -> str | None:
        """The field whose choice was said as the value. 床 and 壁 are choices only of the drain."""
        fields = (key for key, field in self._sheet.fields.items() if field.choices)
        is_telling = len(self._setting.said.value_words) > 1 or name.head == "排水"
        return next((key for key in fields if is_telling and self._choice(key, self._setting.said.value_words)), None)

    def _choice(self, key: str, words: str) -> str | None:
        choices = self._sheet.fields[key].choices
        found = Names((word, value) for value, its in choices.items() for word in its).find(read(words))
        return next((mention.value for mention in reversed([m for m in found if m.exact] or found)), None)

    def _worded(self, key: str, name: Name, room: Room | None) -> Iterator[Filing]:
        """A model number, a date or a choice. One that is not the sheet's own is kept in words."""
        said, field = self._setting.said, self._sheet.fields[key]
        values: Sequence[Any] = said.codes if field.kind == "code" else [said.month]
        month = re.search(r"(1[0-2]|[1-9])月", said.words) if field.kind == "month" and not said.month else None
        if month and self._setting.earlier.get("field") == key and "value" in self._setting.earlier:
            values = [f"{self._setting.earlier['value'][:4]}-{int(month[1]):02}"]
        if field.choices:
            values = [self._choice(key, said.value_words) or self._choice(key, said.words)]
        values = [value for value in values if value] or [self._setting.earlier.get("value")] * (
            self._setting.earlier.get("field") == key
        )
        things = things_in(said.words) if field.choices and field.of else []  # 「コンロは都市ガス」
        is_named = name.telling if field.kind == "month" else things and parse(things[0]).home != field.room
        is_anothers = is_named and not {name.head, *things} & set(field.of)
        if values and (
            is_anothers or ((room or self._setting.here).kind in field.own_in and name.head not in field.of)
        ):
            yield self._setting.note(said.words, name)
            return
        thing = {"thing": name.subject_label} if field.kind == "code" and name.telling else {}
        calls = [{"field": key, **({"value": value} if value else {}), **thing} for value in values or [None]]
        yield Filing(calls, plausible=1 if values else 0)
