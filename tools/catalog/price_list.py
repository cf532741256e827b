"""Reads an office's price list as it really arrives."""

import datetime
import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cache
from pathlib import Path

from voice_agent.api import UserError, plain_code

from .product import CATEGORIES, GRADES, OTHER, Product
from .tables import tables

_HEADINGS = {
    "model": "品番 型番 型式 商品コード 品目コード",
    "name": "品名 商品名 製品名 名称",
    "category": "分類 カテゴリ カテゴリー 種別 区分 品種",
    "price": "定価 上代 希望小売価格 メーカー希望小売価格 標準価格 本体価格",
    "rate": "掛率 掛け率 仕入掛率",
    "cost": "仕切 仕切り 仕切価格 仕入価格 下代",
    "grade": "グレード",
    "features": "特徴 仕様 機能",
    "stock": "在庫 在庫数",
    "lead_days": "納期",
}
_COLUMNS = {heading: column for column, headings in _HEADINGS.items() for heading in headings.split()}
_NEEDED = ("model", "name", "category", "price")
_HEADER_WITHIN = 50
_TAX_PERCENT = 10
_LONGEST_NAME = 200
_DITTO = ("〃", "同上", "′′", '"')
_TOTALS = re.compile("[小合総中]計|^計$|^(sub|grand)?total:?$", re.IGNORECASE)
_NO_PRICE = {
    "オープン|open": "オープン価格",
    "廃番|廃盤|終了|中止": "生産終了",
    "別途|見積|時価|問い?合|未定|^[-ー―—]?$": "価格は別途",
}
_SIZES = {"unit_bath": r"(?<!\d)(1[1-8][12]\d)(?!\d)", "vanity": r"(?<!\d)(500|600|750|900|1000|1200)(?!\d)"}
_FIT_WORDS = {
    "リモデル|リトイレ": "リモデル",
    "壁排水|床上排水": "壁排水",
    "都市ガス|1[23]A": "都市ガス",
    "プロパン|LPG?(?![A-Z])": "LPガス",
}


@dataclass
class PriceList:
    products: list[Product] = field(default_factory=list)
    passed_over: Counter[str] = field(default_factory=Counter)
    tax_removed: bool = False
    date: datetime.date | None = None

    def report(self) -> str:
        kinds = Counter(CATEGORIES.name(p.category) if p.category != OTHER else "other" for p in self.products)
        unpriced = Counter(p.price_note for p in self.products if p.list_price is None)
        lines = [f"Imported {len(self.products):,} products: {_counted(kinds)}."]
        lines += [f"With no price, and so never put in an estimate: {_counted(unpriced)}."] * bool(unpriced)
        lines += [f"Passed over: {_counted(self.passed_over)}."] * bool(self.passed_over)
        return "\n".join(lines + [f"Prices were marked 税込, so {_TAX_PERCENT}% tax was taken out."] * self.tax_removed)


def _counted(counts: Counter[str]) -> str:
    return ", ".join(f"{name} {count:,}" for name, count in counts.most_common())


def read_price_list(path: Path) -> PriceList:
    """Raises `UserError` at the first bad row."""
    result = PriceList()
    seen: dict[str, tuple[str, dict[str, str]]] = {}
    products: list[Product] = []
    nearest: set[str] = set()
    for sheet, rows in tables(path):
        for number, row in _rows(rows, result, nearest):
            place = f"{f'sheet {sheet}, ' if sheet else ''}row {number}"
            try:
                product = _product(row)
                first_place, first = seen.setdefault(plain_code(product.model), (place, row))
                if first is row:
                    products.append(product)
                elif first == row:
                    result.passed_over["repeated rows"] += 1
                else:
                    raise ValueError(f"品番 {product.model} is also in {first_place}, with other values")
            except ValueError as error:
                raise UserError(f"{path}, {place}: {error}. Nothing was imported.") from error
    if not products:
        lacking = ", ".join(_HEADINGS[column].split()[0] for column in _NEEDED if column not in nearest)
        raise UserError(f"{path} has no header row with {lacking}." if lacking else f"{path} has no products.")
    result.products = _graded(products)
    return result


