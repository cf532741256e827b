"""The calendar pack."""

import datetime as dt
import uuid
from dataclasses import replace
from pathlib import Path
from typing import Annotated

from voice_agent.api import (
    BUNDLED_ADAPTER,
    PROPOSED,
    READ_ONLY,
    UNDOABLE,
    Ask,
    Choice,
    Context,
    Date,
    Days,
    Export,
    Impossible,
    Minutes,
    Named,
    Pack,
    Reply,
    Screen,
    Signal,
    Structured,
    Time,
    Utterance,
    spoken_date,
    spoken_minutes,
    spoken_time,
)

from ..diary.events import DAY, PEOPLE, Diary, Event
from ..diary.free_time import gaps
from .agenda import PARTS, Agenda, Meant, about, titled
from .planning import Plan

Part = Annotated[str | None, PARTS]
Length = Annotated[int | None, Minutes()]
Period = Annotated[int, Days()]
Direction = Annotated[
    str, Choice.of({"later": ["遅らせ", "後ろ"], "earlier": ["早め", "早く", "前倒し", "繰り上げ", "前に", "前へ"]})
]
_USUAL_MINUTES, _SHORTEST_GAP = 60, 30
_MOST_DAYS, _MOST_MINUTES = 62, 24 * 60
_GAPS_SAID = 4


def _screen(context: Context) -> Screen:
    people = context.records.items(PEOPLE)
    return Screen(f"予定がわかる人: {'、'.join(people) or 'なし'}。", {"person": {name: [name] for name in people}})


def _import(context: Context, file: Path, owner: str) -> str:
    from .ics import import_ics

    return import_ics(context, file, owner)


def _export(context: Context, owner: str) -> bytes:
    from .ics import export_ics

    return export_ics(context, owner)


pack = Pack(
    "calendar",
    vocabulary="明日の15時、予定、会議、打ち合わせ、空き時間。",
    example_folder=Path(__file__).with_name("examples"),
    refusal="すみません、できるのは、予定のことだけです。",
    screen=_screen,
    speech_adapter=BUNDLED_ADAPTER,
    exports={"ics": Export("calendar.ics", _export)},
    importer=_import,
)


@pack.tool("予定を読み上げる", effects=READ_ONLY)
def query_calendar(
    context: Context,
    date: Annotated[str | None, Date()] = None,
    days: Period = 1,
    part: Part = None,
    query: Annotated[str, Utterance()] = "",
) -> Reply:
    agenda, days = Agenda(context), _period(days)
    if date is None:
        coming = agenda.diary.between(context.now, context.now + DAY * 366, 500)
        events = titled(coming, query)[:3] or [
            e for e in coming if e.start.date() <= max(agenda.today, coming[0].start.date())
        ]
        text = agenda.say_all(events, dated=True) or "これからの予定は、ありません。"
    else:
        day = dt.date.fromisoformat(date)
        events = agenda.diary.between(agenda.part_of(day, part)[0], agenda.part_of(day + DAY * (days - 1), part)[1])
        when = spoken_date(day, agenda.today) + (
            f"から{days}日間" if days > 1 else f"の{PARTS.name(part)}" if part else ""
        )
        text = f"{when}は、" + (
            f"{len(events)}件です。{agenda.say_all(events, dated=days > 1)}" if events else "予定がありません。"
        )
    data = "\n".join(f"{e.start:%F %R}-{e.end:%R} {e.title}{' (important)' * e.important}" for e in events[:50])
    signals = Signal.UNTRUSTED if any(event.is_imported for event in events) else Signal.NONE
    reply = Reply(text, focus={"date": date} if date else {}, states=[Meant()], data=data, signals=signals)
    return about(events[0], reply) if len(events) == 1 else reply


@pack.tool("空いている時間を探す", effects=READ_ONLY)
def find_free_time(
    context: Context,
    date: Annotated[str | None, Date(carries_over=True)] = None,
    minutes: Length = None,
    days: Period = 1,
    part: Part = None,
    person: Annotated[str | None, Named()] = None,
) -> Reply:
    agenda, days = Agenda(context), _period(days)
    first, least = dt.date.fromisoformat(date) if date else agenda.today, _length(minutes, _SHORTEST_GAP)
    diaries = [agenda.diary, *([Diary(context, context.records.get(PEOPLE, person))] if person else [])]
    said = []
    for day in (first + DAY * offset for offset in range(days)):
        free = gaps([event for diary in diaries for event in diary.on(day)], *agenda.open_hours(day, part), least)
        if spans := [f"{spoken_time(start.time())}から{spoken_time(end.time())}" for start, end in free]:
            said.append(f"{spoken_date(day, agenda.today)}は、{'、'.join(spans[:_GAPS_SAID])}")
        if len(said) == 2:
            break
    # Says whose diary was read, so that a colleague who is not known is not taken for free.
    whose = f"{person}さんと二人とも" if person else "ご自身の予定は"
    when = spoken_date(first, agenda.today) + "から" * (days > 1)
    none = f"{when}、{spoken_minutes(least.seconds // 60)}の空きは、ありません。"
    return Reply(f"{'。'.join(said)}、{whose}空いています。" if said else none, focus={"date": first.isoformat()})


