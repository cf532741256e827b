"""The tools that read out what is there."""

from typing import Annotated, Literal

from voice_agent.api import READ_ONLY, Context, Pack, Reply, Signal

from . import checklist, finding
from .estimating import keeping
from .estimating.showing import warning
from .measuring import THING, spoken_entries
from .sheet import Sheet
from .visit import Visit

_MISSING_SAID = 4


def declare(pack: Pack, sheet: Sheet) -> None:
    @pack.tool("見積や記録、測り忘れを読み上げる", effects=READ_ONLY)
    def read_back(
        context: Context,
        what: Literal["estimate", "missing", "recorded", "last"],
        field: Annotated[str | None, sheet.field_choice] = None,
        room: Annotated[str | None, sheet.room_choice] = None,
        thing: Annotated[str, THING] = "",
    ) -> Reply | str:
        visit = Visit(context, sheet)
        if what == "last":
            return Reply(context.last_reply or "まだ、何も言っていません。", signals=Signal.REPEATS)
        if what == "estimate":
            plan = keeping.load(visit)
            sold = (line.label if line.is_fixture else line.product.name for line in plan.lines.values())
            labels = "、".join([*sold, *plan.work, *plan.reductions])
            return (
                f"見積は、{labels}。{plan.spoken_total}{warning(visit, plan)}"
                if labels
                else f"見積に、何も入っていません。{warning(visit, plan)}"
            )
        if what == "missing":
            return missing(visit, room)
        place = visit.find_room(room)
        place, found = finding.search(visit, field, room, thing) if field else (place, visit.entries(place.key))
        if found:
            return f"{place.name}、{spoken_entries(found)}。"
        named = "の".join(filter(None, (place.name, thing, field and sheet.field_choice.name(field))))
        reason = next((item.settled for item in checklist.items(visit, place) if item.key == field), "")
        return f"{named}は、{f'{reason}です' if reason else 'まだ記録がありません'}。"

    @pack.tool("使い方を説明する", effects=READ_ONLY)
    def help() -> str:
        return (
            "「幅1650」や「浴槽の深さ550」で記録、「次、トイレ」で移動、「取り消し」で戻せます。"
            "気づいたこと、写真、測り忘れ、商品、見積のことも言えます。"
        )


def missing(visit: Visit, first: str | None = None) -> str:
    """Names the gaps of the room at hand, or of the first that has any, and only counts the others'."""
    rooms = dict.fromkeys([visit.find_room(first), *checklist.touched(visit)])
    gaps = {room: items for room in rooms if (items := checklist.missing(visit, room))}
    if not gaps:
        return "測り忘れは、ありません。"
    (room, items), *others = gaps.items()
    more = f"、ほか{len(items) - _MISSING_SAID}項目" if len(items) > _MISSING_SAID + 1 else ""
    named = "、".join(item.label for item in (items[:_MISSING_SAID] if more else items))
    counts = "、".join(f"{other.name}に{len(its)}項目" for other, its in others)
    return f"{room.name}は、{named}{more}が、まだです。" + (f"{counts}、残っています。" if others else "")
