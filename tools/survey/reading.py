"""The tools that read out what is there."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal

from voice_agent.api import READ_ONLY, Context, Pack, Reply

from . import estimate
from .revise import Reviser, spoken_total
from .sheet import Sheet
from .visit import Visit

_MISSING_SAID = 4


def declare(pack: Pack, sheet: Sheet) -> None:
    @pack.tool("見積や記録、測り忘れを読み上げる", effects=READ_ONLY)
    def read_back(
        context: Context,
        what: Literal["estimate", "missing", "recorded", "last"],
        field: Annotated[str | None, sheet.field_choice] = None,
    ) -> Reply | str:
        visit = Visit(context, sheet)
        if what == "last":
            return Reply(context.last_reply or "まだ、何も言っていません。", repeats=True)
        if what == "estimate":
            revise = Reviser(visit)
            plan = revise.before
            labels = "、".join(dict.fromkeys(line.label for line in plan.lines.values()))
            return (
                f"見積は、{labels}。{spoken_total(plan)}{revise.warning(plan)}"
                if labels
                else "見積に、何も入っていません。"
            )
        if what == "missing":
            return missing(visit)
        room = (sheet.fields[field].room if field else None) or visit.room
        place = sheet.room_choice.name(room)
        values = {name: value for name, value in visit.values(room).items() if field in (None, name)}
        if not values:
            return f"{place}{f'の{sheet.field_choice.name(field)}' if field else ''}は、まだ記録がありません。"
        return f"{place}、{spoken_values(sheet, values)}。"

    @pack.tool("使い方を説明する", effects=READ_ONLY)
    def help() -> str:
        return (
            "「幅1650」で記録、「次へ」で移動、「取り消し」で戻せます。"
            "写真、メモ、測り忘れ、商品、見積のことも言えます。"
        )


def spoken_values(sheet: Sheet, values: Mapping[str, Any]) -> str:
    return "。".join(
        f"{sheet.fields[name].names[0]}、{sheet.fields[name].spoken(value)}" for name, value in values.items()
    )


def missing(visit: Visit) -> str:
    """Names the gaps of the room at hand, or of the first that has any, and only counts the others'."""
    sheet = visit.sheet
    rooms = [*sheet.route, *(["outside"] if "water_heater" in estimate.load(visit).lines else [])]
    gaps = {room: fields for room in dict.fromkeys([visit.room, *rooms]) if (fields := visit.missing(room))}
    if not gaps:
        return "測り忘れは、ありません。"
    (room, fields), *others = gaps.items()
    more = f"、ほか{len(fields) - _MISSING_SAID}項目" if len(fields) > _MISSING_SAID + 1 else ""
    named = "、".join(map(sheet.field_choice.name, fields[:_MISSING_SAID] if more else fields))
    counts = "、".join(f"{sheet.room_choice.name(other)}に{len(its)}項目" for other, its in others)
    return f"{sheet.room_choice.name(room)}は、{named}{more}が、まだです。" + (
        f"{counts}、残っています。" if others else ""
    )
