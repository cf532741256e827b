"""The ways in which an estimate can be changed. Each returns a new one, or says why there is none."""

from itertools import product as combinations

from voice_agent.api import Ask, Impossible, yen

from ..catalog import CATEGORIES, Product
from ..catalog.product import MIDDLE_GRADE
from . import estimate
from .estimate import Estimate, Line
from .fit import HOME, Fit
from .visit import Visit


class Reviser:
    def __init__(self, visit: Visit) -> None:
        self._visit, self._misfit = visit, Fit(visit)
        self.before = estimate.load(visit)

    def _ladder(self, category: str) -> list[Line]:
        """The usual product of each grade, among those that fit, lowest first."""
        fitting = [product for product in self._visit.catalog.on_sale(category) if not self._misfit(product)]
        usual = {p.grade: p for p in sorted(fitting, key=lambda p: (p.oddness, p.list_price or 0), reverse=True)}
        return [Line.of(usual[grade], self._visit) for grade in sorted(usual)]

    def _nearest(self, category: str, grade: int) -> Line | None:
        return min(self._ladder(category), key=lambda line: abs(line.product.grade - grade), default=None)

    def _fixtures(self, category: str | None) -> list[str]:
        if category and category not in self.before.lines:
            raise Impossible(f"{CATEGORIES.name(category)}は、見積に入っていません。")
        if not self.before.lines:
            raise Impossible("見積に、何も入っていません。")
        return [category] if category else [key for key in self.before.lines if key in HOME]

    def regrade(self, category: str | None, step: int) -> Estimate:
        """One grade up or down: the category's line, or every line."""
        moved: list[Line] = []
        for name in self._fixtures(category):
            now = self.before.lines[name].goods
            grade = self.before.lines[name].product.grade
            beyond = (x for x in self._ladder(name)[::step] if x.product.grade != grade and (x.goods - now) * step > 0)
            moved += filter(None, [next(beyond, None)])
        if not moved:
            subject = f"{CATEGORIES.name(category)}は、" if category else ""
            raise Impossible(f"{subject}合うものの中で、すでに一番{'上' if step > 0 else '下'}のグレードです。")
        return self.before.having(*moved)

    def add(self, category: str | None, product: Product | None) -> Estimate:
        if product:
            if product.list_price is None:
                raise Impossible(f"{product.name}は、{product.price_note}のため、見積に入れられません。")
            if reason := self._misfit(product):
                raise Impossible(f"{product.name}は、{reason}")
            if any(line.product == product for line in self.before.lines.values()):
                raise Impossible(f"{product.name}は、すでに見積に入っています。")
            return self.before.having(Line.of(product, self._visit))
        if category is None:
            raise Ask("どの設備を入れますか？", "category")
        if category in self.before.lines:
            raise Impossible(f"{CATEGORIES.name(category)}は、すでに見積に入っています。")
        line = self._nearest(category, MIDDLE_GRADE)
        if line is None:
            raise Impossible(f"条件に合う{CATEGORIES.name(category)}が、カタログにありません。")
        return self.before.having(line)

    def remove(self, category: str | None, product: Product | None) -> Estimate:
        if product and product.model in self.before.lines:
            return self.before.having(without=product.model)
        category = product.category if product else category
        if category is None:
            raise Ask("どの設備を外しますか？", "category")
        return self.before.having(without=self._fixtures(category)[0])

    def within_budget(self, category: str | None, budget: int) -> Estimate:
        """The best plan at or under the budget, with grades as even as they can be."""
        ladders = [self._ladder(name) or [self.before.lines[name]] for name in self._fixtures(category)]
        plans = [self.before.having(*chosen) for chosen in combinations(*ladders)]
        affordable = [plan for plan in plans if plan.total <= budget]
        if not affordable:
            raise Impossible(
                f"{yen(budget)}には収まりません。一番安くて、税込み{yen(min(p.total for p in plans))}です。"
            )
        return max(affordable, key=lambda plan: (min(line.product.grade for line in plan.lines.values()), plan.total))

    def recommend(self, category: str | None) -> Estimate:
        """Another plan: for each line, a near grade that is in stock, with the most features for the money."""
        chosen = []
        for name in [category] if category else self._fixtures(None):
            now = self.before.lines[name].product if name in self.before.lines else None
            grade = now.grade if now else MIDDLE_GRADE
            others = [line for line in self._ladder(name) if line.product.stock != 0 and line.product != now]
            others.sort(key=lambda x: (abs(x.product.grade - grade), x.goods // max(1, len(x.product.features))))
            chosen += others[:1]
        if not chosen:
            raise Impossible("ほかにおすすめできるプランがありません。")
        return self.before.having(*chosen)

    def recalculate(self) -> Estimate:
        """At today's prices and rates. What is gone from the catalogue, or does not fit, gives way to its like."""
        lines = []
        for key, line in self.before.lines.items():
            product = self._visit.catalog.by_model(line.product.model)
            usable = product and product.list_price and not self._misfit(product)
            lines.append(
                Line.of(product, self._visit) if product and usable else self._nearest(key, line.product.grade) or line
            )
        blank = Estimate.blank(self._visit.sheet.estimate, self.before.date)
        return blank.having(*lines).model_copy(update={"extras": self.before.extras})

    def misfits(self, plan: Estimate) -> dict[str, str]:
        return {key: reason for key, line in plan.lines.items() if (reason := self._misfit(line.product))}

    def warning(self, plan: Estimate) -> str:
        return "".join(f"{plan.lines[key].label}は、{reason}" for key, reason in self.misfits(plan).items())


def describe(before: Estimate, after: Estimate) -> str:
    """What would change, and what it does to the price."""
    parts = [f"{line.label}を外し" for key, line in before.lines.items() if key not in after.lines]
    for key, line in after.lines.items():
        if key not in before.lines:
            parts.append(f"{line.label}、{line.product.name}を追加し")
        elif line.product.model != before.lines[key].product.model:
            parts.append(f"{line.label}を{line.product.name}に変更し")
    return f"{'、'.join(parts) or '見積を計算し直し'}ます。{movement(before, after)}"


def movement(before: Estimate, after: Estimate) -> str:
    difference = after.total - before.total
    moved = f"{yen(abs(difference))}{'上がって' if difference > 0 else '下がって'}" if difference else "金額は変わらず"
    return f"{moved}、税込み{yen(after.total)}。"


def spoken_total(plan: Estimate) -> str:
    return f"{'サンプル価格で、' * plan.is_sample}税込み{yen(plan.total)}です。"
