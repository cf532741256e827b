"""Sums of money and rates, as offices write them."""

import re
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

WITH_TAX = re.compile("税込|内税|込み?価格|税(を|が|は)?含(み(?!ませ)|む|ん|まれて(い|おり)(ます|る))|[(\\[]込|INCL")
WITHOUT_TAX = re.compile(
    "税抜|税別|外税|税は別|税(を|が|は)?(除|含(みませ|まな|まず|まれ(ませ|ず|てい[なま][いせ]|ておりませ)))|[(\\[]抜|EXCL"
)
UNITS = {"円": 1, "千円": 1000, "万円": 10_000}
_SUM = re.compile(
    r"(?:税[込抜別][みき]?)?[¥\\@]?(?P<digits>\d{1,3}(?:,\d{3}){1,3}|\d{1,10})(?P<fraction>\.\d{1,9})?"
    r"(?:(?P<unit>[万千])(?P<rest>\d{1,4})?)?(?P<yen>円)?\.?[-ー]?(?:/[^\d(]{1,4}2?)?(?P<remark>\([^)]*\)|税[込抜別][みき]?|\+税)?"
)
_NO_PRICE = {
    re.compile("オープン|open|^OP(価格)?$", re.IGNORECASE): "オープン価格",
    re.compile("廃[番盤止]|終了|中止|終売|完売"): "生産終了",
    re.compile("別途|見積|時価|問い?合|未定|相談|確認|都度|実費|^[-ー―—‐−*/]*$|[~〜]$|^N/?A$"): "価格は別途",
}


class Price(NamedTuple):
    yen: Decimal | None
    note: str = ""  # why there is none
    has_tax: bool | None = None  # if the cell itself says


@lru_cache(maxsize=4096)
def parse_price(cell: str, unit: int = 1) -> Price:
    """`unit` is the column's, and serves where the cell names none."""
    text = cell.replace(" ", "")
    if found := _SUM.fullmatch(text):
        scale = UNITS[f"{found['unit']}円"] if found["unit"] else 1 if found["yen"] else unit
        yen = Decimal(found["digits"].replace(",", "") + (found["fraction"] or "")) * scale + int(found["rest"] or 0)
        if scale == 1 and yen < 1000 and len(found["fraction"] or "") == len(".000"):
            raise ValueError(f"金額「{cell}」の「.」が、小数点か桁区切りか、わかりません")
        # 200,000(税込220,000) speaks of its second sum.
        if re.search(r"\d{3}", remark := found["remark"] or ""):
            has_tax = False if WITH_TAX.search(remark) else True if WITHOUT_TAX.search(remark) else None
        else:
            has_tax = True if WITH_TAX.search(text) else False if WITHOUT_TAX.search(text) or "+税" in text else None
        return Price(yen, "", has_tax) if yen >= 1 else Price(None, "価格は別途")
    if note := _why_none(text):
        return Price(None, note)
    raise ValueError(f"金額「{cell[:40]}」を読めません（数字か、オープン、廃番、別途）")


def says_no_price(cell: str) -> bool:
    return len(cell) < 8 and bool(_why_none(cell))


def _why_none(text: str) -> str:
    return next((note for words, note in _NO_PRICE.items() if words.search(text)), "")


@lru_cache(maxsize=4096)
def parse_rate(cell: str) -> int | None:
    """In hundredths of a percent."""
    text = re.sub(r"^(\d)[掛割](\d)分?$", r"\1.\2掛", cell.replace(" ", ""))
    text = f"{Decimal(text):f}" if re.fullmatch(r"\d(\.\d{1,12})?E[-+]\d\d?", text) else text
    rate = re.fullmatch(r"(\d{0,3}\.?\d{1,12})(%|掛け?|割)?", text)
    if not rate:
        if _why_none(text) or text.upper() in ("NET", "ネット"):  # a sum stands in another column
            return None
        raise ValueError(f"掛率「{cell[:40]}」を読めません（0.45、45%、4.5掛）")
    number, unit = Decimal(rate[1]), rate[2]
    if not unit and 1 < number < 10:
        raise ValueError(f"掛率「{cell}」が、{cell}%か{cell}掛か、わかりません。単位を書いてください")
    percent = number if unit == "%" or number >= 10 else number * (10 if unit and number >= 1 else 100)
    if not 0 < percent <= 100:
        raise ValueError(f"掛率「{cell}」が、0〜100%の範囲にありません")
    return max(1, round(percent * 100))


def as_number(cell: str) -> Decimal | None:
    """A cell's sum with no unit applied, if it is one."""
    try:
        return parse_price(cell).yen
    except ValueError:
        return None


def is_rate(cell: str) -> bool:
    return bool(re.fullmatch(r"\d?\.\d+|\d{1,2}(\.\d+)?|100|[\d.]+ ?(%|掛け?|割)|\d[掛割]\d分?", cell))


def is_figure(cell: str) -> bool:
    return bool(cell) and (is_rate(cell) or bool(_SUM.fullmatch(cell.replace(" ", ""))))
