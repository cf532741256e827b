"""What the synthetic speakers say: the router's own examples, with fresh numbers, model numbers and names."""

import random
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from training import corpus, trades
from voice_agent.agent.examples import Example
from voice_agent.agent.labels import APPROVE, IGNORE, REJECT
from voice_agent.japanese.codes import LETTER_NAMES
from voice_agent.japanese.phrase import KANJI_NUMERALS, read
from voice_agent.japanese.speakable import speakable

_SHARES = {
    "number": 24, "term": 16, "bare": 7, "code": 4, "survey": 18, "answer": 4, "aside": 5,
    "showroom": 8, "calendar": 4, "trade": 10,
}  # fmt: skip
_OWN_SHARE = 50
_DIGITS = ("ゼロ マル", "イチ", "ニー ニ", "サン", "ヨン", "ゴー ゴ", "ロク", "ナナ", "ハチ", "キュー")
_CODE = re.compile(r"[A-Z][A-Z0-9-]*[0-9][A-Z0-9-]*")
_NUMBER = re.compile(r"(?<![A-Z0-9.:-])[0-9]{2,4}(?![0-9A-Z.:月日時分])")
_LONGEST = 24  # characters
_FRAMES = (
    "{thing}の{measure}{n}", "{thing}の{measure}が{n}", "{thing}の{measure}は{n}ミリ", "{thing}、{measure}{n}",
    "{thing}と{other}", "{thing}から{other}まで{n}", "{thing}は{other}の横", "{thing}と{other}も交換",
)  # fmt: skip
_UNITS = ("", "", "", "", "ミリ", "センチ", "です", "万", "号", "個", "本", "枚", "円", "キロ", "尺", "度", "分", "番")


class Line(NamedTuple):
    spoken: str
    written: str
    pack: str


def lines(rng: random.Random, own_pack: str | None = None) -> Iterator[Line]:
    """Endless. Numbers get the largest share, since no language model can guess them."""
    terms = corpus.toolbox_of("survey").packs["survey"].terms
    things, measures = (in_turn(sorted(terms[kind]), rng) for kind in ("things", "measures"))
    pools = {name: in_turn(pool, rng) for name, pool in _pools(own_pack).items()}
    shares = _SHARES | ({"own": _OWN_SHARE} if own_pack else {})
    while True:
        (name,) = rng.choices(list(shares), list(shares.values()))
        if name == "bare":
            pack, text = "survey", f"{rng.choice([rng.randrange(11), rng.randrange(100), _length(rng)])}"
            text += rng.choice(_UNITS)
        elif name == "term":
            words = {"thing": next(things), "other": next(things), "measure": next(measures), "n": _length(rng)}
            pack, text = "survey", rng.choice(_FRAMES).format(**words)
        else:
            pack, text = next(pools[name])
            text = _NUMBER.sub(lambda found: _like(found[0], rng), _CODE.sub(lambda _: _code(rng), text))
        yield Line(_as_said(text, rng), as_written(text), pack)


def as_written(text: str) -> str:
    return re.sub("[?!。…]+ ?", "、", read(text).text).strip("、 ")


def in_turn[T](items: Sequence[T], rng: random.Random) -> Iterator[T]:
    while True:
        yield from rng.sample(items, len(items))


def _pools(own_pack: str | None) -> dict[str, list[tuple[str, str]]]:
    pools: dict[str, dict[str, str]] = {}
    for pack in (*corpus.PACKS[:3], *trades.NAMES, *filter(None, [own_pack])):
        for example in (example for scene in corpus.scenes(pack) for example in scene):
            for each in (example, *example.pieces):
                text = each.plain.strip("、")
                # Whisper should keep its kanji, which a synthesizer also reads better, and write numbers in digits.
                is_spelled = re.search("[ァ-ヶ一-鿿]", text) or len(text) < 8
                if 0 < len(text) <= _LONGEST and is_spelled and not re.search(f"[{KANJI_NUMERALS}]{{2}}", text):
                    pool = "own" if pack == own_pack and not example.general else _pool(pack, each)
                    pools.setdefault(pool, {}).setdefault(text, pack)
    return {name: [(pack, text) for text, pack in pool.items()] for name, pool in pools.items()}


def _pool(pack: str, example: Example) -> str:
    if example.label in (APPROVE, REJECT):
        return "answer"
    if example.general or example.label == IGNORE:
        return "aside"
    if _CODE.search(example.plain):
        return "code"
    if pack in trades.NAMES:
        return "trade"
    return "number" if pack == "survey" and _NUMBER.search(example.plain) else pack


def _length(rng: random.Random) -> int:
    """Unround values, and those with a zero inside, must be heard as said."""
    if rng.random() < 0.08:
        return rng.choice([0, 1000, 2000]) + rng.choice([rng.randrange(1, 10) * 100, 0]) + rng.randrange(1, 10)
    return rng.randrange(100, rng.choice([1000, 2000, 3000, 3000, 3000, 10_000]), rng.choice([1, 1, 5, 10, 10, 50]))


def _like(number: str, rng: random.Random) -> str:
    """Mostly as many digits, but anywhere in their range: an implausible value must be heard as said."""
    if len(number) == 2:
        return str(rng.randrange(10, 100, rng.choice([1, 5])))
    while len(str(value := _length(rng))) != len(number) and rng.random() < 0.95:
        pass
    return str(value)


def _code(rng: random.Random) -> str:
    def letters(low: int, high: int) -> str:
        return "".join(rng.choices("ABCDEFGHJKLMNPQRSTUVWXYZ", k=rng.randint(low, high)))

    return f"{letters(1, 3)}{rng.randrange(10, 10 ** rng.choice([3, 4, 4]))}{letters(0, 3)}"


def _as_said(text: str, rng: random.Random) -> str:
    """A model number's digits are said one by one or as a number, and now and then so is a measurement."""

    def digits(found: re.Match[str]) -> str:
        return "".join(rng.choice(_DIGITS[int(digit)].split()) for digit in found[0])

    def code(found: re.Match[str]) -> str:
        spelled = re.sub("[0-9]+", digits, found[0]) if rng.random() < 0.6 else found[0]
        return re.sub("[A-Z]", lambda letter: rng.choice(LETTER_NAMES[letter[0]].split()), spelled)

    text = _CODE.sub(code, text)
    if rng.random() < 0.08:
        text = re.sub(r"(?<![0-9.])[0-9]{3,4}(?![0-9ァ-ヶ一-鿿])", digits, text)
    return speakable(text)
