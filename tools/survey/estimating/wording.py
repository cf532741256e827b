"""What some words name among the fixtures, the price list and the estimate's lines. The tool is already chosen."""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from voice_agent.api import Names, read, sound_of

from ...catalog import CATEGORIES, Product
from ...catalog.lookup import wanted_features
from ...catalog.naming import by_name, likeness, likest
from ...catalog.product import OTHER, WorkItem
from ..visit import Visit
from .fit import room_for
from .places import Place
from .plan import HOME, ROUNDING, Estimate, Line

LABOUR = {"labour": "工事費", "disposal": "撤去処分費"}
_SHORTEST_STEM = 4
_OF_ANY_LINE = re.compile(
    "工事|費用?|交換|取り?付け?|設置|追加|一式|既存|浴室|風呂|洗面[所台]?|トイレ|キッチン|給湯器|[のへと](?=[^ぁ-ん])"
)


@cache
def _categories() -> Names[str]:
    return Names((name, str(option.value)) for option in CATEGORIES.options for name in option.names)


def categories_in(words: str) -> list[str]:
    return list(dict.fromkeys(mention.value for mention in _categories().find(read(words)) if mention.exact))


def without_rooms(visit: Visit, name: str) -> str:
    """What is left of a name once its floor, room and fixture are taken out."""
    phrase = read(visit.rooms.without_floor(name))
    found = [
        m for m in (*_categories().find(phrase), *visit.sheet.room_words.find(phrase)) if m.end - m.start > 2 or m.exact
    ]
    taken = {position for mention in found for position in range(mention.start, mention.end)}
    rest = "".join(phrase.written(at, at + 1) for at in range(len(phrase.sound)) if at not in taken)
    return rest.removeprefix("お").strip("の").removesuffix("本体")


def place_named(visit: Visit, category: str, words: str) -> Place:
    room = visit.rooms.of_kind(HOME[category], words, visit.room.key) or room_for(visit, category)
    return Place(visit, category, room)


def fixtures_named(visit: Visit, category: str | None, words: str) -> list[Product]:
    """By a part of the name, narrowed by any size that is said."""
    catalog = visit.catalog
    shelves = [product for each in ([category] if category else HOME) for product in catalog.on_sale(each)]
    named = by_name([*shelves, *(p for p in catalog.series(words) if category in (None, p.category))], words)
    sizes = {
        feature for feature in wanted_features(words, named) or () if feature[-1].isdigit() or feature[0].isdigit()
    }
    return [product for product in named if sizes <= set(product.features)]


class ProductDirectory:
    """Of the products that some words could mean, it finds one that fits."""

    def __init__(self, visit: Visit) -> None:
        self._visit = visit

    def __contains__(self, model: object) -> bool:
        return model in self._visit.catalog

    def find(self, text: str) -> str | None:
        product = self._visit.catalog.by_model(self._visit.catalog.find(text))
        if product and product.category == OTHER and not (by_name([product], text) or _is_by_number(product, text)):
            return None  # 給湯器 is not 給湯器リモコン
        if product is None or product.category == OTHER or not (named := fixtures_named(self._visit, None, text)):
            return product.model if product else None
        category = next((c for c in categories_in(text) if any(p.category == c for p in named)), named[0].category)
        place, alike = place_named(self._visit, category, text), [p for p in named if p.category == category]
        best = place.best([p for p in alike if not place.space.misfit(p)] or alike)
        return product.model if _is_by_number(product, text) or not best or not product.price else best.model


def _is_by_number(product: Product, text: str) -> bool:
    return product.model.replace("-", "") in read(text).text.upper().replace("-", "")


def listed(visit: Visit, name: str) -> list[Product | WorkItem]:
    """The options, parts and usual work that a name means about equally."""
    catalog = visit.catalog
    if product := catalog.by_model(name):
        return [product]
    work = {item.name: item for item in catalog.work}
    names = likest(name, [*work, *catalog.parts]) or likest(without_rooms(visit, name), [*work, *catalog.parts])
    parts = list(
        filter(None, (catalog.by_model(model) for each in names[:20] for model in catalog.parts.get(each, ())[:20]))
    )
    family = next(iter(categories_in(name)), "") or next((c for c, kind in HOME.items() if kind == visit.room.kind), "")
    parts = [part for part in parts if part.goes_with == family] or parts
    return [*(work[each] for each in names if each in work), *([p for p in parts if p.price] or parts)]