def _rows(rows: Iterator[list[str]], result: PriceList, nearest: set[str]) -> Iterator[tuple[int, dict[str, str]]]:
    """The product rows under the header, with merged cells and ditto marks filled in."""
    numbered, title = enumerate(rows, 1), ""
    for number, header in numbered:
        columns = _columns(header)
        if len(columns) > len(nearest):
            nearest.clear()
            nearest.update(columns)
        if columns.keys() >= set(_NEEDED):
            break
        title += " ".join(header)
        if number >= _HEADER_WITHIN:
            result.passed_over["sheets with no header"] += 1
            return
    else:
        result.passed_over.update(["sheets with no header"] if title.strip() else [])
        return
    marked = header[columns["price"]] if "税" in header[columns["price"]] else title
    with_tax = "税込" in marked and not re.search("税[抜別]", marked)
    result.tax_removed |= with_tax
    result.date = result.date or _date_in(title)
    unit = "1000" if "千円" in header[columns["price"]] + title else ""
    above: dict[str, str] = {}
    for number, cells in numbered:
        row = {column: cells[at] if at < len(cells) else "" for column, at in columns.items()}
        filled = [cell for cell in cells if cell]
        if not filled:
            continue
        is_total = any(_TOTALS.search(cell.replace(" ", "")) for cell in filled[:2]) and not (
            row["model"] and row["name"]
        )
        is_note = len(filled) == 1 and not row["price"] and not re.fullmatch("[ -~]*[0-9][ -~]*", row["model"])
        if is_total or is_note or cells == header:
            result.passed_over["subtotals, notes and headings"] += 1
            continue
        if any(cells[len(header) :]):
            raise UserError(f"Row {number} has more cells than the header: a comma in a price needs quotes.")
        for column, cell in row.items():
            if cell in _DITTO or (not cell and column in ("category", "name")):
                row[column] = above.get(column, "")
        above = row
        yield number, row | {"with_tax": "yes" * with_tax, "unit": unit}


def _columns(header: list[str]) -> dict[str, int]:
    columns: dict[str, int] = {}
    for at, cell in enumerate(header):
        column = _COLUMNS.get(re.sub(r"[(\[【].*|\s|税[込抜別][みき]?", "", cell))
        if column and (column not in columns or "税込" in header[columns[column]]):
            columns[column] = at
    return columns


def _date_in(title: str) -> datetime.date | None:
    found = re.search(r"(20\d\d)[年/.-](\d\d?)[月/.-](\d\d?)", title)
    try:
        return datetime.date(*map(int, found.groups())) if found else None
    except ValueError:
        return None


def _product(row: dict[str, str]) -> Product:
    for column in ("model", "name", "category"):
        if not 0 < len(row[column]) <= _LONGEST_NAME or (column == "model" and not plain_code(row[column])):
            raise ValueError(f"{_HEADINGS[column].split()[0]} is empty, or longer than {_LONGEST_NAME} characters")
    category = _category(row["category"])
    price, note = parse_price(row["price"])
    rate = parse_rate(row.get("rate", ""))
    if price:
        price *= int(row["unit"] or 1)
        cost = parse_price(row.get("cost", ""))[0]
        rate = rate or (min(10_000, round(10_000 * cost * int(row["unit"] or 1) / price)) if cost else None)
        price = price * 100 // (100 + _TAX_PERCENT) if row["with_tax"] else price
    stock, days = (re.fullmatch(r"(\d{1,6})[台日]?", row.get(column, "")) for column in ("stock", "lead_days"))
    return Product(
        model=row["model"].upper(),
        name=row["name"],
        category=category,
        grade=int(row["grade"]) if row.get("grade") in tuple("12345") else 0,
        features=_features(row, category),
        list_price=price,
        price_note=note or "生産終了",
        rate=rate,
        stock=int(stock[1]) if stock else None,
        lead_days=int(days[1]) if days else None,
    )


