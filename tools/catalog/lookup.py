"""Answers about products, from the catalogue alone. The tool is already chosen; words here only narrow the answer."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any

from voice_agent.api import Ask, Context, Names, Reply, Signal, find_code, find_numbers, plain_code, read, yen

from .catalog import FEATURE_NAMES, Catalog
from .product import CATEGORIES, MIDDLE_GRADE, OTHER, Product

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
        "covers": "工事費 込み 取り付け 設置費 税 総額",
    }.items()
    for name in names.split()
)
CATEGORY_NAMES = {option.value: option.names[0] for option in CATEGORIES.options}
PRICE_COVERS = "本体だけの価格で、工事費と消費税は別です。"


@dataclass(frozen=True)
class Shown:
    """The products of the last answer, by model number."""

    cards: Sequence[str] = ()
    told: Sequence[str] = ()  # those that "another" must pass over


@dataclass(frozen=True)
class Lookup:
    catalog: Catalog
    context: Context
    installed: Sequence[str] | None = None  # model numbers recorded in the house, newest last; None off site
    grades: Mapping[str, int] = field(default_factory=dict)  # of what is in the estimate
    misfit: Callable[[Product], str | None] = lambda product: None
    offers: int = 1  # how many products one answer may name
    price_note: str = ""

    def answer(self, query: str, category: str | None) -> Reply:
        phrase = read(query)
        topics = {mention.value for mention in _TOPICS.find(phrase) if mention.exact}
        shown = self.catalog.by_model(self.context.focus.get("product"))
        shown = shown if shown and category in (None, shown.category) else None
        code = find_code(phrase)
        model = self.catalog.find(query) or (code if code and re.match("(?!UB)[A-Z]{2}.*[0-9]", code) else None)
        if not model and "parts" in topics and not shown and self.installed is not None:
            if not self.installed:
                text = "型番がわからないため、お答えできません。先に型番を記録してください。"
                return Reply(text, focus={"category": category})
            model = self.installed[-1]
        if model:
            product = self.catalog.by_model(model)
            text = f"{plain_code(model)}は、カタログにないため、わかりません。"
            return self._tell([product], topics) if product else _nothing(text, category)
        category = category or (shown.category if shown else None)
        if category is None:
            if topics == {"covers"}:
                return Reply(f"定価は、{PRICE_COVERS}")
            raise Ask("どの設備についてですか？", "category")
        wanted = wanted_features(query, self.catalog.on_sale(category))
        if shown and wanted == set() and not topics & {"cheaper", "better", "other", "recommend"}:
            return self._tell([shown], topics, lead="" if topics else "その点は、わかりません。")
        return self._search(category, wanted, topics, shown)

    def _search(self, category: str, wanted: set[str] | None, topics: set[str], shown: Product | None) -> Reply:
        products = [p for p in self.catalog.on_sale(category) if wanted is not None and wanted <= set(p.features)]
        told = self.context.state(Shown).told if "other" in topics else []
        products = [product for product in products if product.model not in told]
        grade = shown.grade if shown else self.grades.get(category, MIDDLE_GRADE)
        if topics & {"cheaper", "better"}:
            direction = -1 if "cheaper" in topics else 1
            products = [p for p in products if (p.grade - grade) * direction > 0 or "most" in topics]
            grade += direction * (9 if "most" in topics else 1)
        products.sort(key=lambda p: (abs(p.grade - grade), "most" not in topics and p.oddness))
        fitting = [product for product in products if not self.misfit(product)]
        if not fitting:
            reason = f"{products[0].name}がありますが、{self.misfit(products[0])}" if products else ""
            text = reason or f"条件に合う{CATEGORIES.name(category)}は、見つかりません。"
            return _nothing(text + self.catalog.citation, category)
        # With no word of the question understood, the product is a suggestion and must not pass for an answer.
        understood = bool(wanted or topics)
        lead = "" if understood else "その条件は、わかりません。標準的なのは、"
        reply = self._tell(fitting[: self.offers if wanted else 1], topics, wanted or set(), lead)
        cards = [product.model for product in fitting[:3]]
        signals = Signal.NONE if understood else Signal.UNANSWERED
        shown_now = Shown(cards, [*told, fitting[0].model])
        return replace(reply, data=f"{reply.text} models: {cards}", states=[shown_now], signals=signals)

    def _tell(self, products: list[Product], topics: set[str], wanted: set[str] | None = None, lead: str = "") -> Reply:
        first = products[0]
        sentences = [
            f"{product.name}、{''.join(self._facts(product, topics, wanted or set()))}" for product in products
        ]
        meant = self.catalog.by_model(first.successor) if first.discontinued else None
        text = (
            f"{lead}{'または、'.join(sentences)}{self.price_note if 'price' in topics else ''}{self.catalog.citation}"
        )
        category = None if first.category == OTHER else first.category
        cards = [product.model for product in (*products, meant) if product]
        focus = {"category": category, "product": (meant or first).model}
        return Reply(text, focus=focus, states=[Shown(cards)], data=f"{text} models: {cards}")

    def _facts(self, product: Product, topics: set[str], wanted: set[str]) -> list[str]:
        facts = [] if product.list_price else [f"{product.price_note}です。"]
        if "parts" in topics or product.discontinued:
            facts.append(self._parts(product))
            if successor := self.catalog.by_model(product.successor):
                facts.append(f"後継は{successor.name}です。")
        elif "stock" in topics:
            stock = {None: "在庫は、わかりません", 0: "在庫なし"}.get(product.stock, f"在庫{product.stock}台")
            facts.append(f"{stock}。" if product.lead_days is None else f"{stock}、納期は{product.lead_days}日です。")
        if product.list_price and (topics & {"price", "covers"} or not facts):
            features = sorted(product.features, key=lambda feature: feature not in wanted)[:2]
            facts += [f"{'、'.join(features)}。"] if features and not topics & {"price", "covers"} else []
            facts.append(f"定価は税抜き{yen(product.list_price)}です。")
            facts += [PRICE_COVERS] if "covers" in topics and not ("price" in topics and self.price_note) else []
        return facts + ([f"ただし、{reason}"] if product.list_price and (reason := self.misfit(product)) else [])

    def _parts(self, product: Product) -> str:
        if product.parts_until is None:
            return "部品の期限は、わかりません。"
        until = f"{product.parts_until.year}年{product.parts_until.month}月"
        return (
            f"部品は{until}まで出ます。"
            if self.context.now.date() <= product.parts_until
            else f"部品は{until}で終了しています。"
        )


def wanted_features(query: str, products: Sequence[Product]) -> set[str] | None:
    """None when a size is named that no product has."""
    phrase = read(query)
    features = {feature for product in products for feature in product.features}
    wanted = {mention.value for mention in _feature_names(frozenset(features)).find(phrase)}
    for size in (str(number.value) for number in find_numbers(phrase) if number.certain and 9 < number.value < 10**4):
        sized = {feature for feature in features if re.sub(r"\D", "", feature) in (size, size + "0")}
        if not sized and not wanted:
            return None
        wanted |= sized
    return wanted


def _nothing(text: str, category: str | None) -> Reply:
    return Reply(text, focus={"category": category, "product": None}, states=[Shown()], signals=Signal.UNANSWERED)


@lru_cache(maxsize=16)
def _feature_names(features: frozenset[str]) -> Names[str]:
    worded = (feature for feature in features if not re.search(r"\d", feature))
    return Names((name, feature) for feature in worded for name in (feature, *FEATURE_NAMES.get(feature, ())))


def card(product: Product) -> dict[str, Any]:
    """For a screen that the customer may see, so never with the purchase rate."""
    shown = ("model", "name", "category", "grade", "features", "list_price", "price_note", "stock", "lead_days")
    return {name: getattr(product, name) for name in shown}
