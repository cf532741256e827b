"""A table's rows as products and work items."""

import re
from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal

from voice_agent.api import UserError, plain_code

from ..product import OTHER, Product, WorkItem
from . import kinds
from .cells import UNITS, WITH_TAX, WITHOUT_TAX, Price, is_figure, parse_price, parse_rate
from .columns import BY_ROW, Column
from .headings import IGNORED
from .sizes import fitting_features, without_denials
from .tables import Row, Table

TAX_PERCENT = 10
_WHOLE = 10_000  # a rate is in hundredths of a percent
_LONGEST_NAME, _MOST_FEATURES = 200, 20
_DITTO = ("〃", "同上", "′′", '"', "同", "↑")
_GONE = re.compile("(^|[ (【※])(廃[番盤止]|(生産|販売|製造|取扱)(終了|中止))(?!.{0,3}(予定|品の|の後継))")
_RATE = re.compile(r"掛け?率[ :=は]*([\d.]+ ?[%掛]?)")
_YES, _NO = ("○", "〇", "◯", "●", "有", "あり"), ("×", "-", "ー", "―", "—", "無", "なし")


class RowReader:
    def __init__(self, table: Table, columns: Sequence[Column], rates: Mapping[str, int] | None = None) -> None:
        """`rates` are by category, for rows that have none of their own."""
        self._rates = rates or {}
        self._table, self._used = table, [column for column in columns if column.role != IGNORED]
        self._by_role: dict[str, list[Column]] = {}
        for column in self._used:
            self._by_role.setdefault(column.role, []).append(column)
        self._cells: dict[int, str] = {}

    def items(self) -> Iterator[tuple[Row, Product | WorkItem | None]]:
        """None for a row that only heads or describes others. Raises `UserError` at the first bad row."""
        section = ""
        for row in self._table.rows:
            self._take(row, is_first_of_section=row.section != section)
            section = row.section
            try:
                yield row, self._item(row)
            except ValueError as error:
                raise UserError(f"{self._table.place(row)}：{error}。") from error

    def rates(self) -> Iterator[tuple[str, int]]:
        """Of a table that lists them by category."""
        seen: dict[str, int | None] = {}
        for row in self._table.rows:
            self._take(row, is_first_of_section=False)
            try:
                rate = parse_rate(self._text("rate"))
                if seen.setdefault(kind := self._text("category") or self._text("grade"), rate) != rate:
                    raise ValueError(f"「{kind}」の掛率が、二つあります。商品の行に、掛率の列を足してください")
            except ValueError as error:
                raise UserError(f"{self._table.place(row)}：{error}。") from error
            yield from [(kind, rate)] if rate else []

    def _take(self, row: Row, *, is_first_of_section: bool) -> None:
        """A ditto mark repeats the cell above. So does a blank name or category, until a wider one changes."""
        above, self._cells, continues = self._cells, {}, not is_first_of_section
        for column in self._used:
            cell = row.cells[column.at] if column.at < len(row.cells) else ""
            is_grouping = column.role in ("category", "name")
            if cell in _DITTO or (not cell and is_grouping and continues):
                cell = above.get(column.at, "")
            continues &= not is_grouping or cell == above.get(column.at, "")
            self._cells[column.at] = cell

    def _texts(self, role: str) -> list[str]:
        return [self._cells[column.at] for column in self._by_role.get(role, ()) if self._cells[column.at]]

    def _text(self, role: str) -> str:
        return " ".join(dict.fromkeys(self._texts(role)))

    def _money(self, role: str, of: int | None = None) -> Price:
        """Before tax. A rate in its place is a share `of` the list price."""
        column = next(iter(self._by_role.get(role, ())), None)
        cell = self._cells[column.at] if column else ""
        if column is None or not cell:
            return Price(None, "価格は別途")
        if role in ("cost", "sale") and (not column.tax or re.search("[%掛割]", cell)):
            rate = parse_rate(cell)
            return Price(Decimal(of * rate // _WHOLE) if of and rate else None)
        yen, note, has_tax = parse_price(cell, UNITS[column.unit])
        if yen and has_tax is None and column.tax == BY_ROW:
            has_tax = bool(WITH_TAX.search(basis := self._text("tax")))
            if not (has_tax or WITHOUT_TAX.search(basis)):
                raise ValueError(f"税区分「{basis}」が、税込か税抜か、わかりません。列の税を指定してください")
        if yen and (column.tax == "税込" if has_tax is None else has_tax):
            yen = yen * 100 / (100 + TAX_PERCENT)
        return Price(yen, note)

    def _item(self, row: Row) -> Product | WorkItem | None:
        model = self._text("model").upper() * (self._text("model") not in _NO)
        name = self._text("name") or model
        price, note, _ = self._money("price")
        if not (model or any(map(is_figure, row.cells)) or self._text("price")):
            return None
        if not 0 < len(name) <= _LONGEST_NAME or len(model) > _LONGEST_NAME:
            raise ValueError(f"品名が空か、品名か品番が{_LONGEST_NAME}文字を超えています")
        headings = [*reversed(self._texts("category")), row.section, self._table.sheet]
        cost, sale, labour = (_whole(self._money(role, _whole(price)).yen) for role in ("cost", "sale", "labour"))
        is_of_work = (
            "model" not in self._by_role and "unit" in self._by_role and not self._by_role.keys() & {"rate", "size"}
        )
        if kinds.is_work(name, model, headings) or (is_of_work and not kinds.family_of(name, ["", ""])):
            charge = sale or _whole(price) or labour
            trade = next((text for text in self._texts("category") if text not in ("工事", "工事費")), "")
            detail = self._text("size")
            return (
                WorkItem(f"{name} {detail}".strip(), charge, self._text("unit") or "式", trade, cost)
                if charge
                else None
            )
        family, remarks = kinds.family_of(name, headings), self._remarks()
        is_gone = bool(_GONE.search(f"{name} {remarks} {self._text('stock')}")) or any(map(_GONE.fullmatch, row.cells))
        stock, days = (re.fullmatch(r"(\d{1,6})[台個日]?", self._text(role)) for role in ("stock", "lead_days"))
        product = Product(
            model=model if plain_code(model) else f"{name} {self._text('size')}".strip(),
            name=name,
            category=family or OTHER,
            grade=int(self._text("grade")) if self._text("grade") in tuple("12345") else 0,
            features=self._features(family, name, model, remarks),
            list_price=None if is_gone else _whole(price),
            price_note="生産終了" if is_gone else note or "生産終了",
            rate=self._rates.get(self._text("rate")) or parse_rate(self._text("rate")) or self._rate_under(headings),
            cost=cost,
            sale_price=None if is_gone else sale,
            labour=labour,
            stock=int(stock[1]) if stock else None,
            lead_days=int(days[1]) if days else None,
        )
        return kinds.sorted_out(product, headings, remarks)

    def _rate_under(self, headings: Sequence[str]) -> int | None:
        """A heading may give the rate of all below it."""
        stated = (parse_rate(found[1]) for heading in headings if (found := _RATE.search(heading)))
        return next(filter(None, (*map(self._rates.get, headings), *stated)), None)

    def _remarks(self) -> str:
        """A bare number or a tick means nothing without its heading."""
        columns = [column for role in ("size", "features") for column in self._by_role.get(role, ())]
        cells = ((re.sub(r"\(.*", "", column.heading), column.heading, self._cells[column.at]) for column in columns)
        return " ".join(
            label
            if cell in _YES
            else f"{label}{cell}{'cm' * ('cm' in heading)}"
            if _needs_its_heading(label, cell)
            else cell
            for label, heading, cell in cells
            if cell and cell not in _NO
        )

    def _features(self, family: str, name: str, model: str, remarks: str) -> tuple[str, ...]:
        """Remarks (備考) are the office's own, and a customer may see the features."""
        shown = (
            c
            for c in self._by_role.get("features", ())
            if not re.search("備考|メモ|摘要|注記|特記", c.heading.replace(" ", ""))
        )
        listed = re.split(r"[、,・/\s]+", without_denials(" ".join(self._cells[column.at] for column in shown)))
        fitting = fitting_features(family, f"{name} {remarks}", model)
        words = (
            word
            for word in listed
            if word and word not in (*_YES, *_NO) and not (fitting and re.search(r"\d{2}", word))
        )
        return tuple(dict.fromkeys([*fitting, *words]))[:_MOST_FEATURES]


def _needs_its_heading(heading: str, cell: str) -> bool:
    return bool(
        re.fullmatch(r"[\d.,~〜-]+", cell)
        and re.fullmatch("間口|[WDH幅巾]|奥行き?|高さ|天井高|号数?|能力|排水芯", heading)
    )


def _whole(yen: Decimal | None) -> int | None:
    return int(yen + Decimal("0.5")) if yen else None
