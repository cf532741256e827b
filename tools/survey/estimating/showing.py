"""An estimate as it is shown and said. Wherever there is a price, a misfit stands beside it."""

from dataclasses import dataclass
from typing import Any

from voice_agent.api import Reply, yen

from ..visit import Visit
from . import keeping
from .places import Place
from .plan import DISCOUNT, HOME, Estimate, Line

OTHER_WORK, NO_LABOUR = "その他工事", "取付費は、含みません。"
_NOTHING_FITS = "寸法に合う商品が価格表になく、金額に含みません。"


@dataclass(frozen=True)
class Comparison:
    card: dict[str, Any] | None = None  # the plans that are on the screen


def misfits(visit: Visit, plan: Estimate) -> dict[str, str]:
    fixtures = (line for line in plan.lines.values() if line.is_fixture)
    return {line.key: why for line in fixtures if (why := Place.of(visit, line).space.caution(line.product))}


def warning(visit: Visit, plan: Estimate) -> str:
    told = [f"{plan.lines[key].label}は、{why}" for key, why in misfits(visit, plan).items()]
    return "".join([*told, *(f"{label}は、{_NOTHING_FITS}" for label in plan.unfilled.values())])


def _section(visit: Visit, line: Line) -> str:
    home = HOME.get(line.product.goes_with or line.product.category)
    return line.room_name or (visit.rooms.all[home].name if home else OTHER_WORK)


def for_the_homeowner(visit: Visit, plan: Estimate) -> dict[str, Any]:
    """`subtotal` is the sum of `lines`, discounts among them."""
    cautions, reductions = misfits(visit, plan), plan.reductions
    lines: list[dict[str, Any]] = [
        {
            "key": key,
            "kind": "fixture" if line.is_fixture else "part",
            "label": line.label,
            "section": _section(visit, line),
        }
        | {name: getattr(line.product, name) for name in ("name", "model", "category", "list_price", "fitting")}
        | {name: getattr(line, name) * line.quantity for name in ("goods", "labour", "disposal")}
        | {"quantity": line.quantity, "unit": "台" if line.is_fixture else "個", "amount": line.amount}
        | {"misfit": cautions.get(key), "remark": "取付費別" * line.lacks_labour}
        for key, line in plan.lines.items()
    ]
    lines += [
        {"key": f"+{name}", "kind": "work", "label": "工事", "section": item.section or OTHER_WORK, "name": name}
        | {
            "quantity": item.quantity,
            "unit": item.unit,
            "price": None if item.is_lump else item.price,
            "amount": item.amount,
        }
        for name, item in plan.work.items()
    ]
    lines += [
        {"key": f"-{name}", "kind": "discount", "label": DISCOUNT, "name": name, "amount": -amount}
        | {"percent": its.percent if (its := plan.discounts.get(name)) and not its.yen else 0}
        for name, amount in reductions.items()
    ]
    sums = ("works", "overhead", "overhead_percent", "before_tax", "tax", "tax_percent", "total", "is_sample")
    return {
        "lines": lines,
        "unfilled": [f"{label}：{_NOTHING_FITS}" for label in plan.unfilled.values()],
        "date": plan.date.isoformat(),
        "subtotal": plan.works - sum(reductions.values()),
    } | {name: getattr(plan, name) for name in sums}


def side_by_side(visit: Visit, *plans: tuple[str, Estimate]) -> dict[str, Any]:
    return {"plans": [{"title": title, **for_the_homeowner(visit, plan)} for title, plan in plans]}


def changes(before: Estimate, after: Estimate) -> str:
    parts = [f"{line.label}を外し" for key, line in before.lines.items() if key not in after.lines]
    parts += [f"{label}を外し" for key, label in before.unfilled.items() if key not in (*after.unfilled, *after.lines)]
    for key, line in after.lines.items():
        product = "、".join([line.product.name, *(f for f in line.product.fitting[:1] if f not in line.product.name)])
        if key not in before.lines:
            parts.append(f"{line.label}、{product}、{yen(line.amount)}を追加し")
        elif line.product.model != before.lines[key].product.model:
            parts.append(f"{line.label}を{product}に変更し")
    return f"{'、'.join(parts) or '見積を計算し直し'}ます。"


def propose(visit: Visit, before: Estimate, after: Estimate, said: str, **focus: Any) -> Reply:
    """Saves it. In a rehearsal, that is rolled back and the proposal is read out."""
    keeping.save(visit, after)
    difference = after.total - before.total
    moved = f"{yen(abs(difference))}{'上がって' if difference > 0 else '下がって'}" if difference else "金額は変わらず"
    return Reply(
        f"見積を更新しました。{after.spoken_total}",
        proposal=f"{said}{moved}、税込み{yen(after.total)}。{warning(visit, after)}",
        change="見積の変更",
        focus=focus,
        states=[Comparison()],
        card=side_by_side(visit, ("今の見積", before), ("変更後", after)),
    )
