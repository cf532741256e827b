"""The product catalogue."""

import datetime
import tomllib
from pathlib import Path

from pydantic import BaseModel

from voice_agent.api import Choice, plain_code

CATEGORIES = Choice.of(
    {
        "unit_bath": ["ユニットバス", "システムバス", "お風呂", "風呂", "浴室", "浴槽", "UB", "ユービー", "バスタブ", "湯船"],
        "vanity": ["洗面台", "洗面化粧台", "化粧台", "洗面", "シャンプードレッサー"],
        "toilet": ["トイレ", "便器", "便座", "便所"],
        "water_heater": ["給湯器", "湯沸かし器", "ボイラー", "エコジョーズ", "風呂釜", "給湯"],
    },
    ask="どの設備ですか？",
)


class Product(BaseModel, frozen=True):
    model: str
    name: str
    category: str
    grade: int  # 1 to 5
    features: tuple[str, ...]
    parts_until: datetime.date
    list_price: int | None = None  # yen before tax; None once it is out of production
    stock: int = 0
    lead_days: int = 0
    successor: str | None = None


class Catalog(BaseModel):
    source: str
    date: datetime.date
    feature_names: dict[str, list[str]]
    products: list[Product]

    def by_model(self, model: str) -> Product | None:
        return next((product for product in self.products if plain_code(product.model) == plain_code(model)), None)

    def on_sale(self, category: str) -> list[Product]:
        """Cheapest first."""
        products = [product for product in self.products if product.category == category and product.list_price]
        return sorted(products, key=lambda product: product.list_price or 0)

    def of_grade(self, category: str, grade: int) -> Product | None:
        """The usual product of a grade: one of the standard size where there is one, else the cheapest."""
        products = [product for product in self.on_sale(category) if product.grade == grade]
        standard = [product for product in products if {"1616", "幅750"} & set(product.features)]
        return next(iter(standard or products), None)


CATALOG = Catalog.model_validate(tomllib.loads(Path(__file__).with_name("catalog.toml").read_text(encoding="utf-8")))
