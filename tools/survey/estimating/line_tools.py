"""The tools for an estimate's lines."""

from typing import Annotated, Literal

from voice_agent.api import PROPOSED, Context, Impossible, Label, Pack, Real, Reply, Structured, Yen

from ..sheet import Sheet
from ..visit import Visit
from .lines import LineEditor
from .plan import DISCOUNT

Name = Annotated[str, Label(ask="何の費用ですか？")]
Sum = Annotated[int | None, Yen()]
Number = Annotated[float | None, Real()]
Unit = Annotated[str, Structured()]
_DIRECTIONS = {"to": 0, "more": 1, "less": -1}
ROUNDING_UNITS = (10, 100, 1000, 10_000, 100_000)


def declare(pack: Pack, sheet: Sheet) -> None:
    def editor(context: Context) -> LineEditor:
        return LineEditor(Visit(context, sheet))

    @pack.tool("工事やオプション、部材を見積に足す", effects=PROPOSED)
    def add_line(
        context: Context, name: Name, price: Sum = None, quantity: Number = None, unit: Unit = "", in_all: bool = False
    ) -> Reply:
        return editor(context).add(name, price, quantity, unit, is_lump=in_all and bool(quantity))

    @pack.tool("見積の行の金額や数量を変える", effects=PROPOSED)
    def change_line(
        context: Context,
        name: Name,
        price: Sum = None,
        quantity: Number = None,
        unit: Unit = "",
        how: Literal["to", "more", "less"] = "to",
    ) -> Reply:
        return editor(context).change(name, price, quantity, unit, _DIRECTIONS[how])

    @pack.tool("工事や部材、値引きを見積から外す", effects=PROPOSED)
    def remove_line(context: Context, name: Name) -> Reply:
        return editor(context).remove(name)

    @pack.tool("見積から値引きする", effects=PROPOSED)
    def give_discount(
        context: Context,
        amount: Sum = None,
        percent: Number = None,
        name: Name = DISCOUNT,
        how: Literal["to", "more"] = "to",
    ) -> Reply:
        return editor(context).discount(name, amount, percent, _DIRECTIONS[how])

    @pack.tool("合計の端数を切り捨てる", effects=PROPOSED)
    def round_total(context: Context, unit: Annotated[int, Yen()] = 1000, total: Sum = None) -> Reply:
        if total is None and unit not in ROUNDING_UNITS:
            raise Impossible("切り捨ては、百円、千円、一万円などの単位で、できます。", "unit")
        return editor(context).settle_at(total) if total else editor(context).round_down(unit)
