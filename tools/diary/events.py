"""One person's events. Single ones are keyed by their start, so a day is one range of keys; series are expanded."""

import datetime as dt
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice, takewhile
from typing import Any
from zoneinfo import ZoneInfo

from dateutil.relativedelta import relativedelta
from dateutil.rrule import rrulestr

from voice_agent.api import Context

EVENTS, SERIES, PEOPLE = "calendar.events", "calendar.series", "calendar.people"
ME = "me"
DAY = dt.timedelta(1)
_MOST_OCCURRENCES = 1000
_PERIODS = {"DAILY": relativedelta(days=1), "WEEKLY": relativedelta(weeks=1)}


@dataclass(frozen=True)
class Event:
    uid: str
    title: str
    start: dt.datetime  # an all-day event's is midnight, wherever the user is
    end: dt.datetime
    all_day: bool = False
    important: bool = False
    busy: bool = True
    details: dict[str, Any] = field(default_factory=dict)
    rule: str = ""  # an RRULE, with its end in `until`
    until: dt.datetime | None = None  # the last start
    skipped: Sequence[str] = ()  # the stamps of starts that do not happen
    series: Event | None = field(default=None, compare=False)  # set on an occurrence

    @property
    def is_single(self) -> bool:
        return not self.rule and self.end - self.start <= DAY

    @property
    def is_imported(self) -> bool:
        return not self.uid.partition("#")[0].endswith("@voice-agent")

    def stamp(self, moment: dt.datetime) -> str:
        return f"{moment:%Y-%m-%d}" if self.all_day else f"{moment.astimezone(dt.UTC):%Y-%m-%dT%H:%M:%SZ}"

    def moved_to(self, start: dt.datetime) -> Event:
        return replace(self, start=start, end=start + (self.end - self.start))

    def overlaps(self, start: dt.datetime, end: dt.datetime) -> bool:
        return self.start < end and (start < self.end or start == self.start)

    def stored(self) -> dict[str, Any]:
        times = {
            "start": self.stamp(self.start),
            "end": self.stamp(self.end),
            "until": self.until and self.stamp(self.until),
        }
        zone = {"zone": str(self.start.tzinfo)} if self.rule and not self.all_day else {}
        optional = {name: value for name, value in (vars(self) | times).items() if value and name != "series"}
        return optional | zone | {"title": self.title, "busy": self.busy}

    @classmethod
    def restored(cls, stored: dict[str, Any], here: dt.tzinfo | None) -> Event:
        zone = ZoneInfo(stored["zone"]) if "zone" in stored else here

        def moment(stamp: str) -> dt.datetime:
            parsed = dt.datetime.fromisoformat(stamp)
            return parsed.astimezone(zone) if parsed.tzinfo else parsed.replace(tzinfo=zone)

        fields: dict[str, Any] = {
            name: moment(v) if name in ("start", "end", "until") else v for name, v in stored.items() if name != "zone"
        }
        return cls(**fields)

    def occurrences(self, start: dt.datetime, end: dt.datetime) -> Iterator[Event]:
        earliest, first = start - (self.end - self.start), self.start
        if not self.rule:
            yield self
            return
        # Skipping whole periods keeps an old daily series as cheap as a new one.
        parts = dict(re.findall(r"(\w+)=([^;]+)", self.rule))
        if period := _PERIODS.get(parts["FREQ"]):
            days = period.days * int(parts.get("INTERVAL", 1))
            first += DAY * days * max(0, (earliest - first).days // days - 1)
        starts = rrulestr(self.rule, dtstart=first).xafter(earliest, inc=True)
        for moment in islice(takewhile(lambda m: m < end and m <= (self.until or m), starts), _MOST_OCCURRENCES):
            if self.stamp(moment) not in self.skipped:
                local = self.moved_to(moment.astimezone(start.tzinfo))
                yield replace(local, rule="", until=None, skipped=(), series=self)


class Diary:
    def __init__(self, context: Context, owner: str = ME) -> None:
        self._records, self._zone, self._prefix = context.records, context.now.tzinfo, f"{owner}/"

    def at(self, day: dt.date, time: dt.time = dt.time()) -> dt.datetime:
        return dt.datetime.combine(day, time, self._zone)

    def _place(self, event: Event) -> tuple[str, str]:
        """A series is keyed by its end, so those that are over are never read."""
        if event.is_single:
            return EVENTS, f"{self._prefix}{event.stamp(event.start)}/{event.uid}"
        last = event.until + (event.end - event.start) if event.until else None if event.rule else event.end
        return SERIES, f"{self._prefix}{event.stamp(last) if last else '9999'}/{event.uid}"

    def between(self, start: dt.datetime, end: dt.datetime, most: int = -1) -> list[Event]:
        """In order."""
        first, beyond = (
            f"{self._prefix}{moment.astimezone(dt.UTC):%Y-%m-%d}" for moment in (start - DAY, end + 2 * DAY)
        )
        events = [Event.restored(e, self._zone) for e in self._records.between(EVENTS, first, beyond, most).values()]
        for stored in self._records.between(SERIES, first, f"{self._prefix}:").values():
            if self._prefix + stored["start"] < beyond:
                events += Event.restored(stored, self._zone).occurrences(start, end)
        return sorted((e for e in events if e.overlaps(start, end)), key=lambda event: (event.start, event.uid))

    def on(self, day: dt.date) -> list[Event]:
        return self.between(self.at(day), self.at(day + DAY))

    def add(self, event: Event) -> None:
        self._records.put(*self._place(event), event.stored())

    def remove(self, event: Event) -> None:
        """Of a series, only this occurrence."""
        if event.series:
            self.add(replace(event.series, skipped=[*event.series.skipped, event.stamp(event.start)]))
        else:
            self._records.put(*self._place(event), None)

    def move(self, event: Event, moved: Event) -> None:
        self.remove(event)
        self.add(replace(moved, uid=f"{event.uid}#{event.stamp(event.start)}", series=None) if event.series else moved)

    def everything(self) -> list[Event]:
        stored = (e for collection in (EVENTS, SERIES) for e in self._records.items(collection, self._prefix).values())
        return [Event.restored(event, self._zone) for event in stored]

    def replace_all(self, events: Sequence[Event]) -> None:
        placed = [(*self._place(event), event) for event in events]
        for collection in (EVENTS, SERIES):
            items = ((key, event.stored()) for its, key, event in placed if its == collection)
            self._records.load(collection, items, replacing=self._prefix)
