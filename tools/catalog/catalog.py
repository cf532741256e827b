"""The office's own price list once one is imported, and the fictional sample until then."""

import datetime
import tomllib
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import cache, cached_property, lru_cache
from itertools import islice
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from voice_agent.api import Names, Records, find_code, plain_code, read, sound_of

from .naming import telling_words
from .product import OTHER, Product, WorkItem

_COLLECTION, _WORK = "catalog", "catalog.work"
_SAMPLE = tomllib.loads(Path(__file__).with_name("sample.toml").read_text(encoding="utf-8"))
FEATURE_NAMES: dict[str, list[str]] = _SAMPLE["feature_names"]
_SMALL = 200  # up to this many products, all are candidates and names are matched loosely
_FEATURES_KEPT, _MOST_OF_A_SERIES, _MOST_PARTS = 40, 60, 5000
_NAME_SOUNDS = range(3, 41)
_PRODUCT, _WORK_ITEMS = TypeAdapter(Product), TypeAdapter(list[WorkItem])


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
        return _PRODUCT.validate_python(stored) if stored else None

    def on_sale(self, category: str) -> list[Product]:
        """Whole fixtures, cheapest first. Of a long list, the cheapest of each grade with each size or feature."""
        if category not in self._shelves:
            self._shelves[category] = list(map(_PRODUCT.validate_python, self._get(f"shelf/{category}") or ()))
        return self._shelves[category]

    @cached_property
    def _shelves(self) -> dict[str, list[Product]]:
        return {}

    def find(self, text: str) -> str | None:
        """The model of the product that the text names, by its number or by the sound of its name."""
        phrase = read(text)
        if product := self.by_model(find_code(phrase)):
            return product.model
        if (names := self._get("names")) is not None:
            found = _loose_names(tuple(map(tuple, names))).find(phrase) if names else []
            return max(found, key=lambda mention: (mention.end - mention.start, mention.start)).value if found else None
        return self._longest(text, "name")

    def series(self, text: str) -> list[Product]:
        """Of a long list, fixtures whose names begin with a word of the text. They need not be on the shelves."""
        models = self._longest(text, "series") if self.size > _SMALL else None
        return list(filter(None, map(self.by_model, models or ())))

    def _longest(self, text: str, index: str) -> Any:
        sound = sound_of(text)[:100]
        pieces = (sound[at : at + size] for size in reversed(_NAME_SOUNDS) for at in range(len(sound) - size + 1))
        return next(filter(None, (self._get(f"{index}/{piece}") for piece in pieces)), None)

    @cached_property
    def parts(self) -> dict[str, list[str]]:
        """The models of options, parts and doubtful rows, by name."""
        return dict(self._get("parts") or {})

    @cached_property
    def work(self) -> list[WorkItem]:
        """The firm's usual work. The sample's serves only beside the sample's products."""
        own = self._records.get(_WORK, "items")
        return _WORK_ITEMS.validate_python(own if own is not None else _SAMPLE["work"] * self.is_sample)

    @property
    def has_own_work(self) -> bool:
        return self._records.get(_WORK, "items") is not None

    @staticmethod
    def replace(records: Records, products: Sequence[Product], source: str, date: datetime.date) -> None:
        records.load(_COLLECTION, _index(products, source, date), replacing="")

    @staticmethod
    def replace_work(records: Records, work: list[WorkItem]) -> None:
        records.load(_WORK, [("items", _WORK_ITEMS.dump_python(work, mode="json"))])


@lru_cache(maxsize=2)
def _loose_names(names: tuple[tuple[str, str], ...]) -> Names[str]:
    return Names((name, model) for name, model in names if telling_words(name))


@cache
def _sample_index() -> Mapping[str, Any]:
    return dict(_index(list(map(_PRODUCT.validate_python, _SAMPLE["products"])), _SAMPLE["source"], _SAMPLE["date"]))


def _stored(product: Product) -> Any:
    return _PRODUCT.dump_python(product, mode="json", exclude_defaults=True)


def _index(products: Sequence[Product], source: str, date: datetime.date) -> Iterator[tuple[str, Any]]:
    yield "about", {"source": source, "date": date.isoformat(), "size": len(products)}
    yield from ((f"model/{plain_code(product.model)}", _stored(product)) for product in products)
    yield from _names(products)
    parts: dict[str, list[str]] = {}
    for product in islice((p for p in products if p.category == OTHER or p.is_doubtful), _MOST_PARTS):
        parts.setdefault(product.name, []).append(product.model)
    yield "parts", parts
    for category in {product.category for product in products} - {OTHER}:
        priced = [p for p in products if p.category == category and p.price and not p.is_doubtful]
        priced.sort(key=lambda product: product.price or 0)
        yield f"shelf/{category}", list(map(_stored, priced if len(priced) <= _SMALL else _shortlist(priced)))


def _names(products: Sequence[Product]) -> Iterator[tuple[str, Any]]:
    """A product is known by its whole name, and a fixture also by the first word of it."""
    usual_first = sorted(products, key=lambda p: (p.list_price is None, p.oddness, p.list_price or 0))
    names: dict[str, tuple[str, str]] = {}
    series: dict[str, dict[object, str]] = {}
    features = set(map(sound_of, {feature for product in products for feature in product.features}))
    for product in usual_first:
        if not (words := telling_words(product.name)):
            continue
        is_fixture = product.category != OTHER
        for written in ("".join(words) if is_fixture else product.name, *words[:is_fixture]):
            if len(spoken := sound_of(written)) in _NAME_SOUNDS and spoken not in features:
                names.setdefault(spoken, (written, product.model))
        if is_fixture and len(its := series.setdefault(sound_of(words[0]), {})) < _MOST_OF_A_SERIES:
            its.setdefault((words, product.fitting), product.model)
    if len(products) <= _SMALL:
        yield "names", list(names.values())
    else:
        yield from ((f"name/{spoken}", model) for spoken, (_, model) in names.items())
        yield from ((f"series/{spoken}", list(models.values())) for spoken, models in series.items())


def _shortlist(cheapest_first: Sequence[Product]) -> list[Product]:
    counts = Counter(feature for product in cheapest_first for feature in product.features)
    common = {feature for feature, _ in counts.most_common(_FEATURES_KEPT)}
    seen: set[tuple[int, object]] = set()
    shortlist = []
    for product in cheapest_first:
        offers = {(product.grade, feature) for feature in (product.fitting, *common & set(product.features))}
        if offers - seen:
            seen |= offers
            shortlist.append(product)
    return shortlist
