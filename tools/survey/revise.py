"""The ways in which an estimate can be changed. Each returns new lines, or says why there are none."""

from itertools import product as combinations

from voice_agent.api import Ask, Impossible, yen

from .catalog import CATALOG, CATEGORIES, Product
from .estimate import MIDDLE_GRADE, Line, Lines, graded, total

GRADES = range(1, 6)


def regrade(lines: Lines, category: str | None, step: int) -> Lines:
    """One grade up or down: the category's line, or every line."""
    _require(lines, category)
    moved = {
        name: line
        for name in ([category] if category else lines)
        if (line := graded(name, lines[name].grade + step))
    }
    if not moved:
        subject = f"{CATEGORIES.name(category)}は、" if category else ""
        raise Impossible(f"{subject}すでに一番{'上' if step > 0 else '下'}のグレードです。")
    return lines | moved


def add(lines: Lines, category: str | None, product: Product | None) -> Lines:
    if product:
        if product.list_price is None:
            raise Impossible(f"{product.name}は生産終了のため、見積に入れられません。")
        if product.category in lines and lines[product.category].model == product.model:
            raise Impossible(f"{product.name}は、すでに見積に入っています。")
        return lines | {product.category: Line.of(product)}
    if category is None:
        raise Ask("どの設備を入れますか？", "category")
    if category in lines:
        raise Impossible(f"{CATEGORIES.name(category)}は、すでに見積に入っています。")
    return lines | {category: line for line in [graded(category, MIDDLE_GRADE)] if line}


def remove(lines: Lines, category: str | None) -> Lines:
    if category is None:
        raise Ask("どの設備を外しますか？", "category")
    _require(lines, category)
    return {name: line for name, line in lines.items() if name != category}


def within_budget(lines: Lines, category: str | None, budget: int) -> Lines:
    """The best plan at or under the budget, with grades as even as they can be."""
    _require(lines, category)
    choices = [
        [line for grade in GRADES if (line := graded(name, grade))] if category in (None, name) else [lines[name]]
        for name in lines
    ]
    plans = [dict(zip(lines, chosen, strict=True)) for chosen in combinations(*choices)]
    affordable = [plan for plan in plans if total(plan) <= budget]
    if not affordable:
        raise Impossible(f"{yen(budget)}には収まりません。一番安くて、税込み{yen(min(map(total, plans)))}です。")
    return max(affordable, key=lambda plan: (min(line.grade for line in plan.values()), total(plan)))


def recommend(lines: Lines, category: str | None) -> Lines:
    """Another plan: for each line, the product in stock with the most features for the money, if not the same."""
    plan = dict(lines)
    for name in [category] if category else lines:
        current = lines[name].model if name in lines else None
        stocked = [p for p in CATALOG.on_sale(name) if p.stock and p.model != current and p == CATALOG.of_grade(name, p.grade)]
        if stocked:
            near = lines[name].grade if name in lines else MIDDLE_GRADE
            best = min(stocked, key=lambda p: (abs(p.grade - near), (p.list_price or 0) // len(p.features)))
            plan[name] = Line.of(best)
    if plan == lines:
        raise Impossible("ほかにおすすめできるプランがありません。")
    return plan


def reprice(lines: Lines) -> Lines:
    """The same products at the catalogue's present prices."""
    products = {name: CATALOG.by_model(line.model) for name, line in lines.items()}
    return lines | {name: Line.of(product) for name, product in products.items() if product and product.list_price}


def describe(before: Lines, after: Lines) -> str:
    """What would change, and what it does to the price."""
    parts = [f"{CATEGORIES.name(name)}を外し" for name in before if name not in after]
    for name, line in after.items():
        if name not in before:
            parts.append(f"{CATEGORIES.name(name)}、{line.name}を追加し")
        elif line.model != before[name].model:
            parts.append(f"{CATEGORIES.name(name)}を{line.name}に変更し")
    difference = total(after) - total(before)
    movement = f"{yen(abs(difference))}{'上がって' if difference > 0 else '下がって'}" if difference else "金額は変わらず"
    return f"{'、'.join(parts) or '見積を計算し直し'}ます。{movement}、税込み{yen(total(after))}。"


def _require(lines: Lines, category: str | None) -> None:
    if category and category not in lines:
        raise Impossible(f"{CATEGORIES.name(category)}は、見積に入っていません。")
    if not lines:
        raise Impossible("見積に、何も入っていません。")
