"""The tools that fill in the record, and take things out of it."""

from typing import Annotated

from voice_agent.api import (
    MILLIMETRES,
    UNDOABLE,
    Ask,
    Context,
    Impossible,
    Label,
    Pack,
    Reply,
    Structured,
    Utterance,
    ValueOf,
)

from . import checklist, finding
from .entry import Entry
from .estimating import following
from .names import parse
from .rooms import Room
from .sheet import Sheet
from .visit import LEFT_OUT, Visit

THING = Label(ask="何のことですか？")
_LARGEST = 1_000_000  # a kilometre


def declare(pack: Pack, sheet: Sheet) -> None:
    rooms, fields = sheet.room_choice, sheet.field_choice

    @pack.tool("寸法や型番、気づいたこと、メモを記録する", effects=UNDOABLE)
    def record(
        context: Context,
        field: Annotated[str, fields],
        value: Annotated[int | float | str, ValueOf("field")],
        room: Annotated[str | None, rooms] = None,
        thing: Annotated[str, THING] = "",
        unit: Annotated[str, Structured()] = "",
        arrives: Annotated[bool, Structured()] = False,
    ) -> Reply:
        visit, lead = Visit(context, sheet), ""
        visit.require_open()  # before any question about the value
        if arrives and (entered := visit.find_room(room)) != visit.room:
            visit.move_to(entered)
            lead = f"{entered.name}です。"
        place = finding.home(visit, field, visit.find_room(room) if room else None, visit.room, thing)
        entry = _entry(visit, place, field, value, thing, unit)
        label = _where(visit, place) + entry.title
        _question(visit, place, entry, label, has_unit=bool(unit))
        old = next((other for other in visit.entries(place.key) if other.place == entry.place), entry)
        fitted = following.chosen_that_fit(visit, place)
        visit.write(place, entry)
        ruled_out, follow_up = following.ruled_out(visit, fitted)
        said = f"{label}、{entry.spoken}"
        text = said if old.spoken == entry.spoken else f"{label}、{old.spoken}を{entry.spoken}に変更"
        is_code = entry.field and entry.field.kind == "code"
        return Reply(
            f"{lead}{text}。{ruled_out}",
            follow_up=follow_up,
            change=f"{place.name}への移動と、" * bool(lead) + said,
            focus={"category": None, "product": None} if is_code else {},
        )

    @pack.tool("窓やコンセントなどが無いことを記録する", effects=UNDOABLE)
    def record_absence(
        context: Context,
        thing: Annotated[str, THING],
        room: Annotated[str | None, rooms] = None,
        words: Annotated[str, Utterance()] = "",
    ) -> Reply:
        visit, name = Visit(context, sheet), parse(thing)
        place = finding.home(visit, thing, visit.find_room(room) if room else None, visit.room)
        measured = [entry for entry in finding.matching(visit, place, thing) if not entry.is_note]
        visit.write(place, _entry(visit, place, "note", words or f"{thing}なし", thing))
        checklist.settle(visit, place, name, checklist.ABSENT)
        said = f"{_where(visit, place)}{thing}、なし"
        return Reply(f"{said}。" + f"{spoken_entries(measured)}の記録は、残っています。" * bool(measured), change=said)

    @pack.tool("部屋や項目を、今回の対象外にする", effects=UNDOABLE)
    def leave_out(
        context: Context, room: Annotated[str | None, rooms] = None, thing: Annotated[str, THING] = ""
    ) -> Reply:
        visit = Visit(context, sheet)
        place = visit.find_room(room)
        checklist.settle(visit, place, parse(thing), LEFT_OUT)
        said = f"{_where(visit, place) + thing if thing else place.name}、対象外"
        return Reply(f"{said}。", change=said)

    @pack.tool("記録を、名前で指定して消す", effects=UNDOABLE)
    def erase(
        context: Context,
        field: Annotated[str, fields],
        room: Annotated[str | None, rooms] = None,
        thing: Annotated[str, THING] = "",
        item: Annotated[str, Structured()] = "",
    ) -> Reply:
        visit = Visit(context, sheet)
        place, found = finding.search(visit, field, room, thing)
        found = [entry for entry in found if item in ("", entry.value)]
        if not found:
            raise Impossible(f"{place.name}の{f'{thing}の' * bool(thing)}{fields.name(field)}は、記録がありません。")
        is_one_thing = len({entry.name.subject_key for entry in found}) == 1 and found[0].name.telling
        if len(found) > 1 and not is_one_thing:
            raise Ask(f"{spoken_entries(found)}が、あります。どれを消しますか？", "field")
        for entry in found:
            visit.remove(place, entry)
            if entry.is_note and checklist.settled(visit, place).get(entry.thing) == checklist.ABSENT:
                checklist.settle(visit, place, parse(entry.thing), None)
        said = _where(visit, place) + spoken_entries(found)
        return Reply(f"{said}を、消しました。", change=f"{said}の削除")

    @pack.tool("対象外を取りやめる", effects=UNDOABLE, reach="touch")
    def take_in(context: Context, room: Annotated[str, rooms], thing: Annotated[str, THING] = "") -> Reply:
        visit = Visit(context, sheet)
        place = visit.find_room(room)
        checklist.settle(visit, place, parse(thing), None)
        return Reply(f"{thing or place.name}を、対象に戻しました。", change=f"{thing or place.name}を対象に戻したの")


def spoken_entries(entries: list[Entry]) -> str:
    return "。".join(f"{entry.title}、{entry.spoken}" for entry in entries)


def _where(visit: Visit, room: Room) -> str:
    return "" if room == visit.room else f"{room.name}の"


def _entry(visit: Visit, room: Room, field: str, value: float | str, thing: str = "", unit: str = "") -> Entry:
    """A label that is a field's name, as from a tap or an LLM, is that field."""
    sheet, name = visit.sheet, parse(field)
    if field not in sheet.fields and type(value) is int and (key := sheet.field_named(name)):
        known = sheet.fields[key]
        field = key if known.kind == "length" and room.kind not in known.own_in and not unit.strip("m") else field
    if known_field := sheet.fields.get(field):
        return Entry(field, known_field.names[0], value, field=known_field, thing=thing)
    return Entry(name.key, name.label or field, value, unit or MILLIMETRES)


def _question(visit: Visit, room: Room, entry: Entry, label: str, *, has_unit: bool) -> None:
    """Returns for a plausible value, or an unusual one that the person has vouched for."""
    field, value = entry.field, entry.value
    if field and field.kind == "month" and str(value) > f"{visit.context.now:%Y-%m}":
        raise Ask(f"{label}は、何年何月ですか？", "value")
    if isinstance(value, str):
        return
    low, high = (entry.name.thing.sizes if entry.name.thing else {}).get(entry.name.what, (-_LARGEST, _LARGEST))

    def is_plausible(number: float) -> bool:
        return visit.sheet.is_plausible(room.kind, entry.key, number) if field else low <= number <= high

    if is_plausible(value):
        return
    if not (0 <= value <= 10 * field.range[1] if field else abs(value) <= _LARGEST):
        raise Ask((field.takes.ask if field else "{}は、いくつですか？").format(label), "value")
    if visit.context.confirmed:
        return
    is_length = field.kind == "length" if field else not has_unit
    unit = "ミリ" if is_length else field.unit if field else ""
    if likelier := next((value * scale for scale in (10, 1000, 100) if is_length and is_plausible(value * scale)), 0):
        raise Ask(f"{label}、{value}と聞こえました。{likelier}{unit}ですか？", "value", likelier)
    if field:
        raise Ask(f"{label}、{value}{unit}で、合っていますか？", "value", value)