class Target(NamedTuple):
    """Something in the estimate that has a name."""

    name: str
    kind: str  # work, discount, line, or one of a line's `LABOUR`
    line: Line | None = None


def _targets(plan: Estimate) -> Iterator[Target]:
    yield from (Target(name, "work") for name in plan.work)
    yield from (Target(name, "discount") for name in plan.reductions)
    for line in plan.lines.values():
        yield Target(own := line.label if line.is_fixture else line.product.name, "line", line)
        yield from (Target(f"{own}の{name}", kind, line) for kind, name in LABOUR.items())


def targets_named(visit: Visit, plan: Estimate, name: str) -> list[Target]:
    """One, unless the name suits several equally."""
    targets = list(_targets(plan))
    if exact := [target for target in targets if sound_of(target.name) == sound_of(name)]:
        return exact[:1]
    rest, categories = without_rooms(visit, name), categories_in(name)
    key = place_named(visit, categories[-1], name).key if categories else ""
    its = {target.kind: target for target in targets if target.line and target.line.key == key}
    if categories and not rest:
        return [its["line"]] if its else []
    free = {t.name: t for t in targets if not t.line and not is_of_another_room(visit, t.name, name)}
    free |= {t.line.product.name: t for t in targets if t.line and t.kind == "line"}
    rounding = [ROUNDING] * (
        ROUNDING in free and bool(likest(name[:3], ["端数", "はすう", "切り捨", "丸め", "きりす"]))
    )
    found = rounding or likest(name, free) or likest(rest, (n for n in free if not categories_in(n) or not categories))
    labour = {"labour": ("工事", "工事費", "工事代", "工賃", "取付", "設置", "手間", "施工"), "disposal": ("撤去処分",)}
    own = [its[kind] for kind, words in labour.items() if its and any(likeness(rest, word) >= 0.8 for word in words)]
    return [free[each] for each in found] or own


def is_of_another_room(visit: Visit, line: str, words: str) -> bool:
    """トイレのクロス is not 洗面所のクロス."""
    its, said = ({m.value for m in visit.sheet.room_words.find(read(each)) if m.exact} for each in (line, words))
    return bool(its and said and its.isdisjoint(said))


def part_named_like_a_category(visit: Visit, words: str) -> str | None:
    """ウォシュレット and 便座 may mean the toilet, but a list may sell one on its own."""
    own = {option.names[0] for option in CATEGORIES.options}
    said = [name for option in CATEGORIES.options for name in option.names if name in words and name not in own]
    said = [name for name in said if not visit.sheet.room_words.find(read(name))]
    return next((part for part in visit.catalog.parts if part.split()[0] in said), None)


def targets_in(plan: Estimate, words: str) -> list[Target]:
    """Where the name's ends are not known: the free lines with the most of their names in the words."""
    free = [t for t in _targets(plan) if not (t.line and (t.line.is_fixture or t.kind in LABOUR))]
    scores = [_shared(target.name, words) for target in free]
    return [target for target, score in zip(free, scores, strict=True) if score == max(scores) > 0]


def _shared(name: str, words: str) -> int:
    """In sounds. A word that any line or room might have counts for nothing."""
    if sound_of(name) in sound_of(words):
        return len(sound_of(name)) + 1
    name = _OF_ANY_LINE.sub(" ", read(name).text)
    runs = re.findall("[一-鿿]{2,}|[ァ-ー]{2,}|[A-Z]{2,}|[一-鿿][ぁ-ん]{1,2}", name)
    pieces = {run[at:end] for run in runs for at in range(len(run)) for end in range(at + 2, len(run) + 1)}
    written = [
        p for p in pieces if p in read(words).text and (p in runs or not re.fullmatch("[ァ-ー]+|.[のへとをが].?", p))
    ]
    stems = [own[:size] for own in map(sound_of, name.split()) for size in range(_SHORTEST_STEM, len(own) + 1)]
    heard = [stem for stem in stems if stem in sound_of(words)]
    return max(map(len, (*map(sound_of, written), *heard)), default=0)
