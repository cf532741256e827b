"""How a price list was read, for a page and for a terminal."""

from collections import Counter
from typing import Any

from ..product import CATEGORIES, OTHER, Product
from . import PriceList
from .columns import Column
from .headings import IGNORED, MONEY, ROLES

KINDS = {str(option.value): option.names[0] for option in CATEGORIES.options} | {OTHER: "部材・オプション"}
_OF_LABOUR = "工事は、名前を言うと見積に入ります。設備に自動で付く工事費と撤去処分費は、会社の設定のほうです。"
_SHOWN_OF_A_KIND, _MOST_DOUBTS = 2, 50


def summary(prices: PriceList, shown: int = _SHOWN_OF_A_KIND) -> dict[str, Any]:
    """It holds costs, so it is for the office alone."""
    by_kind = {kind: [p for p in prices.products if p.category == kind and not p.is_doubtful] for kind in KINDS}
    doubts = [product for product in prices.products if product.is_doubtful]
    counts = {KINDS[kind]: len(its) for kind, its in by_kind.items()} | {
        "要確認": len(doubts),
        "工事": len(prices.work),
    }
    tables: dict[str, dict[str, Any]] = {}
    for sheet, columns in prices.tables:
        described = list(map(_column, columns))
        same = tables.setdefault(repr([{**c, "sample": 0} for c in described]), {"sheets": [], "columns": described})
        same["sheets"] += [sheet] * (sheet not in ("", *same["sheets"]))
    return {
        "tables": list(tables.values()),
        "questions": prices.questions,
        "counts": {name: count for name, count in counts.items() if count},
        "rows": [_row(p) for p in (*doubts[:_MOST_DOUBTS], *(p for its in by_kind.values() for p in its[:shown]))],
        "work": [{"name": item.name, "unit": item.unit, "price": item.price} for item in prices.work[:shown]],
        "remarks": _remarks(prices, len(doubts)),
    }


def _column(column: Column) -> dict[str, Any]:
    is_money = column.role in MONEY and not column.holds_rates
    return {
        "heading": column.heading,
        "sample": column.cells[:3],
        "role": column.role,
        "tax": column.tax if is_money else None,
        "unit": column.unit if is_money else None,
        "why": column.why,
        "question": column.question,
    }


def _row(product: Product) -> dict[str, Any]:
    shown = ("model", "name", "category", "is_doubtful", "fitting", "list_price", "price_note", "sale_price")
    by_rate = product.list_price * product.rate // 10_000 if product.list_price and product.rate else None
    return {name: getattr(product, name) for name in shown} | {"cost": product.cost or by_rate}


def _remarks(prices: PriceList, doubts: int) -> list[str]:
    unpriced = Counter(product.price_note for product in prices.products if product.price is None)
    priced = [product for product in prices.products if product.price]
    sized = ("unit_bath", "vanity", "water_heater", "kitchen")
    counted = {
        "本体か部材か決められない商品（名前で指定したときだけ、見積に入ります）": doubts,
        "サイズがわからない本体（寸法に合うか、確かめられません）": sum(
            p.category in sized and not p.sizes for p in priced
        ),
        "掛率も仕入値もない商品（設定の掛率を使います）": sum(not (p.rate or p.cost) for p in priced),
        "仕入値が売価を超える商品": sum((p.cost or 0) > (p.sale_price or p.list_price or 0) for p in priced),
        **{f"{note}の商品（見積には入りません）": count for note, count in unpriced.items()},
        "見出し、注記、小計など、商品でない行": prices.passed_over,
    }
    unread = [f"表のないシート：{'、'.join(prices.unread_sheets)}"] * bool(prices.unread_sheets)
    return (
        [f"{what}：{count:,}" for what, count in counted.items() if count] + unread + [_OF_LABOUR] * bool(prices.work)
    )


def as_text(prices: PriceList) -> str:
    report, lines = summary(prices), []
    for table in report["tables"]:
        lines.append(f"列の読み方{''.join(f'［{sheet}］' for sheet in table['sheets'])}")
        used = [column for column in table["columns"] if column["role"] != IGNORED]
        for column in used:
            how = "、".join(filter(None, (column["tax"], column["unit"], column["why"])))
            lines.append(f"  {column['heading']} → {ROLES[column['role']]}（{how}）")
        if ignored := [column["heading"] for column in table["columns"] if column not in used]:
            lines.append(f"  使わない列：{'、'.join(ignored)}")
    lines += ["読み取った行の例（税抜）"] * bool(report["counts"])
    for row in report["rows"]:
        sums = {"定価": row["list_price"], "仕入": row["cost"], "売価": row["sale_price"]}
        priced = " ".join(f"{name}{amount:,}円" for name, amount in sums.items() if amount) or row["price_note"]
        kind = KINDS[row["category"]] + "？ 要確認" * row["is_doubtful"]
        lines.append("  " + " ".join([f"［{kind}］", row["model"], row["name"], *row["fitting"], priced]))
    lines += [f"  ［工事］ {item['name']} {item['price']:,}円/{item['unit']}" for item in report["work"]]
    counts = "、".join(f"{name} {count:,}" for name, count in report["counts"].items())
    return "\n".join([*lines, *report["remarks"] * bool(counts), *[f"件数：{counts}"] * bool(counts)])
