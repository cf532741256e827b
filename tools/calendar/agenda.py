"""The user's diary as the tools see it: working hours, finding the event that was meant, and saying it."""

import datetime as dt
from collections.abc import Sequence
from dataclasses import dataclass, replace

from pydantic import BaseModel
from rapidfuzz import fuzz

from voice_agent.api import (
    Ask,
    Choice,
    Context,
    Impossible,
    Reply,
    find_moments,
    read,
    sound_of,
    spoken_date,
    spoken_time,
)

from ..diary.events import DAY, Diary, Event
from ..diary.free_time import Span, clashes, nearest_starts

PARTS = Choice.of(
    {"morning": ["午前", "朝", "昼前"], "afternoon": ["午後", "昼から"], "evening": ["夕方", "夜", "今夜", "今晩"]}
)
_PART_HOURS = {"morning": (0, 12), "afternoon": (12, 18), "evening": (16, 24)}
_EVENING_ENDS = 22
_SEARCH_DAYS, _MOST_SEARCHED = 366, 1500
_STEP_MINUTES = 15
_LISTED = 5


class Settings(BaseModel):
    hours: tuple[dt.time, dt.time] = (dt.time(9), dt.time(18))


@dataclass(frozen=True)
class Meant:
    """The event being talked about."""

    uid: str = ""
    stamp: str = ""

    @classmethod
    def of(cls, event: Event) -> Meant:
        return cls(event.uid, event.stamp(event.start))


class Agenda:
    def __init__(self, context: Context) -> None:
        self.context, self.diary, self.today = context, Diary(context), context.now.date()

    def part_of(self, day: dt.date, part: str | None) -> Span:
        first, last = _PART_HOURS.get(part or "", (0, 24))
        return self.diary.at(day) + dt.timedelta(hours=first), self.diary.at(day) + dt.timedelta(hours=last)

    def open_hours(self, day: dt.date, part: str | None = None) -> Span:
        """Working hours that are still to come."""
        start, end = (self.diary.at(day, time) for time in self.context.settings_as(Settings).hours)
        end = self.diary.at(day, dt.time(_EVENING_ENDS)) if part == "evening" else end
        now = self.context.now.replace(second=0, microsecond=0)
        first, last = self.part_of(day, part)
        return max(start, first, now + dt.timedelta(minutes=-now.minute % _STEP_MINUTES)), min(end, last)

    def free_starts(self, event: Event, others: Sequence[Event]) -> list[dt.datetime]:
        opens, closes = self.open_hours(event.start.date())
        hours = (
            min(opens, max(event.start, self.context.now)),
            max(closes, event.end + dt.timedelta(hours=2) * (event.end > closes)),
        )
        return nearest_starts(others, hours, event.start, event.end - event.start)

    def require_free(self, event: Event, moving: Event | None = None) -> None:
        """On a clash, offers the nearest free times. The same time, said again, goes ahead."""
        others = [other for other in self.diary.on(event.start.date()) if other != moving]
        clash = clashes(others, event.start, event.end)
        if clash and event.busy and not self.context.confirmed:
            starts = [start.time() for start in self.free_starts(event, others)[:2]]
            taken = f"{spoken_time(event.start.time())}は、{self.title(clash[0])}と重なります。"
            if not starts:
                raise Impossible(f"{taken}その日は、ほかに空きがありません。")
            other = f"{spoken_time(starts[1])}も空いていますが、" if starts[1:] else ""
            raise Ask(f"{taken}{other}{spoken_time(starts[0])}にしますか？", "time", f"{starts[0]:%H:%M}")

    def find(self, words: str, day: dt.date | None, time: dt.time | None, part: str | None = None) -> list[Event]:
        """The events that fit the description, soonest first; never none."""
        if day:
            events = self.diary.between(*self.part_of(day, part))
        else:
            events = self.diary.between(self.context.now, self.context.now + DAY * _SEARCH_DAYS, _MOST_SEARCHED)
        events = [event for event in events if time is None or event.start.time() == time]
        if named := titled(events, words):
            return named
        meant = self.context.state(Meant)
        if (day or time) and events:
            return events if day else [event for event in events if event.start.date() == events[0].start.date()]
        if referred := [event for event in events if Meant.of(event) == meant]:
            return referred
        raise Impossible("その予定は、見つかりません。")

    def find_one(
        self, words: str, day: dt.date | None = None, time: dt.time | None = None, *, moving: bool = False
    ) -> Event:
        """When `moving`, a date or time in the words counts only if it describes the event."""
        phrase = read(words)
        moments = find_moments(phrase, self.context.now, self.focused_day)
        dates = [f.value for f in moments.dates if not moving or moments.describes_a_thing(f, phrase)]
        times = [f.value for f in moments.times if not moving or moments.describes_a_thing(f, phrase)]
        if moving and not times and len(moments.times) > 1:  # 3時から4時に
            times = [moments.times[0].value]
        day = day or next(iter(dates), None)
        events = self.find(words, day, time or next(iter(times), None))
        if len(events) > 1 and (day or len({event.uid for event in events}) > 1):
            choices = "、".join(self.say(event, dated=not day) for event in events[:3])
            raise Ask(f"{choices}の、どれですか？", "event")
        return events[0]

    @property
    def focused_day(self) -> dt.date | None:
        return dt.date.fromisoformat(day) if (day := self.context.focus.get("date")) else None

    def say(self, event: Event, *, dated: bool = True) -> str:
        day = f"{spoken_date(event.start.date(), self.today)}、" if dated else ""
        return f"{day}{'終日' if event.all_day else spoken_time(event.start.time())}、{self.title(event)}"

    def title(self, event: Event) -> str:
        """An imported one was written by someone else."""
        self.context.quotes.extend([event.title] * event.is_imported)
        return event.title or "予定"

    def say_all(self, events: Sequence[Event], *, dated: bool) -> str:
        more = f"ほかに{len(events) - _LISTED}件あります。" if len(events) > _LISTED else ""
        return "".join(f"{self.say(event, dated=dated)}。" for event in events[:_LISTED]) + more


def titled(events: Sequence[Event], words: str) -> list[Event]:
    """The events whose title the words name best: whole, or by a part such as 会議 for 営業会議."""
    sound = sound_of(words)

    def named(title: str) -> float:
        own = sound_of(title)
        if title == "予定" or len(own) < 2 or not sound:
            return 0
        if own in sound or (len(own) > 4 and fuzz.partial_ratio(own, sound) > 85 and len(sound) >= len(own) - 1):
            return 100 + len(own)
        pieces = (title[a:b] for a in range(len(title)) for b in (len(title), a + 2, a + 3) if b - a >= 2)
        return max(
            (len(piece) for piece in pieces if piece in words and not "ぁ" <= piece[0] <= "ん" and piece != "予定"),
            default=0,
        )

    scores = {title: named(title[:60]) for title in {event.title for event in events}}
    best = max(scores.values(), default=0)
    return [event for event in events if best and scores[event.title] == best]


def about(event: Event, reply: Reply) -> Reply:
    """From now on, "that" and "that day" are this event's."""
    return replace(reply, focus={"date": event.start.date().isoformat(), **reply.focus}, states=[Meant.of(event)])
