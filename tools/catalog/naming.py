"""Which products or lines some words name. People say a part of a name, and a recognizer spells it as it likes."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache

from rapidfuzz import fuzz

from voice_agent.api import Names, read, sound_of

from .product import CATEGORIES, Product

_CATEGORY_WORDS = sorted((name for option in CATEGORIES.options for name in option.names), key=len, reverse=True)
_UNTELLING = re.compile(
    "|".join([*_CATEGORY_WORDS, "バスルーム|ガス|ふろ|組み?合わ?せ|セット|サイズ|タイプ|シリーズ|本体|リフォーム用"])
)
_BREAK = re.compile(r"[\s・/()「」【】]+|(?<=[ぁ-ん]{3})(?=[ァ-ヶ])")
_PADDING = re.compile("(の?(工事|作業)?(費用?|代金?|料金?)|の?工事|の?(ひよお|こおじひ?|だい|ひ|ぶん|分|やつ|ほう))$")
_SURELY_NAMED = 6  # sounds, for a word that was heard only nearly


@lru_cache(maxsize=8192)
def telling_words(name: str) -> tuple[str, ...]:
    """Those that tell a product from others of its category."""
    words = _BREAK.split(_UNTELLING.sub(" ", name))
    return tuple(word for word in words if len(sound_of(word)) > 2 and not re.search(r"\d{3}|\d号", word))


@lru_cache(maxsize=16)
def _names(words: frozenset[str]) -> Names[str]:
    return Names((word, word) for word in words)


def by_name(products: Sequence[Product], text: str) -> list[Product]:
    """Those with most of their name in the text; none if no name is."""
    words = frozenset(word for product in products for word in telling_words(product.name))
    found = _names(words).find(read(text)) if words else []
    heard = {sound_of(m.value) for m in found if m.exact or m.end - m.start >= _SURELY_NAMED}
    scores = [sum(len(sound) for word in telling_words(p.name) if (sound := sound_of(word)) in heard) for p in products]
    best = max(scores, default=0)
    named = [product for product, score in zip(products, scores, strict=True) if score == best > 0]
    return [product for product in named if _marks(product.name) & _marks(text)] or named


def _marks(text: str) -> set[str]:
    """Such as the T of Tタイプ, which tells the models of a series apart."""
    return set(re.findall("[A-Z][A-Z0-9]*", read(text).text.upper()))


@lru_cache(maxsize=16384)
def _core(name: str) -> tuple[str, str]:
    """Written and by sound, without the 費 or 工事 that is said as often as not."""
    text = read(name).text.upper().replace(" ", "")
    core = shorter if len(sound_of(shorter := _PADDING.sub("", text))) > 1 else text
    return re.sub("[のりえけ]", "", core) if read(core).is_spelled else core, sound_of(core)


def likeness(said: str, name: str) -> float:
    """1 for the same name. Under a half, they are two things."""
    (written, sound), (its_written, its_sound) = _core(said), _core(name)
    if not (sound and its_sound):
        return 0
    if sound == its_sound or written == its_written:
        return 1
    share = min(len(sound), len(its_sound)) / max(len(sound), len(its_sound))
    letters = iter(its_written)
    is_abridged = read(said).is_spelled and all(letter in letters for letter in written)
    if (len(sound) > 2 and sound in its_sound) or (is_abridged and (len(written) > 1 or written in its_written)):
        return 0.8 + share / 10
    if len(its_sound) > 2 and its_sound in sound:
        return 0.6 + share / 10
    return 0.5 + share / 20 if fuzz.ratio(sound, its_sound) >= 80 else 0


def likest(said: str, names: Iterable[str]) -> list[str]:
    """The name that is meant, or those that are about equally like it."""
    scores = {name: score for name in names if (score := likeness(said, name))}
    best = max(scores.values(), default=0)
    return [name for name, score in scores.items() if int(score * 10) == int(best * 10)]
