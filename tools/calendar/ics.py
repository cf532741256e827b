""".ics files, in and out."""

import datetime as dt
import hashlib
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

import icalendar
from dateutil.rrule import rrulestr

from voice_agent.api import Context, UserError, read_text

from ..diary.events import DAY, ME, PEOPLE, Diary, Event

MOST_BYTES, _MOST_COUNT = 100 * 10**6, 10_000
_DETAILS = ("LOCATION", "DESCRIPTION", "URL")
_IMPORTANT_PRIORITIES = range(1, 5)


def import_ics(context: Context, file: Path, owner: str) -> str:
    """The user's own events are merged by UID. Another person's calendar is replaced, unless only occurrences come."""
    if "/" in owner:
        raise UserError("A person's name cannot hold a slash.")
    try:
        calendars = icalendar.Calendar.from_ical(read_text(file, MOST_BYTES).strip(), multiple=True)
    except ValueError as error:
        raise UserError(f"{file} is not a whole iCalendar file: {str(error)[:200]}") from error
    components = [component for calendar in calendars for component in calendar.walk("VEVENT")]
    if not components:
        raise UserError(f"{file} holds no events.")
    key = f"person:{owner}" if owner else ME
    diary, is_cancelled = Diary(context, key), all(calendar.get("METHOD") == "CANCEL" for calendar in calendars)
    whole = {str(component.get("UID")) for component in components if "RECURRENCE-ID" not in component}
    with context.records.all_or_nothing():
        stored = [] if owner and whole else diary.everything()
        kept = {event.uid: event for event in stored if whole.isdisjoint({event.uid, event.uid.rpartition("#")[0]})}
        events = _merged(kept, components, is_cancelled, context.now.tzinfo, file)
        diary.replace_all(events)
        context.records.load(PEOPLE, [(owner, key)] if owner else [])
    changed = [event for event in events if kept.get(event.uid) != event]
    return f"Imported {len(changed):,} events, {sum(bool(e.rule) for e in changed):,} of them recurring."


def _merged(
    kept: dict[str, Event], components: list[Any], is_cancelled: bool, here: dt.tzinfo | None, file: Path
) -> list[Event]:
    """A changed or cancelled occurrence may come in a file of its own, long after its series."""
    events = dict(kept)
    for component in sorted(components, key=lambda component: "RECURRENCE-ID" in component):
        try:
            event = _event(component, here)
            if "RECURRENCE-ID" in component:
                series, instead_of = events.get(event.uid, event), _moment(component["RECURRENCE-ID"].dt, here)
                if series is not event:
                    skipped = dict.fromkeys([*series.skipped, series.stamp(instead_of)])
                    events[series.uid] = replace(series, skipped=list(skipped))
                event = replace(event, uid=f"{event.uid}#{series.stamp(instead_of)}")
            if is_cancelled or component.get("STATUS") == "CANCELLED":
                events.pop(event.uid, None)
                continue
            events[event.uid] = event
            for start in _listed(component, "RDATE", here):
                extra = replace(event.moved_to(start), uid=f"{event.uid}#{event.stamp(start)}", rule="", until=None)
                events[extra.uid] = extra
        except (ValueError, KeyError, AttributeError, TypeError, OverflowError) as error:
            name = component.get("SUMMARY") or component.get("UID")
            raise UserError(f"{file}: the event '{name}' cannot be read: {error}. Nothing was imported.") from error
    return list(events.values())


def _moment(value: dt.date, here: dt.tzinfo | None) -> dt.datetime:
    moment = value if isinstance(value, dt.datetime) else dt.datetime.combine(value, dt.time())
    return moment if moment.tzinfo else moment.replace(tzinfo=here)


def _listed(component: Any, name: str, here: dt.tzinfo | None) -> Iterator[dt.datetime]:
    lines = component.get(name, [])
    return (_moment(item.dt, here) for line in (lines if isinstance(lines, list) else [lines]) for item in line.dts)


