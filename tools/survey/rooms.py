"""A visit's rooms: the sheet's, a second of any of them, and any other by name."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from voice_agent.api import find_numbers, read

from .names import ANOTHER, parse
from .sheet import Sheet

_FLOOR = re.compile("(?:階|かい|がい|F)の?")
_FIRST_FLOOR, _UPSTAIRS = re.compile("^(?:下|した|いっかい|母屋)"), re.compile("^(?:上|うえ|にかい)")
_AGAIN = re.compile("^(?:もう[1一][回度]|[1一][回度](?!の))(?=.)")  # sounds like the first floor
_WHICH = re.compile("(?:[1-9一二三]階|いっかい|にかい)の?|(?:もう[一1]つ|[2二](?:つ|台)目)の")


class Room(NamedTuple):
    key: str
    name: str
    kind: str  # the room of the sheet whose checklist it has; none for any other


class Rooms:
    def __init__(self, sheet: Sheet, added: Mapping[str, Room]) -> None:
        self._sheet = sheet
        self.all = {key: Room(key, room.names[0], key) for key, room in sheet.rooms.items()} | dict(added)

    def find(self, words: str, here: str = "") -> Room:
        """By its key or any name. It may be a room that the visit does not have yet. トイレ is the one you are in."""
        if words in self.all and (words.isascii() or not self.all[words].kind):
            return self.all[words]
        phrase = read(_AGAIN.sub("", words))
        found = self._sheet.room_words.find(phrase, any_homophone=len(phrase.sound) > 3)
        # The 裏 of 天井裏 is no room.
        found = [m for m in found if m.end - m.start > 2 or phrase.written(0, m.start)[-1:] in "のお"]
        rest = phrase.written(found[-1].end, len(phrase.sound)) if found else ""
        if not found or not re.fullmatch(
            "の?(?:全体|ぜんたい|まわり|回り|周り|ほう|方|中|なか|側|[0-9二三四].*|もう.*)?", rest
        ):
            name = (parse(words).label or phrase.text).replace("/", "／")
            return self.all.get(name, Room(name, name, ""))
        first = self.all[found[-1].value]
        which = phrase.written(0, found[-1].start).removesuffix("の").removesuffix("お")
        if self._sheet.rooms[first.key].only_one:
            return first
        return self._one_of(first, which, parse(words).ordinal, here)

    def of_kind(self, kind: str, words: str, here: str) -> Room | None:
        """The one that the words tell from the others of its kind, by its floor or its number."""
        which = _WHICH.search(read(words).text)
        if not which or self._sheet.rooms[kind].only_one:
            return next(
                (room for room in self.all.values() if room.kind == kind != room.key and room.name in words), None
            )
        return self.find(which[0].removesuffix("の") + "の" + self.all[kind].name, here)

    @staticmethod
    def without_floor(words: str) -> str:
        return _WHICH.sub("", read(words).text)

    def _one_of(self, first: Room, which: str, ordinal: int, here: str) -> Room:
        others = [room for room in self.all.values() if room.kind == first.key and room != first]
        numbers = find_numbers(read(which)) if _FLOOR.search(which) else []
        floor = 1 if _FIRST_FLOOR.match(which) else 2 if _UPSTAIRS.match(which) else numbers and int(numbers[0].value)
        if ordinal == ANOTHER:
            ordinal = 1 if here in (room.key for room in others) else 2
        if number := floor or ordinal:
            key, name = f"{first.key}{number}", f"{floor}階の{first.name}" if floor else f"{first.name}{number}"
            return first if number == 1 else self.all.get(key, Room(key, name, first.key))
        if not (parse(which).telling or parse(which).what) or which in ("次", "隣", "つぎ", "となり", "さっき"):
            return self.all[here] if here in self.all and self.all[here].kind == first.key else first
        described = next((room for room in others if f"({which})" in room.name), None)
        number = next(n for n in range(2, len(others) + 3) if f"{first.key}{n}" not in self.all)
        return described or Room(f"{first.key}{number}", f"{first.name}{number}({which})", first.key)
