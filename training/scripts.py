"""What the synthetic speakers say: the router's own examples, with fresh numbers and model numbers."""

import random
import re
from collections.abc import Iterator
from typing import NamedTuple

from voice_agent.agent.arguments import Code, Integer, Text
from voice_agent.agent.examples import Example
from voice_agent.agent.labels import AMEND, APPROVE, REJECT, SEQUENCE
from voice_agent.agent.pack import Toolbox
from voice_agent.japanese.phrase import read, to_kana
from voice_agent.japanese.speakable import speakable
from voice_agent.routing.analysis import Analyzer
from voice_agent.routing.augment import swapped_names
from voice_agent.routing.fitted import training_examples

_DIGITS = ("ゼロ マル", "イチ", "ニー ニ", "サン", "ヨン", "ゴー ゴ", "ロク", "ナナ", "ハチ", "キュー")
_CODE = re.compile(r"[A-Z][A-Z0-9-]*[0-9][A-Z0-9-]*")
_LONGEST = 30  # characters


class Line(NamedTuple):
    spoken: str
    written: str


def lines(toolbox: Toolbox, rng: random.Random) -> Iterator[Line]:
    """Endless. Numbers get the largest share, since no language model can guess them."""
    analyze = Analyzer(toolbox)
    pools: dict[str, list[Example]] = {}
    for example in (each.pieces[0] if len(each.pieces) == 1 else each for each in training_examples(toolbox)):
        # All-hiragana lines would teach Whisper to drop kanji, and the synthesizer misreads them.
        if len(example.plain) <= _LONGEST and (re.search("[ァ-ヶ一-鿿0-9]", example.plain) or len(example.plain) < 8):
            pools.setdefault(_pool(example, toolbox), []).append(example)
    shares = {"number": 30, "code": 3, "command": 32, SEQUENCE: 6, "answer": 5, "other": 19}
    queues: dict[str, list[Example]] = {name: [] for name in pools}
    while True:
        if rng.random() < 0.05:
            number = str(rng.choice([rng.randrange(11), rng.randrange(100), rng.randrange(1, 10) * 100, _length(rng)]))
            written = number + rng.choice(["", "", "", "ミリ", "センチ", "です", "万"])
            yield Line(_say_digits(written, rng), written)
            continue
        (name,) = rng.choices(list(pools), [shares[name] for name in pools])
        queues[name] = queues[name] or rng.sample(pools[name], len(pools[name]))
        example = queues[name].pop()
        if rng.random() < 0.4:
            example = swapped_names(example, analyze(read(example.plain)), toolbox, rng) or example
        text = _CODE.sub(lambda _: _code(rng), read(example.plain).text)
        if name in ("number", SEQUENCE):
            text = re.sub(r"(?<![A-Z0-9.-])[0-9]{2,4}(?![0-9A-Z.])", lambda found: _like(found[0], rng), text)
        written = text.strip("。!? ").replace("?", "、")
        spoken = speakable(text) if _CODE.search(text) and rng.random() < 0.5 else _say_digits(text, rng)
        # Read from kana, the synthesizer puts accents and pauses in odd places, as people do.
        yield Line(to_kana(spoken) if rng.random() < 0.12 else spoken, written)


def _pool(example: Example, toolbox: Toolbox) -> str:
    tool = toolbox.tools.get(example.label)
    kinds = [tool.kind(name, example.arguments) for name in tool.required] if tool else []
    if any(isinstance(kind, Code) for kind in kinds):
        return "code"
    is_open_value = "value" in example.spans and not any(isinstance(kind, Text) for kind in kinds)
    if example.label == AMEND or is_open_value or any(isinstance(kind, Integer) for kind in kinds):
        return "number"
    if example.label in (APPROVE, REJECT):
        return "answer"
    return "command" if tool else SEQUENCE if len(example.pieces) > 1 else "other"


def _length(rng: random.Random) -> int:
    return rng.randrange(100, 3000, rng.choice([1, 5, 10, 10, 50]))


def _like(number: str, rng: random.Random) -> str:
    """Mostly as many digits, but anywhere in their range: an implausible value must be heard as said."""
    if len(number) == 2:
        return str(rng.randrange(10, 100, rng.choice([1, 5])))
    while len(str(value := _length(rng))) != len(number) and rng.random() < 0.95:
        pass
    return str(value)


def _code(rng: random.Random) -> str:
    def letters(low: int, high: int) -> str:
        return "".join(rng.choices("ABCDEFGHJKLMNPRSTUVWXYZ", k=rng.randint(low, high)))

    return f"{letters(2, 3)}{rng.randrange(10, 10 ** rng.choice([3, 4, 4]))}{letters(0, 4)}"


def _say_digits(text: str, rng: random.Random) -> str:
    def spell(found: re.Match[str]) -> str:
        return "".join(rng.choice(_DIGITS[int(digit)].split()) for digit in found[0])

    return re.sub(r"(?<![0-9.])[0-9]{3,4}(?![0-9万セメ])", spell, text) if rng.random() < 0.1 else text