def _event(component: Any, here: dt.tzinfo | None) -> Event:
    if broken := [
        f"{name}: {cause}" for name, cause in component.errors if name in ("DTSTART", "DTEND", "RRULE", "EXDATE")
    ]:
        raise ValueError(broken[0])
    if "DTSTART" not in component:
        raise ValueError("it has no DTSTART")
    begins = component["DTSTART"]
    all_day = not isinstance(begins.dt, dt.datetime)
    if "TZID" in begins.params and not all_day and not begins.dt.tzinfo:
        raise ValueError(f"the time zone {begins.params['TZID']} is unknown")
    start, end = _moment(begins.dt, here), _moment(component.end, here)
    title = str(component.get("SUMMARY", ""))[:200]
    event = Event(
        uid=str(component.get("UID") or hashlib.sha256(f"{title}{start}".encode()).hexdigest()[:20]),
        title=title,
        start=start,
        end=max(end, start + DAY * all_day),
        all_day=all_day,
        important=int(component.get("PRIORITY", 0)) in _IMPORTANT_PRIORITIES or "重要" in title,
        busy=component.get("TRANSP", "TRANSPARENT" if all_day else "OPAQUE") == "OPAQUE",
        details={name: str(component[name]) for name in _DETAILS if name in component},
    )
    return _recurring(event, component, here) if "RRULE" in component else event


def _recurring(event: Event, component: Any, here: dt.tzinfo | None) -> Event:
    rule = icalendar.vRecur(component["RRULE"])
    if rule["FREQ"][0] not in ("DAILY", "WEEKLY", "MONTHLY", "YEARLY") or int(rule.get("INTERVAL", [1])[0]) < 1:
        raise ValueError("it repeats more often than daily")
    if not isinstance(event.start.tzinfo, ZoneInfo):
        event = replace(
            event, start=event.start.astimezone(ZoneInfo(icalendar.timezone.tzid_from_dt(event.start) or "UTC"))
        )
    (last,), (count,) = rule.pop("UNTIL", [None]), rule.pop("COUNT", [None])
    text = rule.to_ical().decode()
    starts = list(islice(rrulestr(text, dtstart=event.start), min(count or 1, _MOST_COUNT)))
    if not starts or (count or 0) > _MOST_COUNT:
        raise ValueError(f"it never happens, or more than {_MOST_COUNT:,} times")
    if last and not isinstance(last, dt.datetime):
        last = dt.datetime.combine(last, event.start.time())
    until = starts[-1] if count else _moment(last, event.start.tzinfo) if last and last.year < 9000 else None
    return replace(event, rule=text, until=until, skipped=[event.stamp(m) for m in _listed(component, "EXDATE", here)])


def export_ics(context: Context, owner: str) -> bytes:
    calendar = icalendar.Calendar({"PRODID": "-//voice-agent//EN", "VERSION": "2.0"})
    for event in Diary(context, f"person:{owner}" if owner else ME).everything():
        calendar.add_component(_component(event, context.now))
    calendar.add_missing_timezones()
    return bytes(calendar.to_ical())


def _component(event: Event, now: dt.datetime) -> Any:
    def value(moment: dt.datetime, zone: dt.tzinfo | None = event.start.tzinfo) -> dt.date:
        return moment.date() if event.all_day else moment.astimezone(zone)

    component = icalendar.Event()
    properties = {"UID": event.uid, "DTSTAMP": now.astimezone(dt.UTC), "SUMMARY": event.title, **event.details}
    properties |= {
        "DTSTART": value(event.start),
        "DTEND": value(event.end),
        "TRANSP": "OPAQUE" if event.busy else "TRANSPARENT",
    }
    properties |= {"PRIORITY": 1} if event.important else {}
    if event.rule:
        until = {"UNTIL": value(event.until, dt.UTC)} if event.until else {}
        properties["RRULE"] = dict(icalendar.vRecur.from_ical(event.rule)) | until
        properties |= {"EXDATE": [value(dt.datetime.fromisoformat(s)) for s in event.skipped]} if event.skipped else {}
    for name, content in properties.items():
        component.add(name, content)
    return component
