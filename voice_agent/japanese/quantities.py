"""Numbers with their units: lengths in millimetres, and yen."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal

from voice_agent.japanese.numbers import Number
from voice_agent.japanese.phrase import Phrase

_LENGTH_UNIT = re.compile(
    "、?(?:(?P<mm>みり(?:めえとる|めえたあ)?|MM)|(?P<cm>せんち(?:めえとる|めえたあ)?|CM)|(?P<m>めえとる|めえたあ?|M(?![A-Z])))"
)
_MILLIMETRES = {"mm": 1, "cm": 10, "m": 1000}
# Matched on the written text, as readings like かい and ねん also begin particles.
_COUNTER = re.compile(
    "[回枚個階号年時分秒月日円人本台番軒件歳度坪畳帖段つ%]|[かヶケ箇][所月]|トン|キロ|インチ|尺|寸|間(?!口)"
)
_OTHER_UNIT = re.compile("しゃく|すん|いんち|きろ")
_MINUS = re.compile("(?:まいなす、?|(?<![0-9A-Z])-)$")


@dataclass(frozen=True)
class Quantity:
    value: int
    start: int
    end: int
    doubtful: bool = False


def find_lengths(phrase: Phrase, numbers: Sequence[Number]) -> list[Quantity]:
    """Lengths in millimetres. A bare number is millimetres; 2メーター20 and 8センチ5ミリ are one length each."""
    sound = phrase.sound
    lengths: list[Quantity] = []
    open_unit = 0  # the unit of the last length, while a smaller part may still follow it
    for number in numbers:
        unit = _LENGTH_UNIT.match(sound, number.end)
        scale = _MILLIMETRES[str(unit.lastgroup)] if unit else 0
        end = unit.end() if unit else number.end
        if not unit and (_COUNTER.match(phrase.text, phrase.offsets[end]) or _OTHER_UNIT.match(sound, end)):
            continue
        if lengths and scale < open_unit and sound[lengths[-1].end : number.start] in ("", "、", "と", "とんで"):
            part = number.value * (scale or (10 if open_unit == 1000 and number.value < 100 else 1))
            if part < open_unit:
                whole = lengths.pop()
                # 1メートル5 is 1050 to some speakers and 1500 to others.
                doubtful = whole.doubtful or part % 1 != 0 or (not unit and open_unit == 1000 and number.value < 10)
                lengths.append(Quantity(whole.value + int(part), whole.start, end, doubtful))
                open_unit = scale
                continue
        if not number.certain and not unit:
            continue
        value = number.value * (scale or 1)
        if unit and re.match("はん(?!た)", sound[end:]):
            value, end = value + Decimal(scale) / 2, end + 2
        doubtful = value % 1 != 0
        if doubtful and not unit:
            value *= 1000 if value < 10 else 10  # 1.7 is metres and 42.5 centimetres, subject to a question
        sign = -1 if _MINUS.search(sound[: number.start]) else 1
        lengths.append(Quantity(sign * round(value), number.start, end, doubtful))
        open_unit = scale
    return lengths


def find_yen(phrase: Phrase, numbers: Sequence[Number]) -> list[Quantity]:
    """Sums of money: numbers followed by 円, or of 10,000 and more."""
    return [
        Quantity(int(number.value), number.start, number.end)
        for number in numbers
        if number.certain and (number.value >= 10_000 or phrase.sound.startswith("えん", number.end))
    ]
