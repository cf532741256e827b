"""Free time."""

import datetime as dt
from collections.abc import Iterable, Iterator

from .events import Event

Span = tuple[dt.datetime, dt.datetime]


def clashes(events: Iterable[Event], start: dt.datetime, end: dt.datetime) -> list[Event]:
    return [event for event in events if event.busy and event.start < end and start < event.end]


def gaps(events: Iterable[Event], start: dt.datetime, end: dt.datetime, least: dt.timedelta) -> Iterator[Span]:
    for event in sorted(clashes(events, start, end), key=lambda event: event.start):
        if event.start - start >= least:
            yield start, event.start
        start = max(start, event.end)
    if end - start >= least:
        yield start, end


def nearest_starts(
    events: Iterable[Event], hours: Span, wanted: dt.datetime, length: dt.timedelta
) -> list[dt.datetime]:
    """The best start in each gap, nearest first; of two equally near, the later."""
    starts = [min(max(wanted, start), end - length) for start, end in gaps(events, *hours, length)]
    return sorted(starts, key=lambda start: (abs(start - wanted), start < wanted))