@pack.tool("予定を入れる", effects=UNDOABLE)
def create_event(
    context: Context,
    date: Annotated[str | None, Date(carries_over=True)] = None,
    part: Part = None,
    time: Annotated[str | None, Time(part="part")] = None,
    title: str = "予定",
    minutes: Length = None,
    mark: Annotated[
        str | None, Choice.of({"important": ["重要", "大事な"], "all_day": ["終日", "一日中", "丸一日"]})
    ] = None,
) -> Reply:
    agenda, all_day = Agenda(context), mark == "all_day" and time is None
    if date is None and (time is None or time <= f"{context.now:%H:%M}"):
        raise Ask(f"{title}は、いつですか？", "date")
    if time is None and not all_day:
        raise Ask("何時からですか？", "time")
    start = agenda.diary.at(
        dt.date.fromisoformat(date) if date else agenda.today, dt.time.fromisoformat(time or "00:00")
    )
    length = DAY if all_day else _length(minutes, _USUAL_MINUTES)
    important = mark == "important" or "重要" in title
    event = Event(
        f"{uuid.uuid4().hex}@voice-agent", title[:200], start, start + length, all_day, important, not all_day
    )
    agenda.require_free(event)
    agenda.diary.add(event)
    said = agenda.say(event) + (f"、{spoken_minutes(minutes)}" if minutes else "")
    return about(event, Reply(f"{said}、入れました。", change=f"{title}の登録"))


@pack.tool("予定の日時を変える", effects=UNDOABLE)
def update_event(
    context: Context,
    event: Annotated[str, Utterance(ask="どの予定ですか？")],
    date: Annotated[str | None, Date(which="target")] = None,
    time: Annotated[str | None, Time(which="target")] = None,
    shift_minutes: Length = None,
    direction: Direction = "later",
) -> Reply:
    agenda = Agenda(context)
    old = agenda.find_one(event, moving=True)
    if not (date or time or shift_minutes):
        raise Ask(f"{agenda.title(old)}を、いつに変えますか？", "time")
    day = dt.date.fromisoformat(date) if date else old.start.date()
    start = agenda.diary.at(day, dt.time.fromisoformat(time) if time else old.start.time())
    new = old.moved_to(start if time else start + _shift(shift_minutes, direction))
    if old.all_day and time:
        new = replace(new, end=start + _length(None, _USUAL_MINUTES), all_day=False, busy=True)
    agenda.require_free(new, moving=old)
    agenda.diary.move(old, new)
    return about(new, Reply(f"{agenda.say(new)}に、変えました。", change=f"{old.title}の変更"))


@pack.tool("予定を削除する", effects=PROPOSED)
def delete_event(
    context: Context,
    event: str = "",
    date: Annotated[str | None, Date()] = None,
    time: Annotated[str | None, Time()] = None,
    scope: Annotated[str | None, Choice.of({"all": ["全部", "すべて", "全て"]})] = None,
) -> Reply:
    agenda = Agenda(context)
    day, clock = dt.date.fromisoformat(date) if date else None, dt.time.fromisoformat(time) if time else None
    if not (day or clock or event or context.state(Meant).uid):
        raise Ask("どの予定ですか？", "event")
    events = agenda.find(event, day, clock) if scope and day else [agenda.find_one(event, day, clock)]
    for doomed in events:
        agenda.diary.remove(doomed)
    listed = "、".join(agenda.say(doomed, dated=doomed is events[0]) for doomed in events)
    return Reply("削除しました。", proposal=f"{listed}を、削除します。", change="予定の削除")


@pack.tool("複数の予定をまとめて動かす計画を立てる。重要な予定は動かさない", effects=PROPOSED)
def create_plan(
    context: Context,
    goal: Annotated[str, Utterance()],
    date: Annotated[str, Date(which="first", carries_over=True, ask="いつの予定を動かしますか？")],
    part: Part = None,
    shift_minutes: Length = None,
    direction: Direction = "later",
    to_date: Annotated[str | None, Date(which="target")] = None,
    keep_titles: Annotated[str, Structured()] = "",
    on_clash: Annotated[str, Choice.of({"nearest": ["近い"], "stop": ["中止"]})] = "nearest",
) -> Reply:
    agenda, day = Agenda(context), dt.date.fromisoformat(date)
    shift = _shift(shift_minutes, direction) + (dt.date.fromisoformat(to_date or date) - day)
    if not shift:
        raise Ask("どれくらい、ずらしますか？", "shift_minutes")
    start, end = agenda.part_of(day, part)
    events = [event for event in agenda.diary.between(start, end) if event.start >= max(start, context.now)]
    moves = Plan(goal, shift, keep_titles, on_clash == "nearest").carry_out(agenda, events)
    return Reply("予定を動かしました。", proposal=moves, change="予定の一括移動", focus={"date": to_date or date})


def _length(minutes: int | None, usual: int) -> dt.timedelta:
    if minutes is not None and not 0 < minutes < _MOST_MINUTES:
        raise Impossible("長さは、24時間より短くしてください。")
    return dt.timedelta(minutes=minutes or usual)


def _shift(minutes: int | None, direction: str) -> dt.timedelta:
    earlier = direction == "earlier" or (minutes or 0) < 0
    return _length(abs(minutes or 0) or None, 0) * (-1 if earlier else 1)


def _period(days: int) -> int:
    if not 1 <= days <= _MOST_DAYS:
        raise Impossible(f"一度に見られるのは、{_MOST_DAYS}日までです。")
    return days
