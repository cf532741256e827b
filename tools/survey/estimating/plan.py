"""An estimate and its sums: whole yen throughout, with tax rounded down once."""

import datetime
from decimal import Decimal
from typing import Literal, Self

from pydantic import BaseModel

from voice_agent.api import yen

from ...catalog import CATEGORIES, Product
from ...catalog.product import OTHER
from ..sheet import Rates

DISCOUNT, ROUNDING = "値引き", "端数値引き"
HOME = {"unit_bath": "bath", "vanity": "washroom", "toilet": "toilet", "kitchen": "kitchen", "water_heater": "outside"}
_WHOLE = 10_000  # a rate is in hundredths of a percent
_SPOKEN_UNITS = {"㎡": "平米", "m2": "平米", "m": "メートル"}

# Who put a product there: the tape, which may swap it; an approved plan; or a person, whose choice a budget keeps.
Chooser = Literal["tape", "plan", "person"]


class Line(BaseModel, frozen=True):
    """Holds its own product and prices, each for one, so that a stored estimate does not move with the catalogue."""

    product: Product
    goods: int
    cost: int  # never spoken, and never on a screen
    labour: int
    disposal: int
    from_sample: bool
    quantity: int = 1
    room: str = ""  # unless it is the category's usual one
    room_name: str = ""
    chosen_by: Chooser = "plan"

    @classmethod
    def priced(cls, product: Product, rates: Rates, *, from_sample: bool) -> Self:
        price, work = product.price or 0, rates.work[product.category]
        cost = product.cost or price * (product.rate or 100 * work.purchase_percent) // _WHOLE
        by_rate = price * ((product.rate or 100 * work.purchase_percent) + 100 * rates.margin_points) // _WHOLE
        goods = cost + price * rates.margin_points // 100 if product.cost else by_rate
        return cls(
            product=product,
            goods=product.sale_price or min(price, goods),
            cost=cost,
            labour=work.labour if product.labour is None else product.labour,
            disposal=work.disposal,
            from_sample=from_sample,
        )

    def but(self, **changes: object) -> Self:
        return self.model_copy(update=changes)

    @property
    def is_fixture(self) -> bool:
        return self.product.category != OTHER

    @property
    def key(self) -> str:
        """An estimate has one fixture of a kind for each room, and any number of other things."""
        return "/".join(filter(None, (self.product.category, self.room))) if self.is_fixture else self.product.model

    @property
    def label(self) -> str:
        return fixture_label(self.product.category, self.room_name * bool(self.room)) if self.is_fixture else "その他"

    @property
    def lacks_labour(self) -> bool:
        """A list's own 0 says that none is needed."""
        return not self.labour and self.product.labour is None

    @property
    def amount(self) -> int:
        return (self.goods + self.labour + self.disposal) * self.quantity


def fixture_label(category: str, room_name: str) -> str:
    name = CATEGORIES.name(category)
    return room_name if name in room_name else f"{room_name}の{name}" if room_name else name


class Work(BaseModel, frozen=True):
    """A free line, or one of the firm's usual items."""

    price: int
    quantity: float = 1
    unit: str = "式"
    section: str = ""
    cost: int | None = None
    is_lump: bool = False  # the price is for the whole quantity
    from_sample: bool = False

    @property
    def amount(self) -> int:
        return self.price if self.is_lump else int(self.price * Decimal(str(self.quantity)))

    @property
    def spoken(self) -> str:
        count = f"{self.quantity:g}{_SPOKEN_UNITS.get(self.unit, self.unit)}"
        if self.quantity == 1 or self.is_lump:
            return f"{count}で" * (self.quantity != 1) + yen(self.amount)
        return f"{count}、単価{yen(self.price)}で、{yen(self.amount)}"


class Discount(BaseModel, frozen=True):
    yen: int = 0
    percent: float = 0

    def amount(self, of: int) -> int:
        return self.yen + int(of * Decimal(str(self.percent)) / 100)


class Estimate(BaseModel, frozen=True):
    lines: dict[str, Line]
    work: dict[str, Work] = {}  # by name
    discounts: dict[str, Discount] = {}
    round_to: int = 1  # the total is a multiple of this
    overhead_percent: int
    tax_percent: int
    date: datetime.date
    # For each fixture's place, the measurements that it was last filled for. None in an estimate that follows none.
    followed: dict[str, str] | None = None
    declined: list[str] = []  # places that a person has emptied
    unfilled: dict[str, str] = {}  # places that no product fits, with their labels

    def but(self, **changes: object) -> Self:
        return self.model_copy(update=changes)

    def having(self, *lines: Line, without: str = "") -> Self:
        order = [option.value for option in CATEGORIES.options] + [OTHER]
        kept = {key: line for key, line in self.lines.items() if key != without} | {line.key: line for line in lines}
        ordered = sorted(kept, key=lambda key: (order.index(kept[key].product.category), kept[key].room))
        return self.but(
            lines={key: kept[key] for key in ordered},
            unfilled={key: label for key, label in self.unfilled.items() if key not in (*kept, without)},
            declined=[key for key in self.declined if key not in kept],
        )

    @property
    def works(self) -> int:
        return sum(line.amount for line in self.lines.values()) + sum(item.amount for item in self.work.values())

    @property
    def overhead(self) -> int:
        return self.works * self.overhead_percent // 100

    @property
    def reductions(self) -> dict[str, int]:
        """Each discount in yen, and then the rounding. Together they never pass the price."""
        left = whole = self.works + self.overhead
        amounts = {}
        for name, discount in self.discounts.items():
            amounts[name] = min(left, discount.amount(whole))
            left -= amounts[name]
        if self.round_to > 1:
            total = (left + left * self.tax_percent // 100) // self.round_to * self.round_to
            amounts[ROUNDING] = amounts.get(ROUNDING, 0) + left - (total - self._tax_within(total))
        return amounts

    def _tax_within(self, total: int) -> int:
        return total * self.tax_percent // (100 + self.tax_percent)

    @property
    def before_tax(self) -> int:
        return self.works + self.overhead - sum(self.reductions.values())

    @property
    def total(self) -> int:
        """Rounding tax down skips one total in eleven, so a rounded total has its tax worked out from within."""
        return (self.before_tax + self.before_tax * self.tax_percent // 100) // self.round_to * self.round_to

    @property
    def tax(self) -> int:
        return self.total - self.before_tax

    @property
    def is_sample(self) -> bool:
        return any(item.from_sample for group in (self.lines, self.work) for item in group.values())

    @property
    def spoken_total(self) -> str:
        return f"{'サンプル価格で、' * self.is_sample}税込み{yen(self.total)}です。"
