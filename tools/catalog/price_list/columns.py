"""How each column is read: its role, and for money its tax basis and unit. What the file leaves open is asked."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from pydantic import BaseModel, field_validator

from .cells import UNITS, WITH_TAX, WITHOUT_TAX, as_number, is_figure, is_rate
from .headings import IGNORED, LIST_PRICE, MONEY, OUTDATED, REPEATABLE, ROLES, UPDATED, suggested_role
from .kinds import family_in
from .tables import CODE, Table

BY_ROW = "行ごと"
_SAMPLED = 400
_SIZE = re.compile(r"^1[0-8][12]\d(\D|$)|\d号|\d坪|排水|\d[×xX]\d|(W|幅|間口):?\d{2}")
_NOT_OF_GOODS = re.compile("送料|運賃|配送|手数料")
_LEAST_FIXTURE_YEN = 5000  # the dearest rows of any list cost more than this


class Naming(BaseModel, frozen=True, extra="forbid"):
    """What the office says of a column."""

    role: str | None = None
    tax: Literal["税込", "税抜"] | None = None
    unit: Literal["円", "千円", "万円"] | None = None

    @field_validator("role")
    @classmethod
    def _is_a_role(cls, role: str | None) -> str | None:
        if role and role not in ROLES:
            raise ValueError(f"there is no role '{role}'")
        return role


@dataclass
class Column:
    at: int
    heading: str
    cells: list[str]  # a sample of those that are filled
    role: str = IGNORED
    why: str = ""
    tax: str = ""
    unit: str = "円"
    question: str = ""

    def share(self, test: Callable[[str], object]) -> float:
        return sum(bool(test(cell)) for cell in self.cells) / (len(self.cells) or 1)

    @property
    def holds_rates(self) -> bool:
        figures = list(filter(is_figure, self.cells))
        return self.role in ("cost", "sale") and self.unit == "円" and bool(figures) and all(map(is_rate, figures))


def read_columns(
    table: Table, notes: Sequence[Sequence[str]], named: Mapping[str, Naming], remembered: Mapping[str, Naming]
) -> list[Column]:
    """`notes` are the sheet's own, then the cover's. What is `remembered` yields to what this file says outright."""
    sample = table.rows[:: max(1, len(table.rows) // _SAMPLED)]
    columns = [
        Column(
            at, heading or f"{at + 1}列目", [row.cells[at] for row in sample if at < len(row.cells) and row.cells[at]]
        )
        for at, heading in enumerate(table.header)
        if not (heading and at and table.header[at - 1] == heading and _is_merged_leftwards(table, at))
    ]
    columns = [column for column in columns if column.cells or table.header[column.at]]
    given = {
        c.at: role for c in columns for said in (remembered, named) if (role := said.get(c.heading, Naming()).role)
    }
    for column in columns:
        column.role = given.get(column.at) or suggested_role(table.header[column.at])
        if column.heading.startswith("同") and column.at and column.at not in given:  # 同(税込)
            column.heading = re.sub(r"\(.*", "", table.header[column.at - 1]) + column.heading.removeprefix(
                "同上"
            ).removeprefix("同")
            column.role = suggested_role(column.heading)
        holds_yen = column.share(lambda cell: (as_number(cell) or 0) >= _LEAST_FIXTURE_YEN) > 0.6
        if holds_yen and column.at not in given and column.role in ("grade", "features", "unit"):
            column.role = ""
        column.why = "指定" if column.at in given else "見出し" * bool(column.role)
    _by_their_cells(columns)
    for role in (role for role in ROLES if role not in REPEATABLE):
        _choose_one([column for column in columns if column.role == role], given)
    money = sorted((c for c in columns if c.role in MONEY), key=lambda column: column.role != "price")
    for column in money:
        said, earlier = named.get(column.heading, Naming()), remembered.get(column.heading, Naming())
        _settle_unit(column, columns, notes, said, earlier)
        if not column.holds_rates:
            _settle_tax(column, columns, notes, said, earlier)
    if lists_rates(columns):
        return columns
    if not any(column.role in ("price", "sale", "labour") or column.question for column in columns):
        columns[-1].question = "定価の列が見つかりません。どの列が定価か、指定してください。"
    if not any(column.role in ("name", "model") for column in columns):
        columns[0].question = "品名の列が見つかりません。どの列が品名か、指定してください。"
    return columns


def lists_rates(columns: Sequence[Column]) -> bool:
    """A table of purchase rates by category, which serves the other tables' rows."""
    roles = {column.role for column in columns}
    return (
        "rate" in roles
        and bool(roles & {"category", "grade"})
        and roles.isdisjoint({"model", *MONEY})
        and not any(c.question for c in columns)
    )


def _is_merged_leftwards(table: Table, at: int) -> bool:
    return all(len(set(row.cells[at - 1 : at + 1])) < 2 for row in table.rows[:_SAMPLED])


def _by_their_cells(columns: Sequence[Column]) -> None:
    """For the headings that said nothing. Figures may be money, so they are never guessed at or dropped."""
    for column in (column for column in columns if not column.role):
        taken = {other.role for other in columns}
        is_varied = len(set(column.cells)) > 0.6 * len(column.cells)
        numbers = [number for cell in column.cells if (number := as_number(cell))]
        has_codes = any(other.role == "model" and other.share(CODE.fullmatch) > 0.6 for other in columns)
        if not has_codes and is_varied and column.share(CODE.fullmatch) > 0.6 and column.share(_SIZE.match) < 0.3:
            column.role = "model"
        elif column.share(_SIZE.search) > (0.6 if numbers else 0.3) and ("name" in taken or not is_varied):
            column.role = "size"
        elif column.share(is_figure) > 0.6:
            column.role = IGNORED
            is_a_count = all(number % 1 == 0 for number in numbers) and (not numbers or max(numbers) < 10)
            is_a_serial = numbers == sorted(set(numbers)) and len(numbers) > 2 and numbers[0] <= 1
            is_a_spare_rate = column.share(is_rate) > 0.9 and "cost" in taken  # such as the discount that gave the cost
            if not (is_a_spare_rate or ((is_a_count or is_a_serial) and column.share(str.isdigit) > 0.6)):
                column.question = f"「{column.heading}」の列は、何の数字ですか？"
        elif not is_varied and column.share(family_in) > 0.5:
            column.role = "category"
        elif "name" not in taken and is_varied:
            column.role = "name"
        else:
            column.role = (
                "features" if column.share(re.compile("オプション|部品|本体|廃番|リモデル").search) else IGNORED
            )
        column.why = "中身" if column.role != IGNORED else ""


