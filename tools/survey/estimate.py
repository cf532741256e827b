"""The estimate: whole yen throughout, with tax rounded down once."""

import datetime
from decimal import Decimal
from typing import Any

from pydantic import BaseModel

from voice_agent.api import yen

from ..catalog import CATEGORIES, Product
from ..catalog.product import MIDDLE_GRADE, OTHER
from .sheet import Rates
from .visit import Visit

STARTING_CATEGORIES = ("unit_bath", "vanity", "toilet")
DISCOUNT = "値引き"
_WHOLE = 10_000  # a rate is in hundredths of a percent


class Line(BaseModel, frozen=True):
    """Holds its own product and prices, so that a stored estimate does not move with the catalogue."""

    product: Product
    goods: int
    cost: int  # never spoken, and never on a screen
    labour: int
    disposal: int
    from_sample: bool

    @classmethod
    def of(cls, product: Product, visit: Visit) -> "Line":
        rates, price = visit.sheet.estimate, product.list_price or 0
        work = rates.work[product.category]
        rate = product.rate or 100 * work.purchase_percent
        return cls(
            product=product,
            goods=price * min(_WHOLE, rate + 100 * rates.margin_points) // _WHOLE,
            cost=price * rate // _WHOLE,
            labour=work.labour,
            disposal=work.disposal,
            from_sample=visit.catalog.is_sample,
        )

    @property
    def key(self) -> str:
        """An estimate has one of each fixture, and any number of other things."""
        return self.product.model if self.product.category == OTHER else self.product.category

    @property
    def label(self) -> str:
        return "その他" if self.product.category == OTHER else CATEGORIES.name(self.product.category)

    @property
    def amount(self) -> int:
        return self.goods + self.labour + self.disposal


class Extra(BaseModel, frozen=True):
    """A free line. A discount's price is negative."""

    price: int
    quantity: float = 1

    @property
    def amount(self) -> int:
        return int(self.price * Decimal(str(self.quantity)))

    @property
    def spoken(self) -> str:
        return f"{yen(self.price)}かける{self.quantity:g}で、" * (self.quantity != 1) + yen(abs(self.amount))


class Estimate(BaseModel, frozen=True):
    lines: dict[str, Line]
    extras: dict[str, Extra] = {}  # by name
    overhead_percent: int
    tax_percent: int
    date: datetime.date

    @classmethod
    def blank(cls, rates: Rates, date: datetime.date) -> "Estimate":
        return cls(lines={}, overhead_percent=rates.overhead_percent, tax_percent=rates.tax_percent, date=date)

    def having(self, *lines: Line, without: str = "") -> "Estimate":
        order = [option.value for option in CATEGORIES.options]
        kept = {key: line for key, line in self.lines.items() if key != without} | {line.key: line for line in lines}
        ordered = sorted(kept, key=lambda key: order.index(key) if key in order else len(order))
        return self.model_copy(update={"lines": {key: kept[key] for key in ordered}})

    def with_extra(self, name: str, extra: Extra | None) -> "Estimate":
        """None takes it out. The discount stays last."""
        extras = sorted((self.extras | {name: extra}).items(), key=lambda item: item[0] == DISCOUNT)
        return self.model_copy(update={"extras": {name: extra for name, extra in extras if extra}})

    @property
    def subtotal(self) -> int:
        return sum(line.amount for line in self.lines.values()) + sum(extra.amount for extra in self.extras.values())

    @property
    def overhead(self) -> int:
        return self.subtotal * self.overhead_percent // 100

    @property
    def tax(self) -> int:
        return (self.subtotal + self.overhead) * self.tax_percent // 100

    @property
    def total(self) -> int:
        return self.subtotal + self.overhead + self.tax

    @property
    def is_sample(self) -> bool:
        return any(line.from_sample for line in self.lines.values())

    def for_the_homeowner(self) -> dict[str, Any]:
        lines = [
            {"key": key, "label": line.label, "amount": line.amount}
            | line.product.model_dump(include={"name", "model", "list_price"})
            | line.model_dump(include={"goods", "labour", "disposal"})
            for key, line in self.lines.items()
        ]
        lines += [
            {"key": f"+{name}", "label": DISCOUNT if name == DISCOUNT else "工事", "name": name, "amount": extra.amount}
            | extra.model_dump()
            for name, extra in self.extras.items()
        ]
        sums = ("subtotal", "overhead", "overhead_percent", "tax", "tax_percent", "total", "is_sample")
        return {"lines": lines, "date": self.date.isoformat(), **{name: getattr(self, name) for name in sums}}


def load(visit: Visit) -> Estimate:
    """Until it is first changed, a middle-grade bath, vanity and toilet."""
    if stored := visit.get("estimate"):
        return Estimate.model_validate(stored)
    shelves = (visit.catalog.on_sale(category) for category in STARTING_CATEGORIES)
    usual = [min(shelf, key=lambda p: (abs(p.grade - MIDDLE_GRADE), p.oddness)) for shelf in shelves if shelf]
    blank = Estimate.blank(visit.sheet.estimate, datetime.date.fromisoformat(visit.about["date"]))
    return blank.having(*(Line.of(product, visit) for product in usual))


def save(visit: Visit, estimate: Estimate) -> None:
    freeze(visit)  # or undo would bring back an estimate with no prices of its own
    visit.put("earlier_estimate", load(visit).model_dump(mode="json"))
    visit.put("estimate", estimate.model_copy(update={"date": visit.context.now.date()}).model_dump(mode="json"))


def freeze(visit: Visit) -> None:
    """From now on its prices stand, whatever happens to the catalogue or the rates."""
    if not visit.get("estimate"):
        visit.keep("estimate", load(visit).model_dump(mode="json"))
