"""The office's own price list once one is imported, and the fictional sample until then."""

import datetime
import re
import tomllib
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import cache, cached_property, lru_cache
from pathlib import Path
from typing import Any

from voice_agent.api import Names, Records, find_code, plain_code, read, sound_of

from .product import CATEGORIES, OTHER, Product

_COLLECTION = "catalog"
_SAMPLE = tomllib.loads(Path(__file__).with_name("sample.toml").read_text(encoding="utf-8"))
FEATURE_NAMES: dict[str, list[str]] = _SAMPLE["feature_names"]
_SMALL = 200  # up to this many products, all are candidates and names are matched loosely
_FEATURES_KEPT = 40
_NAME_SOUNDS = range(4, 41)
_CATEGORY_SOUNDS = {sound_of(name) for option in CATEGORIES.options for name in option.names}


class Catalog:
    """Every question is a few reads by key, however long the list is."""

    def __init__(self, records: Records) -> None:
        self._records = records
        own = records.get(_COLLECTION, "about")
        self.is_sample = own is None
        self._about: dict[str, Any] = own or _sample_index()["about"]
        self.source: str = self._about["source"]
        self.date = datetime.date.fromisoformat(self._about["date"])
        self.size: int = self._about["size"]

    def _get(self, key: str) -> Any:
        return _sample_index().get(key) if self.is_sample else self._records.get(_COLLECTION, key)

    @property
    def citation(self) -> str:
        return f"{self.source}、{self.date.year}年{self.date.month}月{self.date.day}日時点です。"

    def __contains__(self, model: object) -> bool:
        return isinstance(model, str) and self.by_model(model) is not None

    def by_model(self, model: str | None) -> Product | None:
        stored = self._get(f"model/{plain_code(model or '')}")
        return Product.model_validate(stored) if stored else None

    def on_sale(self, category: str) -> list[Product]:
        """Cheapest first. Of a long list, the cheapest of each grade with each feature."""
        if category not in self._shelves:
            self._shelves[category] = [Product.model_validate(p) for p in self._get(f"shelf/{category}") or ()]
        return self._shelves[category]

    @cached_property
    def _shelves(self) -> dict[str, list[Product]]:
        return {}

    def find(self, text: str) -> str | None:
        """The model of the product that the text names, by its number or by the sound of its name."""
        phrase = read(text)
        if product := self.by_model(find_code(phrase)):
            return product.model
        if names := self._get("names"):
            found = _loose_names(tuple(map(tuple, names))).find(phrase)
            return max(found, key=lambda mention: (mention.end - mention.start, mention.start)).value if found else None
        sound = sound_of(text)[:100]
        pieces = (sound[at : at + size] for size in reversed(_NAME_SOUNDS) for at in range(len(sound) - size + 1))
        return next(filter(None, (self._get(f"name/{piece}") for piece in pieces)), None)

    @staticmethod
    def replace(records: Records, products: Sequence[Product], source: str, date: datetime.date) -> None:
        records.load(_COLLECTION, _index(products, source, date), replacing="")


_loose_names = lru_cache(maxsize=2)(Names[str])


@cache
def _sample_index() -> Mapping[str, Any]:
    products = [Product.model_validate(product) for product in _SAMPLE["products"]]
    return dict(_index(products, _SAMPLE["source"], _SAMPLE["date"]))


def _index(products: Sequence[Product], source: str, date: datetime.date) -> Iterator[tuple[str, Any]]:
    def stored(product: Product) -> dict[str, Any]:
        return product.model_dump(mode="json", exclude_defaults=True)

    yield "about", {"source": source, "date": date.isoformat(), "size": len(products)}
    yield from ((f"model/{plain_code(product.model)}", stored(product)) for product in products)
    usual_first = sorted(products, key=lambda p: (p.list_price is None, p.oddness, p.list_price or 0))
    names: dict[str, tuple[str, str]] = {}
    sound = cache(sound_of)
    features = {sound(feature) for feature in {f for product in products for f in product.features}}
    for product in usual_first:
        words = re.split(r"[\s・/()]+", product.name)
        sounds = {"".join(map(sound, words)): product.name} | {sound(word): word for word in words}
        for spoken, written in sounds.items():
            if len(spoken) in _NAME_SOUNDS and spoken not in _CATEGORY_SOUNDS and spoken not in features:
                names.setdefault(spoken, (written, product.model))
    if len(products) <= _SMALL:
        yield "names", list(names.values())
    else:
        yield from ((f"name/{spoken}", model) for spoken, (_, model) in names.items())
    for category in {product.category for product in products} - {OTHER}:
        priced = sorted(
            (p for p in products if p.category == category and p.list_price), key=lambda p: p.list_price or 0
        )
        yield f"shelf/{category}", [stored(p) for p in (priced if len(priced) <= _SMALL else _shortlist(priced))]


def _shortlist(cheapest_first: Sequence[Product]) -> list[Product]:
    counts = Counter(feature for product in cheapest_first for feature in product.features)
    common = {feature for feature, _ in counts.most_common(_FEATURES_KEPT)}
    seen: set[tuple[int, str]] = set()
    shortlist = []
    for product in cheapest_first:
        offers = {
            (product.grade, feature) for feature in ("", f"odd{product.oddness}", *common & set(product.features))
        }
        if offers - seen:
            seen |= offers
            shortlist.append(product)
    return shortlist
