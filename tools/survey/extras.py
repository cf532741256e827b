"""The tools for an estimate's free lines: work that is in no price list, and a discount."""

from typing import Annotated

from voice_agent.api import PROPOSED, Context, Impossible, Label, Pack, Real, Reply, Yen, yen

from . import estimate
from .estimate import DISCOUNT, Extra
from .quoting import side_by_side
from .revise import movement, spoken_total
from .sheet import Sheet
from .visit import Visit

Name = Annotated[str, Label(ask="何の費用ですか？")]
_MOST_YEN = 10**9


def declare(pack: Pack, sheet: Sheet) -> None:
    def change(context: Context, name: str, extra: Extra | None) -> Reply:
        visit = Visit(context, sheet)
        before = estimate.load(visit)
        old, after = before.extras.get(name), before.with_extra(name, extra)
        if extra and not (0 < abs(extra.amount) < _MOST_YEN and extra.quantity > 0 and after.subtotal >= 0):
            raise Impossible(f"{name}を、その金額にはできません。")
        estimate.save(visit, after)
        if extra is None:
            said = f"{name}、{yen(abs(old.amount))}を外します。" if old else ""
        elif old:
            said = f"{name}を、{yen(abs(old.amount))}から{extra.spoken}に変更します。"
        else:
            said = f"{name}、{extra.spoken}を入れます。"
        return Reply(
            f"見積を更新しました。{spoken_total(after)}",
            proposal=said + movement(before, after),
            change=f"見積の{name}",
            card=side_by_side(("今の見積", before), ("変更後", after)),
        )

    @pack.tool("工事や費用を、金額とともに見積に足す", effects=PROPOSED)
    def add_line(
        context: Context,
        name: Name,
        price: Annotated[int, Yen(ask="{}は、いくらですか？")],
        quantity: Annotated[float, Real()] = 1,
    ) -> Reply:
        return change(context, name, Extra(price=price, quantity=quantity))

    @pack.tool("見積から値引きする", effects=PROPOSED)
    def give_discount(context: Context, amount: Annotated[int, Yen(ask="値引きは、いくらですか？")]) -> Reply:
        return change(context, DISCOUNT, Extra(price=-abs(amount)))

    @pack.tool("足した工事や値引きを、見積から外す", effects=PROPOSED, reach="touch")
    def remove_line(context: Context, name: Name) -> Reply:
        if name not in estimate.load(Visit(context, sheet)).extras:
            raise Impossible(f"{name}は、見積に入っていません。")
        return change(context, name, None)
