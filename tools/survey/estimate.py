"""The estimate: whole yen throughout, with tax rounded down once."""

from collections.abc import Mapping

from pydantic import BaseModel

from .catalog import CATALOG, CATEGORIES, Product
from .visit import Visit

MIDDLE_GRADE = 3
STARTING_CATEGORIES = ("unit_bath", "vanity", "toilet")
SELLING_PERCENT = {"unit_bath": 55, "vanity": 60, "toilet": 65, "water_heater": 45}  # of the list price
LABOUR_YEN = {"unit_bath": 280_000, "vanity": 35_000, "toilet": 40_000, "water_heater": 45_000}
OVERHEAD_PERCENT = 10
TAX_PERCENT = 10


class Line(BaseModel, frozen=True):
    """Holds its own prices, so that a stored estimate does not move with the catalogue."""

    model: str
    name: str
    grade: int
    goods: int
    labour: int

    @classmethod
    def of(cls, product: Product) -> "Line":
        goods = (product.list_price or 0) * SELLING_PERCENT[product.category] // 100
        labour = LABOUR_YEN[product.category]
        return cls(model=product.model, name=product.name, grade=product.grade, goods=goods, labour=labour)


Lines = dict[str, Line]  # by category


def total(lines: Mapping[str, Line]) -> int:
    """With overheads and tax."""
    direct = sum(line.goods + line.labour for line in lines.values())
    taxable = direct + direct * OVERHEAD_PERCENT // 100
    return taxable + taxable * TAX_PERCENT // 100


def graded(category: str, grade: int) -> Line | None:
    product = CATALOG.of_grade(category, grade)
    return Line.of(product) if product else None


def load(visit: Visit) -> Lines:
    stored = visit.get("estimate")
    if stored is None:
        return {category: line for category in STARTING_CATEGORIES if (line := graded(category, MIDDLE_GRADE))}
    return {category: Line.model_validate(line) for category, line in stored.items()}


def save(visit: Visit, lines: Lines) -> None:
    order = [str(option.value) for option in CATEGORIES.options]
    visit.put("estimate", {category: lines[category].model_dump() for category in order if category in lines})
