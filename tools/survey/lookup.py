"""Answers about products, from the catalogue alone. The tool is already chosen; words here only narrow the answer."""

import datetime
import re
from collections.abc import Mapping
from typing import Any

from voice_agent.api import Ask, Names, Reply, find_code, find_numbers, plain_code, read, yen

from .catalog import CATALOG, CATEGORIES, Product
from .estimate import Lines

_TOPICS = Names(
    (name, topic)
    for topic, names in {
        "parts": "部品 修理 パーツ 直せ 直る 後継 廃番 廃盤 生産終了 まだ作",
        "stock": "在庫 納期 何日 なんにち 届く すぐ いつ 入荷 取り寄せ",
        "cheaper": "安い 安く 安め 安か 手頃 下のグレード 最安",
        "better": "上のグレード 高級 上位 最上級 ハイグレード いいやつ",
        "most": "一番 いちばん 最安 最上級",
        "other": "ほかに 他に ほかの 他の 別の 違うの",
        "recommend": "おすすめ お勧め 人気 売れ どんな",
        "price": "いくら 値段 価格 定価 なんぼ 金額",
    }.items()
    for name in names.split()
)
_PRODUCTS = Names((product.name, product.model) for product in CATALOG.products)
_FEATURES = {
    category: Names(
        (name, feature)
        for product in CATALOG.products
        if product.category == category
        for feature in product.features
        if not re.search(r"\d", feature)
        for name in (feature, *CATALOG.feature_names.get(feature, ()))
    )
    for category in {product.category for product in CATALOG.products}
}
_SOURCE = f"{CATALOG.source}、{CATALOG.date.year}年{CATALOG.date.month}月{CATALOG.date.day}日時点です。"


def answer(
    query: str,
    category: str | None,
    focus: Mapping[str, Any],
    installed: list[str],
    estimate: Lines,
    today: datetime.date,
) -> Reply:
    """`installed` holds the model numbers recorded for what is in the house, newest last."""
    phrase = read(query)
    topics = {mention.value for mention in _TOPICS.find(phrase) if mention.exact}
    shown = CATALOG.by_model(focus.get("product") or "")
    shown = shown if shown and category in (None, shown.category) else None
    code = find_code(phrase)
    model = next((mention.value for mention in _PRODUCTS.find(phrase)), None)
    model = model or (code if code and re.match("[A-Z]{2}.*[0-9]", code) and not code.startswith("UB") else None)
    if not model and "parts" in topics and not shown:
        if not installed:
            return Reply("型番がわからないため、お答えできません。先に型番を記録してください。", focus={"category": category})
        model = installed[-1]
    if model:
        product = CATALOG.by_model(model)
        if product is None:
            text = f"{plain_code(model)}は、カタログにないため、わかりません。"
            return Reply(text, focus={"category": category, "product": None})
        return _tell(product, topics, today)
    category = category or (shown.category if shown else None)
    if category is None:
        raise Ask("どの設備についてですか？", "category")

    products = CATALOG.on_sale(category)
    wanted = {mention.value for mention in _FEATURES[category].find(phrase)}
    for size in (str(number.value) for number in find_numbers(phrase) if number.certain and number.value > 9):
        sized = {f for product in products for f in product.features if re.sub(r"\D", "", f) in (size, size + "0")}
        if not sized and not wanted:
            return _none_like_that(category)
        wanted |= sized
    if shown and not wanted and not topics & {"cheaper", "better", "other", "recommend"}:
        return _tell(shown, topics, today)
    products = [product for product in products if wanted <= set(product.features)]
    if "other" in topics:
        products = [product for product in products if product.model not in focus.get("told", ())]
    grade = shown.grade if shown else estimate[category].grade if category in estimate else 3
    if topics & {"cheaper", "better"}:
        direction = -1 if "cheaper" in topics else 1
        products = [product for product in products if (product.grade - grade) * direction > 0 or "most" in topics]
        grade = grade + direction * (9 if "most" in topics else 1)
    if not products:
        return _none_like_that(category)
    usual = CATALOG.of_grade
    best = min(products, key=lambda p: (abs(p.grade - grade), "most" not in topics and p != usual(category, p.grade)))
    # With no word of the question understood, the product is a suggestion and must not pass for an answer.
    lead = "" if wanted or topics else "その条件は、わかりません。標準的なのは、"
    reply = _tell(best, topics, today, wanted, lead)
    told = [*focus.get("told", ()), best.model] if "other" in topics else [best.model]
    return Reply(reply.text, focus={**reply.focus, "told": told})


def _none_like_that(category: str) -> Reply:
    text = f"条件に合う{CATEGORIES.name(category)}は、見つかりません。{_SOURCE}"
    return Reply(text, focus={"category": category, "product": None})


def _tell(
    product: Product, topics: set[str], today: datetime.date, wanted: set[str] | None = None, lead: str = ""
) -> Reply:
    facts = []
    if product.list_price is None:
        facts.append("生産終了です。")
    if "parts" in topics or product.list_price is None:
        until = f"{product.parts_until.year}年{product.parts_until.month}月"
        facts.append(f"部品は{until}まで出ます。" if today <= product.parts_until else f"部品は{until}で終了しています。")
        if successor := CATALOG.by_model(product.successor or ""):
            facts.append(f"後継は{successor.name}です。")
            return Reply(
                f"{product.name}、{''.join(facts)}{_SOURCE}",
                focus={"category": product.category, "product": successor.model},
            )
    elif "stock" in topics:
        facts.append(f"{f'在庫{product.stock}台' if product.stock else '在庫なし'}、納期は{product.lead_days}日です。")
    if product.list_price is not None and ("price" in topics or not facts):
        features = sorted(product.features, key=lambda feature: feature not in (wanted or ()))[:2]
        facts.append(f"{'' if 'price' in topics else '、'.join(features) + '。'}定価は税抜き{yen(product.list_price)}です。")
    text = f"{lead}{product.name}、{''.join(facts)}{_SOURCE}"
    return Reply(text, focus={"category": product.category, "product": product.model})
