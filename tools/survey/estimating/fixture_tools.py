"""The tools that look up, choose and compare fixtures."""

from functools import partial
from typing import Annotated

from voice_agent.api import (
    PROPOSED,
    READ_ONLY,
    Ask,
    Choice,
    Context,
    Impossible,
    Named,
    Pack,
    Reply,
    Text,
    Utterance,
    Yen,
    yen,
)

from ...catalog import CATEGORIES, Product
from ...catalog.lookup import Lookup, wanted_features
from ...catalog.product import OTHER
from ..sheet import Sheet
from ..visit import Visit
from . import keeping, wording
from .fit import misfit_here
from .lines import LineEditor
from .places import Place
from .plan import HOME, Estimate
from .revise import Reviser
from .showing import Comparison, changes, propose, side_by_side, warning

Category = Annotated[str | None, CATEGORIES]
CHANGES = Choice.of(
    dict.fromkeys(("cheaper", "better", "add", "remove", "auto", "recalculate", "keep", "refit"), ()),
    ask="見積を、どう変えますか？",
)


def declare(pack: Pack, sheet: Sheet) -> None:
    @pack.tool("商品の特徴や値段、在庫、納期、部品を調べる", effects=READ_ONLY)
    def lookup_equipment(context: Context, category: Category = None, query: Annotated[str, Utterance()] = "") -> Reply:
        visit = Visit(context, sheet)
        grades = {key: line.product.grade for key, line in keeping.load(visit).lines.items()}
        installed, misfit = _installed(visit, category), partial(misfit_here, visit)
        return Lookup(visit.catalog, context, installed, grades, misfit).answer(query, category)

    @pack.tool("見積の内容を変える", effects=PROPOSED)
    def redo_estimate(
        context: Context,
        change: Annotated[str, CHANGES],
        category: Category = None,
        product: Annotated[str | None, Named()] = None,
        budget: Annotated[int | None, Yen()] = None,
        by: Annotated[int | None, Yen()] = None,
        keep: Annotated[str, Text()] = "",
        words: Annotated[str, Utterance()] = "",
    ) -> Reply:
        visit, kept = Visit(context, sheet), wording.categories_in(keep)
        chosen = visit.catalog.by_model(product)
        if change == "remove" and (found := wording.targets_in(keeping.load(visit), words)):
            return LineEditor(visit).remove(found[0].name)
        if chosen and chosen.category == OTHER:
            return LineEditor(visit).remove(chosen.name) if change == "remove" else LineEditor(visit).add(chosen.model)
        if change == "add" and not chosen and (part := wording.part_named_like_a_category(visit, words)):
            return LineEditor(visit).add(visit.catalog.parts[part][0])
        if change == "keep":
            category = category or next(iter(kept), None)
        elif category in kept:
            category = None
        is_a_choice = change == "add" or bool(
            chosen and change in ("cheaper", "better", "auto") and not (budget or by or kept)
        )
        wanted = _wanted(visit, category, chosen, words) if is_a_choice else []
        category = (
            wanted[0].category if wanted else chosen.category if chosen and change in ("remove", "keep") else category
        )
        place = wording.place_named(visit, category, words) if category else None
        revise = Reviser(visit, place, kept)
        if is_a_choice or change in ("remove", "keep"):
            after = _for_one_place(revise, "add" if is_a_choice else change, place, wanted)
        else:
            after = _for_the_plan(revise, change, budget, by)
        if place:
            visit.add_room(place.room)
        is_a_plan = change in ("cheaper", "better", "auto") and not is_a_choice
        is_settled = place and after.total == revise.before.total and change in ("add", "keep")
        said = changes(revise.before, after)
        if place and is_settled and said == changes(after, after):
            said = f"{place.label}は、{after.lines[place.key].product.name}で決まりにします。"
        focus = {"category": category} | ({} if chosen else {"product": None})
        return propose(
            visit, revise.before, after, (revise.unmoved() if is_a_plan and not place else "") + said, **focus
        )

    @pack.tool("二つのプランを並べて比べる", effects=READ_ONLY)
    def compare_plans(context: Context) -> Reply:
        visit = Visit(context, sheet)
        revise, earlier = Reviser(visit), keeping.earlier(visit)
        if context.proposal.get("plans"):
            card = dict(context.proposal)
        elif earlier and (earlier.lines, earlier.total) != (revise.before.lines, revise.before.total):
            card = side_by_side(visit, ("前の見積", earlier), ("今の見積", revise.before))
        else:
            try:
                other = ("安いプラン", revise.regrade(-1))
            except Impossible:
                other = ("高いプラン", revise.regrade(1))
            card = side_by_side(visit, ("今の見積", revise.before), other)
        first, second = card["plans"]
        totals = "、".join(f"{plan['title']}は{yen(plan['total'])}" for plan in (first, second))
        misfits = [
            f"{plan['title']}の{line['label']}は、{line['misfit']}"
            for plan in (first, second)
            for line in plan["lines"]
            if line.get("misfit")
        ]
        missing = warning(visit, revise.before.but(lines={}))
        text = f"{totals}。差は{yen(abs(first['total'] - second['total']))}です。{''.join(misfits)}{missing}"
        return Reply(text, states=[Comparison(card)])


def _wanted(visit: Visit, category: str | None, chosen: Product | None, words: str) -> list[Product]:
    """By name, or else by size and feature. Nothing, when only a category is named."""
    named = wording.fixtures_named(visit, chosen.category if chosen else category, words)
    if chosen or named:
        return (
            [chosen]
            if chosen and (chosen not in named or len(named) == 1)
            else [p for p in named if p.category == named[0].category]
        )
    if category is None:
        return []
    shelf = visit.catalog.on_sale(category)
    features = wanted_features(visit.rooms.without_floor(words), shelf)
    wanted = [product for product in shelf if features and features <= set(product.features)]
    if features != set() and not wanted:
        raise Impossible(f"その条件の{CATEGORIES.name(category)}は、価格表に見つかりません。")
    return wanted


def _for_one_place(revise: Reviser, change: str, place: Place | None, wanted: list[Product]) -> Estimate:
    if place is None:
        lead = "その品物は、価格表に見つかりません。" if change == "add" else ""
        raise Ask(f"{lead}どの設備ですか？", "category")
    if change == "keep":
        return revise.before.having(revise.present(place).but(chosen_by="person"))
    return revise.add(place, wanted) if change == "add" else revise.remove(place)


def _for_the_plan(revise: Reviser, change: str, budget: int | None, by: int | None) -> Estimate:
    direction = 1 if change == "better" else -1
    if limit := budget or (by and max(1, revise.before.total + direction * by)):
        return revise.up_to(limit) if direction > 0 else revise.down_to(limit)
    others = {"auto": revise.recommend, "recalculate": revise.recalculate, "refit": revise.refit}
    return others[change]() if change in others else revise.regrade(direction)


def _installed(visit: Visit, category: str | None) -> list[str]:
    """The model numbers that a question about parts may mean."""
    here = list(visit.values(visit.room.key).get("model_number", []))
    if category is None or HOME[category] == visit.room.kind:
        return here
    # The room's own fixture says nothing about another kind.
    of_that_kind = [model for model in here if (known := visit.catalog.by_model(model)) and known.category == category]
    return list(visit.values(HOME[category]).get("model_number", [])) or of_that_kind
