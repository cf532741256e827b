"""The tools for products and the estimate."""

from typing import Annotated

from voice_agent.api import PROPOSED, READ_ONLY, Choice, Context, Impossible, Named, Pack, Reply, Utterance, Yen, yen

from ..catalog import CATEGORIES
from ..catalog.lookup import Lookup
from . import estimate
from .estimate import Estimate
from .fit import HOME, Fit
from .revise import Reviser, describe, spoken_total
from .sheet import Sheet
from .visit import Visit

Category = Annotated[str | None, CATEGORIES]
CHANGES = Choice.of(
    dict.fromkeys(("cheaper", "better", "add", "remove", "auto", "recalculate"), ()), ask="見積を、どう変えますか？"
)


def declare(pack: Pack, sheet: Sheet) -> None:
    @pack.tool("商品の特徴や値段、在庫、納期、部品を調べる", effects=READ_ONLY)
    def lookup_equipment(context: Context, category: Category = None, query: Annotated[str, Utterance()] = "") -> Reply:
        visit = Visit(context, sheet)
        grades = {key: line.product.grade for key, line in estimate.load(visit).lines.items()}
        lookup = Lookup(
            visit.catalog, context.now.date(), context.focus, _installed(visit, category), grades, Fit(visit)
        )
        return lookup.answer(query, category)

    @pack.tool("見積の内容を変える", effects=PROPOSED)
    def redo_estimate(
        context: Context,
        change: Annotated[str, CHANGES],
        category: Category = None,
        product: Annotated[str | None, Named()] = None,
        budget: Annotated[int | None, Yen()] = None,
    ) -> Reply:
        visit = Visit(context, sheet)
        revise, chosen = Reviser(visit), visit.catalog.by_model(product)
        if change == "remove":
            after = revise.remove(category, chosen)
        elif chosen or change == "add":
            after = revise.add(category, chosen)
        elif budget:
            after = revise.within_budget(category, budget)
        elif change == "auto":
            after = revise.recommend(category)
        elif change == "recalculate":
            after = revise.recalculate()
        else:
            after = revise.regrade(category, -1 if change == "cheaper" else 1)
        estimate.save(visit, after)
        return Reply(
            f"見積を更新しました。{spoken_total(after)}",
            proposal=describe(revise.before, after) + revise.warning(after),
            change="見積の変更",
            focus={"category": category, "_plans": None} | ({} if chosen else {"product": None}),
            card=side_by_side(("今の見積", revise.before), ("変更後", after)),
        )

    @pack.tool("二つのプランを並べて比べる", effects=READ_ONLY)
    def compare_plans(context: Context) -> Reply:
        visit = Visit(context, sheet)
        revise, earlier = Reviser(visit), visit.get("earlier_estimate")
        if context.proposal.get("plans"):
            card = dict(context.proposal)
        elif earlier and Estimate.model_validate(earlier).model_dump(exclude={"date"}) != revise.before.model_dump(
            exclude={"date"}
        ):
            card = side_by_side(("前の見積", Estimate.model_validate(earlier)), ("今の見積", revise.before))
        else:
            try:
                other = ("一段下のプラン", revise.regrade(None, -1))
            except Impossible:
                other = ("一段上のプラン", revise.regrade(None, 1))
            card = side_by_side(("今の見積", revise.before), other)
        first, second = card["plans"]
        totals = "、".join(f"{plan['title']}は{yen(plan['total'])}" for plan in (first, second))
        return Reply(f"{totals}。差は{yen(abs(first['total'] - second['total']))}です。", focus={"_plans": card})


def side_by_side(*plans: tuple[str, Estimate]) -> dict[str, object]:
    return {"plans": [{"title": title, **plan.for_the_homeowner()} for title, plan in plans]}


def _installed(visit: Visit, category: str | None) -> list[str]:
    """The model numbers that a question about parts may mean."""
    here = list(visit.values(visit.room.key).get("model_number", []))
    if category is None or HOME[category] == visit.room.kind:
        return here
    # The room's own fixture says nothing about another kind.
    of_that_kind = [model for model in here if (known := visit.catalog.by_model(model)) and known.category == category]
    return list(visit.values(HOME[category]).get("model_number", [])) or of_that_kind
