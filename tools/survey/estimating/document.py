"""The estimate that the homeowner gets."""

import datetime
import re
from typing import Any

from ..visit import Visit
from . import keeping
from .showing import OTHER_WORK, for_the_homeowner
from .wording import LABOUR

_COMPANY = re.compile("会社|法人|組合|[(（][株有][)）]|[㈱㈲]|不動産|工務店|商事|商店")
_NOT_OF_THE_NAME = re.compile(
    r"\s*(さん|さま|様|殿|御中)?\s*(の)?\s*(お宅|ご自宅|おうち|お家|(?<=[ん様まの])[宅家]|とこ|ところ|邸|んち|現場)?$"
)
_PRINTED_UNITS = {"m2": "㎡", "m3": "㎥"}


def customer(visit: Visit) -> str:
    """The name alone: 田中, of 田中さんのお宅."""
    return _NOT_OF_THE_NAME.sub("", visit.about["name"].strip(), count=1)


def addressee(visit: Visit) -> str:
    name = customer(visit)
    is_a_company = visit.about["name"].endswith("御中") or (
        _COMPANY.search(name) and not visit.about["name"].endswith("様")
    )
    return f"{name} {'御中' if is_a_company else '様'}" if name else "お客様"


def title(visit: Visit, kind: str) -> str:
    return f"{kind}_{addressee(visit).replace(' ', '') if customer(visit) else visit.title}_{visit.about['date']}"


def sections(visit: Visit, lines: list[dict[str, Any]]) -> dict[str, list[dict[str, Any]]]:
    """The printed rows: rooms in the order of the visit, and then trades."""
    order = [*(room.name for room in visit.rooms.all.values()), *(line.get("section") for line in lines), OTHER_WORK]
    grouped: dict[str, list[dict[str, Any]]] = {name: [] for name in order if name not in (None, OTHER_WORK)}
    for line in (line for line in lines if line["kind"] != "discount"):
        grouped.setdefault(line["section"], []).extend(_rows(line))
    return {name: rows for name, rows in grouped.items() if rows}


def _rows(line: dict[str, Any]) -> list[dict[str, Any]]:
    count, unit = line["quantity"], _PRINTED_UNITS.get(line["unit"], line["unit"])
    if line["kind"] == "work":
        return [
            {"name": line["name"], "quantity": count, "unit": unit, "price": line["price"], "amount": line["amount"]}
        ]
    listed = f"定価 {line['list_price']:,}円" if line["list_price"] else ""
    sizes = (size.replace("~", "〜") for size in line["fitting"] if size not in line["name"])
    goods = {
        "name": " ".join(
            [line["label"], line["name"]]
            if line["kind"] == "fixture" and line["label"] not in line["name"]
            else [line["name"]]
        ),
        "detail": "　".join(
            filter(None, (line["model"] * (line["model"] not in line["name"]), *sizes, listed, line["remark"]))
        ),
        "misfit": line["misfit"],
    }
    parts = [
        (goods, "goods"),
        *(({"name": f"同上 {name}", "unit": "式"}, part) for part, name in LABOUR.items() if line[part]),
    ]
    return [
        {"quantity": count, "unit": unit, "price": line[part] // count, "amount": line[part], "part": part} | row
        for row, part in parts
    ]


def page(visit: Visit) -> bytes:
    from jinja2 import Environment, PackageLoader

    plan = keeping.load(visit)
    shown = for_the_homeowner(visit, plan)
    pages = Environment(loader=PackageLoader(__package__, "."), autoescape=True)
    pages.filters |= {
        "figure": lambda amount: "" if amount is None else f"{'▲' * (amount < 0)}{abs(amount):,}",
        "day": lambda day: f"{day.year}年{day.month}月{day.day}日",
    }
    return (
        pages.get_template("estimate.html")
        .render(
            visit=visit.about | {"id": visit.id},
            title=title(visit, "見積書"),
            addressee=addressee(visit),
            plan=shown,
            sections=sections(visit, shown["lines"]),
            issued=plan.date,
            valid_until=plan.date + datetime.timedelta(visit.rates.valid_days),
            firm=visit.rates,
        )
        .encode()
    )
