"""The dates, clock times and durations of a phrase, taken together."""

import datetime as dt
import re
from dataclasses import dataclass, replace
from typing import Any

from voice_agent.japanese.calendar_words import Found, Scanner
from voice_agent.japanese.clock import DAWN, PART, find_clocks, find_durations
from voice_agent.japanese.dates import find_dates
from voice_agent.japanese.neighbours import outside_words, with_leftovers
from voice_agent.japanese.phrase import Phrase

_DATE_TO_TIME = re.compile(f"(?:[のはに、]|{PART.pattern})*")


@dataclass(frozen=True)
class Moments:
    dates: list[Found[dt.date]]
    times: list[Found[dt.time]]
    minutes: list[Found[int]]

    def describes_a_thing[T](self, found: Found[T], phrase: Phrase) -> bool:
        """True for the 明日の10時 of 明日の10時の会議, false for that of 明日の10時にして."""
        end = found.end
        others: list[Found[Any]] = [*self.dates, *self.times]
        for other in sorted(others, key=lambda item: item.start):
            if other.start >= end and phrase.sound[end : other.start] in ("", "の", "、"):
                end = other.end
        rest = phrase.sound[end:]
        part = PART.match(rest, 1) if rest.startswith("の") else None
        return bool(
            re.match("の(?!ほお|おなじじか)|からの|を|にある|にいれ[たて][^、]", rest[part.end() if part else 0 :])
        )


def find_moments(
    phrase: Phrase, now: dt.datetime, anchor: dt.date | None = None, part: str = "", *, past: bool = False
) -> Moments:
    """`anchor` is the day being talked about, and `part` its part. With `past`, a bare day is the latest one."""
    scanner = Scanner(phrase)
    dates = find_dates(scanner, now.date(), anchor, past=past)
    times, past_midnight, minutes = find_clocks(scanner, dates, part)
    dates, times = outside_words(dates, times, phrase), outside_words(times, dates, phrase)
    is_late = [time in past_midnight for time in times]
    dates, times = with_leftovers(dates, times, phrase)
    if any(is_late):
        dates = _rolled_over(dates, list(zip(times, is_late, strict=True)), phrase, now, anchor)
    for length, is_from_now in find_durations(scanner):
        minutes.append(length)
        if is_from_now and not times:
            later = now + dt.timedelta(minutes=length.value or 0)
            times.append(Found(later.time().replace(second=0, microsecond=0), length.start, length.end))
            dates = dates or [Found(later.date(), length.start, length.end)]
    return Moments(dates, times, minutes)


def _rolled_over(
    dates: list[Found[dt.date]],
    times: list[tuple[Found[dt.time], bool]],
    phrase: Phrase,
    now: dt.datetime,
    anchor: dt.date | None,
) -> list[Found[dt.date]]:
    """金曜の25時 is on Saturday. A time that stands apart from its date gets a date of its own, with its span."""

    def day_of(day: dt.date | None, time: Found[dt.time], is_late: bool) -> dt.date | None:
        # Said at half past midnight, 今夜1時 is in half an hour.
        is_this_night = day == now.date() and now.hour < DAWN and time.value is not None and now.time() < time.value
        return day + dt.timedelta(1) if day and day < dt.date.max and is_late and not is_this_night else day

    rolled = {date.start: date for date in dates}
    for time, is_late in times:
        named = next((date for date in reversed(dates) if date.start <= time.start), None)
        if named and (named.end >= time.start or _DATE_TO_TIME.fullmatch(phrase.sound, named.end, time.start)):
            rolled[named.start] = replace(named, value=day_of(named.value, time, is_late))
        elif named or not dates:
            base = named or Found(anchor or now.date(), time.start, time.end, is_partial=time.is_partial)
            day = day_of(base.value, time, is_late)
            earlier = [start for start in rolled if start < time.start]
            if rolled[max(earlier)].value != day if earlier else is_late:
                rolled[time.start] = replace(base, value=day, start=time.start, end=time.end)
    last, is_late = times[-1]
    rolled |= {d.start: replace(d, value=day_of(d.value, last, is_late)) for d in dates if d.start >= last.end}
    return [rolled[start] for start in sorted(rolled)]