def parse_price(cell: str) -> tuple[int | None, str]:
    """The yen, or why there is no price."""
    amount = re.fullmatch(r"[¥\\]?(\d{1,3}(?:,\d{3}){1,3}|\d{1,10})(\.\d{1,9})?(万)?円?[-ー]?", cell.replace(" ", ""))
    if amount:
        yen = Decimal(amount[1].replace(",", "") + (amount[2] or "")) * (10_000 if amount[3] else 1)
        if yen % 1:
            raise ValueError(f"the price '{cell}' is not whole yen")
        return (int(yen), "") if yen else (None, "価格は別途")
    for words, note in _NO_PRICE.items():
        if re.search(words, cell, re.IGNORECASE):
            return None, note
    raise ValueError(f"the price '{cell[:40]}' is not a sum in yen, オープン, 廃番 or 別途")


def parse_rate(cell: str) -> int | None:
    """In hundredths of a percent."""
    rate = re.fullmatch(r"(\d{0,3}\.?\d{1,12})(%|掛け?|割)?", cell.replace(" ", ""))
    if not rate:
        if any(re.search(words, cell, re.IGNORECASE) for words in _NO_PRICE):
            return None
        raise ValueError(f"the rate '{cell[:40]}' is not like 0.45, 45% or 4.5掛")
    number, unit = Decimal(rate[1]), rate[2]
    if not unit and 1 < number < 10:
        raise ValueError(f"the rate '{cell}' could be {cell}% or {cell}掛; write the unit")
    percent = number if unit == "%" or number >= 10 else number * (10 if unit and number >= 1 else 100)
    if not 0 < percent <= 100:
        raise ValueError(f"the rate '{cell}' is not between 0 and 100%")
    return max(1, round(percent * 100))


@cache
def _category(cell: str) -> str:
    """The last name in it decides, and a part of a fixture is no fixture: トイレ用手すり, 便座."""
    ends = [
        (cell.upper().rfind(name) + len(name), len(name), str(option.value))
        for option in CATEGORIES.options
        for name in (*option.names, *(["バス", "バスルーム"] if option.value == "unit_bath" else []))
        if name in cell.upper() and name not in ("便座", "ウォシュレット", "浴槽")
    ]
    end, _, category = max(ends, default=(0, 0, OTHER))
    return category if re.fullmatch(r"(本体|セット|一式|類|機器|\W.*)?", cell[end:]) else OTHER


def _features(row: dict[str, str], category: str) -> tuple[str, ...]:
    """The listed ones, and what the name says about fit."""
    listed = [word for word in re.split(r"[、,・/\s]+", row.get("features", "")) if word]
    words = f"{row['name']} {row.get('features', '')}"
    size = re.search(_SIZES[category], words) if category in _SIZES else re.search(r"\d\d号", words)
    sizes = [f"{'幅' * (category == 'vanity')}{size[0]}"] if size else []
    fits = [feature for pattern, feature in _FIT_WORDS.items() if re.search(pattern, words)]
    return tuple(dict.fromkeys([*sizes, *fits, *listed]))[:20]


def _graded(products: list[Product]) -> list[Product]:
    """With no grade given, a product's grade is its price's fifth within its category."""
    prices = {
        category: sorted({p.list_price for p in products if p.category == category and p.list_price})
        for category in {product.category for product in products}
    }

    def grade(product: Product) -> int:
        ladder = prices[product.category]
        return GRADES[(2 * bisect_left(ladder, product.list_price or 0) + 1) * len(GRADES) // (2 * len(ladder) or 2)]

    return [p if p.grade else p.model_copy(update={"grade": grade(p)}) for p in products]
