"""The places where a fixture goes, and which products suit each."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from math import prod

from ...catalog import Product
from ...catalog.product import MIDDLE_GRADE
from ..rooms import Room
from ..visit import Visit
from .fit import Space
from .plan import HOME, Chooser, Line, fixture_label

_ALWAYS_QUOTED = ("bath", "washroom", "toilet")


@dataclass(frozen=True)
class Place:
    visit: Visit
    category: str
    room: Room

    @classmethod
    def of(cls, visit: Visit, line: Line) -> Place:
        category = line.product.category
        return cls(visit, category, visit.rooms.all.get(line.room) or visit.rooms.all[HOME[category]])

    @property
    def _other_room(self) -> str:
        return self.room.key * (self.room.key != HOME[self.category])

    @property
    def key(self) -> str:
        return "/".join(filter(None, (self.category, self._other_room)))

    @property
    def label(self) -> str:
        return fixture_label(self.category, self.room.name * bool(self._other_room))

    @cached_property
    def space(self) -> Space:
        return Space.of(self.visit, self.category, self.room)

    @cached_property
    def is_in_the_job(self) -> bool:
        """A room has its fixture once anything in it is measured. A heater is quoted only when asked for."""
        visit, left_out = self.visit, self.visit.left_out(self.room)
        if self.category == "water_heater" or left_out & {
            "",
            self.label,
            fixture_label(self.category, ""),
            "便器",
            "キッチン本体",
        }:
            return False
        return self.room.key in _ALWAYS_QUOTED or any(not entry.is_note for entry in visit.entries(self.room.key))

    @cached_property
    def fitting(self) -> list[Product]:
        products = [p for p in self.visit.catalog.on_sale(self.category) if not self.space.misfit(p)]
        return [product for product in products if not self.space.caution(product)] or products

    def _shortfall(self, product: Product) -> float:
        """Least for what makes the most of the space; or for the usual size, until the space is known."""
        space = self.space
        if product.sizes and (len(space.sides) > 1 or space.width):
            return -prod(product.sizes)
        if product.sizes and (space.heater or (space.wall and product.category == "kitchen")):
            return product.sizes[0] if space.heater else abs(product.sizes[0] - 2550)
        return product.oddness

    def best(self, products: Iterable[Product], grade: int = MIDDLE_GRADE) -> Product | None:
        """The right size counts for more than one grade, and for less than two."""

        def distance(product: Product) -> tuple[float, ...]:
            away = abs(product.grade - grade)
            return away > 1, self._shortfall(product), away, product.price or 0

        return min(products, key=distance, default=None)

    @cached_property
    def ladder(self) -> list[Product]:
        """The best of each grade among those that fit, cheapest first."""
        grades = {product.grade for product in self.fitting}
        steps = (self.best((p for p in self.fitting if p.grade == grade), grade) for grade in grades)
        return sorted(filter(None, steps), key=lambda product: self.line(product, "plan").goods)

    def line(self, product: Product, chosen_by: Chooser, like: Line | None = None) -> Line:
        """`like` is the line that it replaces, whose count and agreed labour stay."""
        line = Line.priced(product, self.visit.rates, from_sample=self.visit.catalog.is_sample)
        if like and like.product.labour is None and product.labour is None:
            line = line.but(labour=like.labour, disposal=like.disposal)
        where = {"room": self._other_room, "room_name": self.room.name}
        return line.but(**where, chosen_by=chosen_by, quantity=like.quantity if like else 1)


def places(visit: Visit) -> list[Place]:
    return [
        Place(visit, category, room)
        for category, kind in HOME.items()
        for room in visit.rooms.all.values()
        if room.kind == kind
    ]
