"""Visits to the showroom, in a diary of the calendar's. A slot is held until contact details are typed."""

import datetime as dt
import hashlib
import re
import time as wall_clock
import unicodedata
from dataclasses import replace
from typing import Annotated, Any

from voice_agent.api import (
    PROPOSED,
    UNDOABLE,
    Ask,
    Context,
    Date,
    Impossible,
    Pack,
    Reply,
    Time,
    spoken_date,
    spoken_time,
)

from ..diary.events import DAY, Diary, Event
from ..diary.free_time import clashes, nearest_starts
from .facts import Facts, load_facts
from .state import Hold, Stage

HOLD_SECONDS = 600
DAYS_AHEAD, DAYS_KEPT = 180, 7
_OWNER = "showroom"


class Bookings:
    def __init__(self, context: Context) -> None:
        self.facts: Facts = load_facts(context.folder).facts
        self.diary, self.now = Diary(context, _OWNER), context.now
        self.length = dt.timedelta(minutes=self.facts.visit_minutes)

    def between(self, start: dt.datetime, end: dt.datetime) -> list[Event]:
        return [
            e for e in self.diary.between(start, end) if e.details.get("held_until", float("inf")) > wall_clock.time()
        ]

    def free_near(self, wanted: dt.datetime) -> list[dt.datetime]:
        day = wanted.date()
        soonest = self.now.replace(second=0, microsecond=0) + dt.timedelta(minutes=30 - self.now.minute % 30)
        hours = max(self.diary.at(day, self.facts.opens), soonest), self.diary.at(day, self.facts.closes)
        return nearest_starts(self.between(*hours), hours, wanted, self.length) if self.facts.is_open(day) else []

    def slot(self, day: dt.date, time: str | None) -> dt.datetime:
        """Asks, with the nearest alternative, unless the slot can be had."""
        today = self.now.date()
        if day > today + DAY * DAYS_AHEAD:
            raise Ask("ご予約は、半年先までです。ご希望の日は、いつですか？", "date")
        wanted = self.diary.at(day, dt.time.fromisoformat(time) if time else self.facts.opens)
        free = self.free_near(wanted)
        if not free:
            days = (max(day, today) + DAY * ahead for ahead in range(DAYS_AHEAD))
            other = next((other for other in days if self.free_near(self.diary.at(other))), None)
            why = f"{spoken_date(day, today)}は、{'空きがありません' if self.facts.is_open(day) else 'お休みです'}。"
            if other is None:
                raise Impossible(f"{why}受付でご相談ください。")
            raise Ask(f"{why}{spoken_date(other, today)}は、いかがですか？", "date", other.isoformat())
        if time is None:
            raise Ask(f"{spoken_date(day, today)}ですね。何時がよろしいですか？", "time")
        if free[0] != wanted:
            taken = clashes(self.between(wanted, wanted + self.length), wanted, wanted + self.length)
            why = f"{spoken_time(wanted.time())}は、{'埋まっています' if taken else 'ご予約の時間外です'}。"
            raise Ask(f"{why}{spoken_time(free[0].time())}は、いかがですか？", "time", f"{free[0]:%H:%M}")
        return wanted

    def at(self, start: object) -> Event | None:
        moment = dt.datetime.fromisoformat(str(start))
        return next((e for e in self.between(moment, moment + self.length) if e.start == moment), None)

    def say(self, start: dt.datetime) -> str:
        return f"{spoken_date(start.date(), self.now.date())}、{spoken_time(start.time())}"

    def for_staff(self) -> list[dict[str, Any]]:
        """Every booking whose contact details are still kept: coming ones, and then past ones."""
        today = self.diary.at(self.now.date())
        events = self.between(today - DAY * DAYS_KEPT, today + DAY * (DAYS_AHEAD + 1))
        return [
            {
                "id": _id(e),
                "start": e.start.isoformat(),
                "when": self.say(e.start),
                "is_past": e.start < today,
                **e.details,
            }
            for e in sorted(events, key=lambda event: event.start < today)
            if "phone" in e.details
        ]


def _id(booking: Event) -> str:
    """Another visitor's booking of the same slot has another."""
    return hashlib.sha256(repr((booking.stamp(booking.start), booking.details)).encode()).hexdigest()[:16]


def forget_past(context: Context) -> None:
    diary = Diary(context, _OWNER)
    limit = diary.at(context.now.date()) - DAY * DAYS_KEPT
    for event in diary.between(limit.replace(year=2000, day=1), limit):
        diary.remove(event)
        context.records.leave_no_trace()


def declare(pack: Pack) -> None:
    @pack.tool("見学の予約をする", effects=PROPOSED)
    def book_visit(
        context: Context,
        date: Annotated[str, Date(ask="ご希望の日は、いつですか？")],
        time: Annotated[str | None, Time()] = None,
    ) -> Reply:
        bookings = Bookings(context)
        held = context.state(Hold).start
        if held and (earlier := bookings.at(held)) and "phone" not in earlier.details:
            bookings.diary.remove(earlier)  # one visitor holds one slot
        start = bookings.slot(dt.date.fromisoformat(date), time)
        details = {"held_until": wall_clock.time() + HOLD_SECONDS, "seat": context.records.seat}
        bookings.diary.add(Event("visit", "見学", start, start + bookings.length, details=details))
        return Reply(
            "お名前と電話番号を、画面に入力してください。入力で、ご予約が確定します。",
            proposal=f"{bookings.say(start)}で、見学を予約します。",
            states=[Hold(start, bookings.say(start)), Stage()],
        )

    @pack.tool("予約の連絡先を入れる", effects=UNDOABLE, reach="touch")
    def give_contact(context: Context, name: str, phone: str) -> Reply:
        bookings, held = Bookings(context), context.state(Hold).start
        event = bookings.at(held) if held else None
        if event is None or event.details.get("seat") != context.records.seat:
            return Reply("時間が過ぎたため、もう一度ご予約をお願いします。", states=[Hold()])
        digits = re.sub(r"[\s()ー−‐-]", "", unicodedata.normalize("NFKC", phone))
        if not name.strip():
            raise Impossible("お名前を入力してください。", "name")
        if not re.fullmatch(r"0\d{9,10}|\+\d{8,15}", digits):
            raise Impossible("市外局番からの電話番号を入力してください。", "phone")
        bookings.diary.add(
            replace(event, details={"name": name.strip()[:60], "phone": digits, "made": wall_clock.time()})
        )
        context.records.forget_history()
        return Reply(f"{bookings.say(event.start)}で、ご予約を承りました。", states=[Hold()])

    @pack.tool("予約を取り消す", effects=UNDOABLE, reach="touch")
    def cancel_booking(context: Context, start: str, id: str) -> str:
        bookings = Bookings(context)
        event = bookings.at(start)
        if event is None or _id(event) != id:
            raise Impossible("その予約は、もうありません。")
        bookings.diary.remove(event)
        context.records.forget_history()
        context.records.leave_no_trace()
        return "予約を取り消しました。"
