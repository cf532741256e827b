"""What the office sets, on its page or with `catalog import`: the price list, usual work and its details."""

import io
from dataclasses import asdict
from pathlib import Path
from typing import Any

from pydantic import BaseModel, Field, TypeAdapter, ValidationError

from voice_agent.api import Context, UserError, first_fault, read_bytes

from ..catalog import Catalog
from ..catalog.price_list import Corrections, PriceList, read_price_list, report
from ..catalog.price_list.cells import UNITS
from ..catalog.price_list.columns import Naming
from ..catalog.price_list.files import MOST_BYTES
from ..catalog.price_list.headings import ROLES
from ..catalog.product import WorkItem
from .estimating import keeping
from .firm import firm_rates, save_rates
from .sheet import Rates, Sheet
from .visit import Visit
from .workbook import add_sheet

_CORRECTIONS = "catalog.corrections", "said"
_ROWS_ON_THE_PAGE = 60
_HOW_TO_ANSWER = (
    f"--column 見出し=読み方 で答えてください。読み方：{'、'.join([*ROLES.values(), '税込', '税抜', *UNITS])}。"
)


class _Flags(BaseModel):
    column: list[str] = []
    kind: list[str] = []


class _Upload(BaseModel, extra="forbid"):
    corrections: Corrections = Corrections()
    name: str = Field("", max_length=100)
    confirmed: bool = False


class _WorkRow(BaseModel, extra="forbid", str_strip_whitespace=True):
    name: str = Field(min_length=1, max_length=60)
    price: int = Field(gt=0, lt=10**9)
    unit: str = Field("式", min_length=1, max_length=10)
    trade: str = Field("", max_length=30)
    cost: int | None = Field(None, ge=0, lt=10**9)


def _read(context: Context, content: bytes, said: Corrections) -> PriceList:
    return read_price_list(content, said, Corrections.model_validate(context.records.get(*_CORRECTIONS, {})))


def _hold_prices(sheet: Sheet, context: Context) -> None:
    for id in Visit.listed(context):
        keeping.freeze(Visit(context, sheet, id))


def _take_in(sheet: Sheet, context: Context, prices: PriceList, said: Corrections, source: str) -> None:
    """A file of work alone leaves the products as they are, and one of products alone the work."""
    records = context.records
    with records.all_or_nothing():
        _hold_prices(sheet, context)
        if prices.products:
            Catalog.replace(records, prices.products, source or "自社の価格表", prices.date or context.now.date())
        if prices.work:
            Catalog.replace_work(records, prices.work)
        known = Corrections.model_validate(records.get(*_CORRECTIONS, {})).under(said)
        records.load(_CORRECTIONS[0], [(_CORRECTIONS[1], known.model_dump())])


def import_file(sheet: Sheet, context: Context, file: Path, source: str) -> str:
    flags = context.settings_as(_Flags)
    columns, kinds = flags.column, flags.kind
    said = Corrections.model_validate(
        {"columns": dict(map(_column_named, columns)), "kinds": dict(map(_kind_named, kinds))}
    )
    content = read_bytes(file, MOST_BYTES)
    try:
        prices = _read(context, content, said)
    except UserError as error:
        raise UserError(f"{file}：{error}何も取り込んでいません。") from error
    if prices.questions:
        asked = "\n".join([report.as_text(prices), *prices.questions, _HOW_TO_ANSWER])
        raise UserError(f"{file}：確認が必要なため、何も取り込んでいません。\n{asked}")
    if not context.rehearsal:
        _take_in(sheet, context, prices, said, source)
    return report.as_text(prices) + (
        "\n試しに読んだだけで、何も変えていません。" if context.rehearsal else "\n取り込みました。"
    )


def _column_named(words: str) -> tuple[str, Naming]:
    heading, _, how = words.rpartition("=")
    meanings = {word: ("role", role) for role, name in ROLES.items() for word in (role, name)}
    meanings |= {tax: ("tax", tax) for tax in ("税込", "税抜")} | {unit: ("unit", unit) for unit in UNITS}
    said = how.replace("、", ",").split(",")
    if not heading or set(said) - meanings.keys():
        raise UserError(f"--column {words} を読めません。{_HOW_TO_ANSWER}")
    return heading, Naming.model_validate(dict(meanings[word] for word in said))


def _kind_named(words: str) -> tuple[str, str]:
    model, _, kind = words.rpartition("=")
    kinds = {word: key for key, name in report.KINDS.items() for word in (key, *name.split("・"))}
    if not model or kind not in kinds:
        raise UserError(
            f"--kind {words} を読めません。品番=種類 の形で、種類は、{'、'.join(report.KINDS.values())}です。"
        )
    return model, kinds[kind]


def upload(sheet: Sheet, context: Context, options: Any, content: bytes) -> dict[str, Any]:
    """The page sends the file again with each correction, so nothing waits here in between."""
    try:
        asked = _Upload.model_validate(options)
    except ValidationError as error:
        raise UserError("指定を読めません。ページを開き直してください。") from error
    prices = _read(context, content, asked.corrections)
    if is_taken := asked.confirmed and not prices.questions:
        _take_in(sheet, context, prices, asked.corrections, asked.name)
    return report.summary(prices, _ROWS_ON_THE_PAGE) | {"is_taken": is_taken}


def settings(sheet: Sheet, context: Context, *_: object) -> dict[str, Any]:
    catalog = Catalog(context.records)
    return {
        "rates": firm_rates(context.records, sheet).model_dump(),
        "catalog": f"{catalog.source}（{catalog.size:,}件、{catalog.date:%Y/%m/%d}時点）",
        "work": [asdict(item) for item in catalog.work],
        "work_is_sample": bool(catalog.work) and not catalog.has_own_work,
        "roles": ROLES,
        "kinds": report.KINDS,
    }


def set_rates(sheet: Sheet, context: Context, _: object, body: bytes) -> dict[str, Any]:
    try:
        rates = Rates.model_validate_json(body)
    except ValidationError as error:
        return {"at_fault": ".".join(map(str, first_fault(error)[0]))}
    with context.records.all_or_nothing():
        _hold_prices(sheet, context)
        save_rates(context.records, sheet, rates)
    return {}


def set_work(context: Context, _: object, body: bytes) -> dict[str, Any]:
    try:
        rows = TypeAdapter(list[_WorkRow]).validate_json(body)
    except ValidationError as error:
        return {"at_fault": ".".join(map(str, first_fault(error)[0]))}
    names = [row.name for row in rows]
    if len(set(names)) < len(names):
        return {"at_fault": f"{next(at for at, name in enumerate(names) if name in names[:at])}.name"}
    with context.records.all_or_nothing():
        Catalog.replace_work(context.records, [WorkItem(**row.model_dump()) for row in rows])
    return {}


def work_sheet(context: Context, *_: object) -> bytes:
    """To edit and import again."""
    from openpyxl import Workbook

    book = Workbook()
    del book["Sheet"]
    rows = [[item.trade, item.name, item.unit, item.price, item.cost] for item in Catalog(context.records).work]
    add_sheet(
        book, "工事単価", {"工種": 16, "工事名": 32, "単位": 8, "単価(税抜)": 14, "原価(税抜)": 14}, rows, "#,##0"
    )
    book.save(buffer := io.BytesIO())
    return buffer.getvalue()