def _choose_one(rivals: list[Column], given: Mapping[int, str]) -> None:
    kept = rivals
    for is_better in (
        lambda column: column.at in given,
        lambda column: bool(column.cells),
        lambda column: not OUTDATED.search(column.heading),
        lambda column: bool(UPDATED.search(column.heading)),
        lambda column: not WITH_TAX.search(column.heading),
        lambda column: column.share(CODE.fullmatch) > 0.6,
        lambda column: bool(re.search("品番|型[番式]", column.heading)),
    ):
        kept = list(filter(is_better, kept)) or kept
    if len(kept) > 1 and kept[0].role in (*MONEY, "rate"):
        # 単価 beside 定価 may be the cost or the firm's own price.
        unclear = [column for column in kept if not LIST_PRICE.search(column.heading)]
        kept = [column for column in kept if column not in unclear] + unclear
        for column in kept[1:]:
            column.question = f"「{kept[0].heading}」のほかに、「{column.heading}」もあります。これは、何の列ですか？"
    for column in (column for column in rivals if column is not kept[0]):
        column.role, column.why = IGNORED, f"「{kept[0].heading}」を使う"


def _noted(notes: Sequence[str], column: Column, said_in: Callable[[str], set[str]]) -> set[str]:
    """What the notes say of this column, or else of all prices."""
    clauses = (part for note in notes for part in re.split(r"[、。,/※]|(?<=\))", note.upper()))
    telling = [(_subjects(c), said) for c in clauses if (said := said_in(c)) and not _NOT_OF_GOODS.search(c)]
    its = [said for subjects, said in telling if column.role in subjects]
    return set().union(*its or (said for subjects, said in telling if not subjects))


def _subjects(clause: str) -> set[str]:
    """A title such as 仕入価格表(税抜) speaks for every column."""
    words = () if re.search("表(?![示記])|一覧|リスト", clause) else re.split(r"[・と\s]|及び|および", clause)
    return {
        role
        for word in words
        if (role := suggested_role(word)) in MONEY and (role != "price" or LIST_PRICE.search(word))
    }


def _taxes(text: str) -> set[str]:
    """併記 says that both are there."""
    said = {tax for tax, words in (("税込", WITH_TAX), ("税抜", WITHOUT_TAX)) if words.search(text.upper())}
    return {"税込", "税抜"} if said and "併記" in text else said


def _units(text: str) -> set[str]:
    return {
        "".join(found)
        for found in re.findall(r"単位[:はを ]*([千万]?円)|(?<![\d万])([千万]円)単位|\(([千万]円)[)・]", text)
    }


def _settle_tax(
    column: Column, columns: Sequence[Column], notes: Sequence[Sequence[str]], said: Naming, earlier: Naming
) -> None:
    others = [other for other in columns if other is not column and suggested_role(other.heading) in MONEY]
    # Beside the same price marked 税込, an unmarked one is without.
    has_a_twin = any(suggested_role(o.heading) == column.role and _taxes(o.heading) == {"税込"} for o in others)
    noted = next(filter(None, (_noted(its, column, _taxes) for its in notes)), set())
    stated = _taxes(column.heading) or ({"税抜"} if has_a_twin else noted)
    beside = {tax for other in others if other.role != IGNORED for tax in _taxes(other.heading)}
    if not (said.tax or _taxes(column.heading)) and any(other.role == "tax" for other in columns):
        column.tax = BY_ROW
    elif said.tax or len(stated) == 1:
        column.tax = said.tax or stated.pop()
    elif earlier.tax:
        column.tax = earlier.tax
    elif stated or "税込" in beside:
        column.question = f"「{column.heading}」は、税込ですか、税抜ですか？"
    else:
        column.tax, column.why = "税抜", f"{column.why}。税の記載がないため、税抜とみなしました"


def _settle_unit(
    column: Column, columns: Sequence[Column], notes: Sequence[Sequence[str]], said: Naming, earlier: Naming
) -> None:
    has_fixtures = any(other.share(family_in) for other in columns if other.role == "category")
    price_unit = next((other.unit for other in columns if other.role == "price"), "円")
    noted = next(filter(None, (_noted(its, column, _units) for its in notes)), set())
    stated = set(re.findall("[千万]?円", column.heading)) or noted
    bare = sorted(number for cell in column.cells if not re.search("[万千円]", cell) and (number := as_number(cell)))
    if said.unit or len(stated) == 1:
        column.unit = said.unit or stated.pop()
    elif earlier.unit:
        column.unit = earlier.unit
    elif stated or (bare and bare[-1] < _LEAST_FIXTURE_YEN and column.role == "price" and has_fixtures):
        column.question = f"「{column.heading}」の単位は、{'、'.join(UNITS)}の、どれですか？"
    elif bare and column.role != "price" and price_unit != "円" and not re.search("[率%]", column.heading):
        column.question = f"「{column.heading}」の単位も、{price_unit}ですか？"
