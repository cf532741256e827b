"""The ways in which an estimate's fixtures can be changed. Each gives a new estimate, or says why there is none."""

from collections.abc import Collection, Sequence

from voice_agent.api import Impossible, yen

from ...catalog import Product
from ...catalog.product import MIDDLE_GRADE
from ..visit import Visit
from . import keeping
from .places import Place, places
from .plan import Estimate, Line


class Reviser:
    """`place` is the one fixture to change, if any is named, and `kept` are categories to leave alone."""

    def __init__(self, visit: Visit, place: Place | None = None, kept: Collection[str] = ()) -> None:
        self._visit, self._place, self._kept = visit, place, kept
        self.before = keeping.load(visit)
        self._places = {each.key: each for each in places(visit)}

    def _place_of(self, line: Line) -> Place:
        return self._places.get(line.key) or Place.of(self._visit, line)

    def present(self, place: Place) -> Line:
        if place.key not in self.before.lines:
            raise Impossible(f"{place.label}は、見積に入っていません。")
        return self.before.lines[place.key]

    def _movable(self) -> list[Line]:
        if self._place:
            return [self.present(self._place)]
        fixtures = [line for line in self.before.lines.values() if line.is_fixture]
        if not fixtures:
            raise Impossible("見積に、設備が入っていません。")
        if movable := [x for x in fixtures if x.chosen_by != "person" and x.product.category not in self._kept]:
            return movable
        raise Impossible("どの設備も、決めたものです。変える設備を、名前で言ってください。")

    def unmoved(self) -> str:
        """Says which fixtures a change to the whole leaves alone."""
        movable = self._movable()
        labels = [line.label for line in self.before.lines.values() if line.is_fixture and line not in movable]
        return f"{'と'.join(labels)}はそのままで、" if labels and not self._place else ""

    def _steps(self, line: Line, direction: int) -> list[Line]:
        """The lines that could replace it, dearer or cheaper, the nearest first."""
        place = self._place_of(line)
        ladder = [place.line(product, "person" if self._place else "plan", line) for product in place.ladder]
        return [
            x for x in ladder[::direction] if (x.amount - line.amount) * direction > 0 and x.product != line.product
        ]

    def regrade(self, direction: int) -> Estimate:
        """One grade up or down."""
        moved: list[Line] = []
        for line in self._movable():
            moved += [x for x in self._steps(line, direction) if x.product.grade != line.product.grade][:1]
        if not moved:
            subject = f"{self._place.label}は、" if self._place else self.unmoved()
            raise Impossible(f"{subject}合うものの中で、すでに一番{'上' if direction > 0 else '下'}のグレードです。")
        return self.before.having(*moved)

    def down_to(self, budget: int) -> Estimate:
        """The highest grades come down first, and then whatever can go back up does."""
        plan, movable = self.before, self._movable()
        if plan.total <= budget:
            raise Impossible(f"今の見積は、税込み{yen(plan.total)}で、すでに{yen(budget)}に収まっています。")
        while plan.total > budget:
            steps = [step for line in movable for step in self._steps(plan.lines[line.key], -1)[:1]]
            if not steps:
                raise Impossible(
                    f"{self.unmoved()}{yen(budget)}には収まりません。一番安くて、税込み{yen(plan.total)}です。"
                )
            enough = [each for step in steps if (each := plan.having(step)).total <= budget]
            highest = max(steps, key=lambda step: plan.lines[step.key].product.grade)
            plan = max(enough, key=lambda each: each.total) if enough else plan.having(highest)
        return self._raised(plan, budget, ceilings={line.key: line for line in movable})

    def up_to(self, budget: int) -> Estimate:
        if self.before.total > budget:
            return self.down_to(budget)
        plan = self._raised(self.before, budget, ceilings={})
        if plan == self.before:
            raise Impossible(f"税込み{yen(budget)}の中では、これ以上、上げられません。")
        return plan

    def _raised(self, plan: Estimate, budget: int, ceilings: dict[str, Line]) -> Estimate:
        """The lowest grades first, and none past its ceiling."""
        movable = self._movable()
        while True:
            steps = []
            for line in (plan.lines[each.key] for each in movable):
                top = ceilings.get(line.key)
                dearer = [x for x in self._steps(line, 1) if not top or x.amount < top.amount]
                steps += [*dearer, *([top] if top and top != line else [])][:1]
            if not (affordable := [step for step in steps if plan.having(step).total <= budget]):
                return plan
            plan = plan.having(min(affordable, key=lambda step: step.product.grade))

    def add(self, place: Place, wanted: Sequence[Product] = ()) -> Estimate:
        """The best of `wanted`. With none, whatever suits the place."""
        line = self.before.lines.get(place.key)
        if not wanted:
            if line:
                raise Impossible(f"{place.label}は、{line.product.name}が、すでに見積に入っています。")
            product = place.best(place.fitting)
            if product is None:
                raise Impossible(f"寸法に合う{place.label}が、価格表にありません。")
            follows = place.is_in_the_job or place.category == "water_heater"
            return self.before.having(place.line(product, "tape" if follows else "plan"))
        wanted = [
            p for p in wanted if line and p.fitting == line.product.fitting and not place.space.misfit(p)
        ] or wanted
        product = self._possible(place, wanted, line.product.grade if line else MIDDLE_GRADE)
        if line and line.product in wanted and not place.space.misfit(line.product):
            if line.chosen_by == "person":
                raise Impossible(f"{line.product.name}は、すでに見積に入っています。")
            return self.before.having(line.but(chosen_by="person"))
        return self.before.having(place.line(product, "person", line))

    def _possible(self, place: Place, wanted: Sequence[Product], grade: int) -> Product:
        priced, space = [product for product in wanted if product.price], place.space
        if not priced:
            raise Impossible(f"{wanted[0].name}は、{wanted[0].price_note}のため、見積に入れられません。")
        possible = [p for p in priced if not space.misfit(p)] or [p for p in priced if not space.obstacle(p)]
        if product := place.best(possible, grade):
            return product
        other = place.best(place.fitting, priced[0].grade)
        raise Impossible(
            f"{priced[0].name}は、{space.obstacle(priced[0])}{f'{other.name}なら、合います。' if other else ''}"
        )

    def remove(self, place: Place) -> Estimate:
        if place.key not in self.before.unfilled:
            self.present(place)
        return self.before.having(without=place.key).but(declined=[*self.before.declined, place.key])

    def refit(self) -> Estimate:
        lines = [self.present(self._place)] if self._place else [x for x in self.before.lines.values() if x.is_fixture]
        wrong = [line for line in lines if self._place_of(line).space.misfit(line.product)]
        if not wrong:
            raise Impossible("今の見積の商品は、測った寸法に合っています。")
        if not (right := list(filter(None, map(self.substitute, wrong)))):
            raise Impossible(f"寸法に合う{wrong[0].label}が、価格表にありません。")
        return self.before.having(*right)

    def substitute(self, line: Line) -> Line | None:
        """One that fits, with as many as can be of the features that it was chosen for."""
        place, wanted = self._place_of(line), set(line.product.features) - set(line.product.fitting)
        near = [p for p in place.fitting if abs(p.grade - line.product.grade) < 2] or place.fitting
        most = max((len(wanted & set(product.features)) for product in near), default=0)
        alike = (p for p in near if line.chosen_by != "person" or len(wanted & set(p.features)) == most)
        product = place.best(alike, line.product.grade)
        return place.line(product, line.chosen_by, line) if product else None

    def recommend(self) -> Estimate:
        """Another plan: for each line, a near grade that is in stock, with the most features for the money."""
        chosen = []
        if self._place and self._place.key not in self.before.lines:
            return self.add(self._place)
        for line in self._movable():
            place = self._place_of(line)
            others = [place.line(p, "plan", line) for p in place.ladder if p.stock != 0 and p != line.product]
            grade = line.product.grade
            others.sort(key=lambda x: (abs(x.product.grade - grade), x.goods // max(1, len(x.product.features))))
            chosen += others[:1]
        if not chosen:
            raise Impossible("ほかにおすすめできるプランがありません。")
        return self.before.having(*chosen)

    def recalculate(self) -> Estimate:
        """At today's prices and rates. What is gone from the catalogue, or does not fit, gives way to its like."""
        visit, rates, lines = self._visit, self._visit.rates, []
        for line in self.before.lines.values():
            product = visit.catalog.by_model(line.product.model)
            is_sold = product and product.price and product.category == line.product.category
            if product and is_sold and not (line.is_fixture and self._place_of(line).space.obstacle(product)):
                fresh = Line.priced(product, rates, from_sample=visit.catalog.is_sample)
                lines.append(fresh.but(**line.model_dump(include={"quantity", "room", "room_name", "chosen_by"})))
                continue
            lines.append((self.substitute(line) if line.is_fixture else None) or line)
        plan = self.before.having(*lines).but(overhead_percent=rates.overhead_percent, tax_percent=rates.tax_percent)
        empty = (place for place in self._places.values() if place.key not in (*plan.lines, *plan.declined))
        filled = (
            (place, place.best(place.fitting)) for place in empty if place.is_in_the_job and plan.followed is not None
        )
        return plan.having(*(place.line(product, "tape") for place, product in filled if product))
