"""Reads an office's price list as it really arrives, and says how it was read."""

import datetime
import re
import unicodedata
from bisect import bisect_left
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from pydantic import BaseModel, field_validator

from voice_agent.api import UserError, plain_code

from ..product import GRADES, OTHER, Product, WorkItem
from . import kinds
from .columns import Column, Naming, lists_rates, read_columns
from .files import sheets
from .headings import MONEY, suggested_role
from .rows import RowReader
from .tables import Table, lay_out


class Corrections(BaseModel, extra="forbid"):
    """What the office has said of columns, by heading, and of rows' kinds, by model number."""

    columns: dict[str, Naming] = {}
    kinds: dict[str, Literal["unit_bath", "vanity", "toilet", "water_heater", "kitchen", "other"]] = {}

    @field_validator("columns", "kinds")
    @classmethod
    def _as_cells_are(cls, said: dict[str, Any]) -> dict[str, Any]:
        return {unicodedata.normalize("NFKC", key).strip(): value for key, value in said.items()}

    def under(self, newer: Corrections) -> Corrections:
        columns = {
            heading: self.columns.get(heading, naming).model_copy(update=naming.model_dump(exclude_none=True))
            for heading, naming in newer.columns.items()
        }
        return Corrections(columns=self.columns | columns, kinds=self.kinds | newer.kinds)


@dataclass
class PriceList:
    """While a column has a question, nothing is read."""

    tables: list[tuple[str, list[Column]]] = field(default_factory=list)  # each with its sheet's name
    products: list[Product] = field(default_factory=list)
    work: list[WorkItem] = field(default_factory=list)
    passed_over: int = 0
    unread_sheets: list[str] = field(default_factory=list)
    date: datetime.date | None = None

    @property
    def questions(self) -> list[str]:
        return list(
            dict.fromkeys(column.question for _, columns in self.tables for column in columns if column.question)
        )


def read_price_list(content: bytes, said: Corrections | None = None, earlier: Corrections | None = None) -> PriceList:
    """Raises `UserError` at the first bad row."""
    said, earlier, result = said or Corrections(), earlier or Corrections(), PriceList()
    layouts = {sheet.name: lay_out(sheet, {*said.columns, *earlier.columns}) for sheet in sheets(content)}
    cover = [note for layout in layouts.values() if not any(map(_has_prices, layout.tables)) for note in layout.notes]
    result.unread_sheets = [name for name, layout in layouts.items() if layout.notes and not layout.tables]
    read: list[tuple[Table, list[Column]]] = []
    for layout in layouts.values():
        result.passed_over += layout.passed_over
        result.date = result.date or _date_in(layout.notes[:20])
        read += [(t, read_columns(t, [layout.notes, cover], said.columns, earlier.columns)) for t in layout.tables]
    result.tables = [(table.sheet, columns) for table, columns in read]
    if not read:
        raise UserError("表が見つかりません。品名や定価などの見出しの行と、その下に商品の行が必要です。")
    if unknown := said.columns.keys() - {column.heading for _, columns in read for column in columns}:
        raise UserError(f"「{unknown.pop()}」という見出しの列は、ありません。")
    if not result.questions:
        _read_rows(read, result)
        if unknown := {plain_code(m) for m in said.kinds} - {
            plain_code(p.model) for p in result.products if said.kinds
        }:
            raise UserError(f"「{unknown.pop()}」という品番の行は、ありません。")
        _settle(result.products, {plain_code(model): kind for model, kind in (earlier.kinds | said.kinds).items()})
    return result


def _has_prices(table: Table) -> bool:
    return any(suggested_role(heading) in MONEY for heading in table.header)


def _read_rows(read: list[tuple[Table, list[Column]]], result: PriceList) -> None:
    products: dict[str, Product] = {}
    work: dict[str, WorkItem] = {}
    rates = {
        kind: rate
        for table, columns in read
        if lists_rates(columns)
        for kind, rate in RowReader(table, columns).rates()
    }
    for table, columns in (each for each in read if not lists_rates(each[1])):
        for row, item in RowReader(table, columns, rates).items():
            if isinstance(item, WorkItem) and work.get(item.name, item) != item and item.trade:
                item = replace(item, name=f"{item.trade} {item.name}")
            if item is None:
                result.passed_over += 1
            elif isinstance(item, WorkItem):
                if work.setdefault(item.name, item) != item:
                    raise UserError(f"{table.place(row)}：「{item.name}」が、上の行にも、違う単価であります。")
            elif products.setdefault(plain_code(item.model), item) != item:
                raise UserError(f"{table.place(row)}：品番 {item.model} が、上の行にも、違う内容であります。")
        table.rows.clear()
    result.products, result.work = list(products.values()), list(work.values())
    if not (products or work):
        raise UserError("商品の行が、ありません。")


def _date_in(notes: list[str]) -> datetime.date | None:
    found = re.search(r"(20\d\d)[年/.-](\d\d?)[月/.-](\d\d?)", " ".join(notes))
    try:
        return datetime.date(*map(int, found.groups())) if found else None
    except ValueError:
        return None


def _settle(products: list[Product], corrected: Mapping[str, str]) -> None:
    """What depends on the other rows: doubts, and with no grade given, the price's fifth within the category."""
    for at, product in enumerate(products if corrected else ()):
        if kind := corrected.get(plain_code(product.model)):
            products[at] = kinds.as_kind(product, kind)
    for category in {product.category for product in products}:
        places = [at for at, product in enumerate(products) if product.category == category]
        odd = kinds.odd_ones([products[at] for at in places]) if category != OTHER else []
        doubted = {product.model for product in odd if plain_code(product.model) not in corrected}
        sure = (products[at] for at in places if not (products[at].is_doubtful or products[at].model in doubted))
        ladder = sorted({product.price for product in sure if product.price})
        for at in places:
            product = products[at]
            step = (2 * bisect_left(ladder, product.price or 0) + 1) * len(GRADES) // (2 * len(ladder) or 2)
            grade = product.grade or GRADES[min(step, len(GRADES) - 1)]
            products[at] = replace(product, grade=grade, is_doubtful=product.is_doubtful or product.model in doubted)
