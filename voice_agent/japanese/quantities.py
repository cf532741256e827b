"""Numbers with their signs and units. Lengths become millimetres."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from decimal import Decimal

from voice_agent.japanese.numbers import Number
from voice_agent.japanese.phrase import Phrase

MILLIMETRES, YEN, COUNT, KILO = "mm", "円", "count", "キロ"
NUMBERED = "番"  # which one, and not how many
_LENGTH_UNIT = re.compile(
    "、?(?:(?P<mm>みり(?:めえとる|めえたあ)?|MM)|(?P<cm>せんち(?:めえとる|めえたあ)?|CM)"
    "|(?P<m>めえとる|めえたあ?|M(?![A-Z2]))|(?P<shaku>[しじ]ゃく)|(?P<sun>[すず]ん(?!ぽ))|(?P<ken>けん(?=$|はん|、|です)))"
)
_SUN = Decimal(1000) / 33
_SCALES: dict[str, Decimal | int] = {"mm": 1, "cm": 10, "m": 1000, "sun": _SUN, "shaku": 10 * _SUN, "ken": 60 * _SUN}
_WRITTEN_LENGTH_UNIT = re.compile("(?P<shaku>尺)|(?P<sun>寸(?!法))|(?P<ken>間(?![口違仕]))")
_HEARD_UNITS = {
    YEN: "えん", "号": "ごお(?!け)", "A": "あんぺあ|A(?![A-Z])", "V": "ぼると|V(?![A-Z])", "kW": "きろわっと|KW",
    "W": "わっと", "㎡": "へえべえ|へえほおめえとる|M2", "L": "りっとる|りったあ|L(?![A-Z])",
    "MPa": "めが(?:ぱす(?:かる)?)?|MPA", "kPa": "きろぱす(?:かる)?|KPA", "km": "きろめえ(?:とる|たあ)|KM",
    KILO: "きろ(?!く)(?:ぐらむ)?|KG", "mg": "みりぐらむ|MG",
    "g": "ぐらむ|G(?![A-Z])", "ml": "みりりっとる|しいしい|ML|CC",
    "インチ": "いんち", "%": "ぱあせんと",
    "人工": "にんく", "坪": "つぼ", "年": "ねん",
}  # fmt: skip
_OTHER_UNITS = [(unit, re.compile(sound)) for unit, sound in _HEARD_UNITS.items()]
# Matched on the written text, as readings like かい and ど also begin other words.
_WRITTEN_UNIT = re.compile(
    "(?P<unit>人工|時間|週間|トン|番(?!目)|[号年度℃坪畳帖%分秒日]|°C)|[回枚個階時月人本台番軒件歳段つ口穴式面組箱袋缶匹頭杯錠包束]|[かカヶケ箇][所月]|セット"
)
_KANA_COUNTER = re.compile(
    "かしょ|まい|[ほぼぽ]ん|だい(?!たい)|[くぐ]ち|かい|しき|けーす|ケース|せっと|はこ|ぱっく|[ひぴび]き|ふくろ|こ(?![こちっのれうー])"
)
_KANA_UNIT = re.compile(
    "(?P<度>ど(?![おこれんあ]))|(?P<番>ばん(?!め))|(?P<日>にち)|(?P<週間>しゅうかん)|(?P<時間>じかん)|(?P<分>[ふぷ]ん)"
)
_LARGEST_KANA_COUNT = 30
# Words in whose sound no numeral can be found.
_WHOLE_WORDS = {
    word: (count, unit)
    for unit, counts in {
        COUNT: "ひとつ,ひとり,1人,一人 ふたつ,ふたり,2人,二人 みっつ よっつ いつつ むっつ ななつ やっつ ここのつ",
        "日": "1日,一日 ふつか,2日,二日 みっか,3日,三日 よっか,4日,四日 5日,五日 むいか,6日,六日 7日,七日 8日,八日",
        NUMBERED: "1番",
    }.items()
    for count, words in enumerate(counts.split(), 1)
    for word in words.split(",")
}
_WHOLE_WORD = re.compile(f"(?<![0-9十])(?:{'|'.join(_WHOLE_WORDS)})(?!目)")
_MINUS = re.compile("(?:(?:まいなす|れえか|ひょおてんか)、?|(?<![0-9A-Z])-)$")
# A larger unit and the smaller part that may follow it: what that may be called, how many make one, and its limit.
_PARTS = {
    "度": (("分", ""), 10),
    KILO: (("g", ""), 1000),
    "時間": (("分",), 60),
    "分": (("秒",), 60),
    "L": (("ml",), 1000),
    MILLIMETRES: (("",), 10),
}


@dataclass(frozen=True)
class Quantity:
    value: int | float
    start: int
    end: int
    doubtful: bool = False
    unit: str = ""  # none for a bare number
    scale: int = 1  # how many millimetres the unit that was said is

    @property
    def is_length(self) -> bool:
        return self.unit in ("", MILLIMETRES)

    @property
    def is_count(self) -> bool:
        """It counts, numbers or times something, and is no measure of a thing."""
        return self.unit in (COUNT, NUMBERED, "秒", "分", "時間", "日", "週間", "トン")

    def as_length(self) -> Quantity:
        """In whole millimetres. A bare 1.7 is metres and 42.5 centimetres, subject to a question."""
        if self.value % 1 == 0:
            return self
        scale = 1 if self.unit == MILLIMETRES else 1000 if abs(self.value) < 10 else 10
        return replace(self, value=round(self.value * scale), doubtful=True)


def find_quantities(phrase: Phrase, numbers: Sequence[Number]) -> list[Quantity]:
    """2メーター20 and 8センチ5ミリ are one each. 尺, 寸 and 間 differ by region and trade, so they are doubtful."""
    sound = phrase.sound
    found: list[Quantity] = []
    open_scale: Decimal | int = 0  # the unit of the last length, while a smaller part may still follow it
    for number in numbers:
        if found and number.start < found[-1].end:  # the 2 of m2
            continue
        scale, unit, end = _unit_after(phrase, number)
        follows = found and sound[found[-1].end : number.start] in ("", "、", "と", "とんで")
        if follows and scale < open_scale and (unit or open_scale in (10, 1000)) and unit in ("", MILLIMETRES):
            part = number.value * (scale or (10 if open_scale == 1000 and number.value < 100 else 1))
            if part < open_scale:
                whole = found.pop()
                # 1メートル5 is 1050 to some speakers and 1500 to others.
                doubtful = whole.doubtful or part % 1 != 0 or (not unit and open_scale == 1000 and number.value < 10)
                found.append(Quantity(whole.value + round(part), whole.start, end, doubtful, MILLIMETRES, whole.scale))
                open_scale = scale
                continue
        names, parts = _PARTS.get(found[-1].unit, ((), 0)) if found and found[-1].end == number.start else ((), 0)
        is_a_part = unit in names or (parts == 10 and sound.startswith("ぶ", number.end))
        if (
            is_a_part
            and (unit or sound[number.start : number.end] != "に" or sound.startswith("ぶ", number.end))
            and number.value < parts
            and (unit or parts == 10 or number.value >= 50)
            and found[-1].value % 1 == 0
        ):
            whole = found.pop()
            total = int(abs(whole.value)) + number.value / parts
            found.append(replace(whole, value=math.copysign(total, whole.value), end=end))
            continue
        if not number.certain and unit in ("", "年"):
            continue
        value = number.value * (scale or 1)
        and_a_half = "はん(?![たぶのだ]|てえ|そく)|はんだ(?!ん)|はんの(?!お)" if unit else "はん($|、|で)"
        if unit not in (YEN, "年") and re.match(and_a_half, sound[end:]) and number.value % 1 == 0:
            value, end = value + Decimal(scale or 1) / 2, end + 2
        value *= -1 if _MINUS.search(sound[: number.start]) else 1
        is_traditional = scale % 1 != 0
        plain = round(value) if is_traditional or value % 1 == 0 else float(value)
        found.append(Quantity(plain, number.start, end, is_traditional, unit, 1 if is_traditional else int(scale or 1)))
        open_scale = scale
    for half in re.finditer("半間|はん[けげ]ん", phrase.text):
        start, end = map(phrase.position, half.span())
        found.append(Quantity(round(30 * _SUN), start, end, True, MILLIMETRES))
    for word in _WHOLE_WORD.finditer(phrase.text):
        (start, end), (count, unit) = map(phrase.position, word.span()), _WHOLE_WORDS[word[0]]
        if all(end <= other.start or other.end <= start for other in found):
            found.append(
                Quantity(count + (0.5 if phrase.text.startswith("半", word.end()) else 0), start, end, unit=unit)
            )
    return sorted(found, key=lambda quantity: quantity.start)


def _unit_after(phrase: Phrase, number: Number) -> tuple[Decimal | int, str, int]:
    """How many millimetres the unit is, or 0; its name; and where it ends."""
    sound, offset = phrase.sound, phrase.offsets[number.end]
    if written := _WRITTEN_LENGTH_UNIT.match(phrase.text, offset):
        return _SCALES[str(written.lastgroup)], MILLIMETRES, phrase.position(written.end())
    if written := _WRITTEN_UNIT.match(phrase.text, offset):
        return 0, "度" if written["unit"] in ("℃", "°C") else written["unit"] or COUNT, phrase.position(written.end())
    for unit, pattern in _OTHER_UNITS:
        if (heard := pattern.match(sound, number.end)) and phrase.starts_word(heard.end()):
            return 0, unit, heard.end()
    heard = _LENGTH_UNIT.match(sound, number.end)
    if heard and (heard.lastgroup in ("mm", "cm", "m") or number.value <= _LARGEST_KANA_COUNT):
        return _SCALES[str(heard.lastgroup)], MILLIMETRES, heard.end()
    if not phrase.is_spelled and (word := _KANA_UNIT.match(sound, number.end)):
        return 0, str(word.lastgroup), word.end()
    counter = _KANA_COUNTER.match(phrase.text, offset)
    if counter and number.value <= _LARGEST_KANA_COUNT and (number.certain or not phrase.is_spelled):
        return 0, COUNT, phrase.position(counter.end())
    return 0, "", number.end


def find_lengths(phrase: Phrase, numbers: Sequence[Number]) -> list[Quantity]:
    """In millimetres."""
    return [quantity.as_length() for quantity in find_quantities(phrase, numbers) if quantity.is_length]


def find_yen(phrase: Phrase, numbers: Sequence[Number]) -> list[Quantity]:
    """Sums of money: numbers followed by 円, or of 10,000 and more."""
    return [
        Quantity(int(number.value), number.start, number.end, unit=YEN)
        for number in numbers
        if number.certain and (number.value >= 10_000 or phrase.sound.startswith("えん", number.end))
    ]
