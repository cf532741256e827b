"""Numbers by sound: digits, kanji, kana, digit by digit, and homophones such as 線650."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import NamedTuple

from voice_agent.japanese.phrase import PAUSE, Phrase

DIGIT_WORDS = {
    word: digit
    for digit, words in enumerate(
        (
            "〇 零 ぜろ れえ まる",
            "一 いち いっ",
            "二 に にい",
            "三 さん",
            "四 よん",
            "五 ご ごお",
            "六 ろく ろっ",
            "七 なな しち",
            "八 はち はっ",
            "九 きゅう",
        )
    )
    for word in words.split()
}
_POWER_WORDS = {
    word: power
    for power, words in (
        (10, "十 じゅう じゅっ じっ"),
        (100, "百 ひゃく びゃく ぴゃく ひゃっ びゃっ ぴゃっ"),
        (1000, "千 せん ぜん"),
        (10**4, "万 まん"),
        (10**8, "億"),
    )
    for word in words.split()
}
# Too easily part of another word to count, unless they are the whole answer.
_LONE_WORDS = {"し": 4, "しい": 4, "く": 9, "くう": 9, "とお": 10, "まん": 10**4, "万": 10**4} | {
    word: count
    for count, words in enumerate(
        ("ひとつ", "ふたつ", "みっつ", "よっつ", "いつつ", "むっつ", "ななつ", "やっつ", "ここのつ"), 1
    )
    for word in words.split()
}
_WORDS = "|".join(sorted([*DIGIT_WORDS, *_POWER_WORDS], key=len, reverse=True))
_TOKEN = re.compile(
    r"[0-9]{1,3}(?:,[0-9]{3})+(?![0-9])|[0-9]+|\.|てん"
    rf"|に(?=い(?!{_WORDS}|てん|{PAUSE}|$))|(?!せんち)(?:{_WORDS})"  # the に of にいれて, and not the せん of せんち
)
_UNIT = re.compile("みり|せんち|めえとる|めえたあ|えん|ぷん|ふん|じかん|しゃく|へえべえ|あんぺあ")
_CLOSES_A_NUMBER = re.compile(
    rf"$|{PAUSE}|{_UNIT.pattern}|ごお|かけ|ねん|がつ|あんぺあ|で|だ|や|ね|に|じゃ|ばい|たい|かな|の|と|あ[るりっ]"
    r"|こ(?![こちっのれおう])|ばん|しゅうかん|[ほぽ]ん|まい|けえす|は[こい]|ぱ[いっ]|きろ|ぐらむ|かしょ|かい|ひき|ぴき|せっと|りっとる"
    r"|ど(?![おこれんあ])|ぼると|わっと|ぱあせんと|いんち|つぼ|びょお|めえ|さい(?![ごし])|けん(?![さと])|ふくろ|たば|かん(?![じせり])"
    r"|さつ|くみ|ちゃく|ぺえじ|へるつ|おおむ|しいしい"
)
_WORD_IN_GO = re.compile("ご(めん|ろ|ざ|み|はん|む|ご|お)")  # any other ご after a ten or a point is a five
_NOT_NUMERALS = re.compile("よさん|たくさん|おくさん|みなさん|けえさん|せえさん")  # their さん would join a number
_MAX_TOKENS = 16


@dataclass(frozen=True)
class Number:
    value: Decimal
    start: int
    end: int
    certain: bool  # False for a lone kana word, like the せん of ません


class _Token(NamedTuple):
    word: str
    start: int
    end: int

    @property
    def digits(self) -> str | None:
        if self.word in DIGIT_WORDS:
            return str(DIGIT_WORDS[self.word])
        return self.word.replace(",", "") if self.word[0].isdigit() else None

    @property
    def in_kana(self) -> bool:
        return "ぁ" <= self.word[0] <= "ん"


def find_numbers(phrase: Phrase, masked: Sequence[tuple[int, int]] = ()) -> list[Number]:
    """Every number in the phrase. `masked` spans are known words, such as せんめんだい."""
    sound = _NOT_NUMERALS.sub(lambda word: PAUSE * len(word[0]), phrase.sound)
    for start, end in masked:
        sound = sound[:start] + PAUSE * (end - start) + sound[end:]
    numbers = []
    for run in _runs(phrase, sound):
        first = 0
        while first < len(run):
            for last in range(min(len(run), first + _MAX_TOKENS), first, -1):
                if number := _number(run[first:last], sound):
                    numbers.append(number)
                    first = last
                    break
            else:
                first += 1
    return _join_spelled(_join_remainders(numbers, sound), sound)


def lone_number(phrase: Phrase) -> Decimal | None:
    """The number, when the phrase is nothing but a word that is one only on its own."""
    value = _LONE_WORDS.get(phrase.sound.strip(PAUSE).removesuffix("です"))
    return None if value is None else Decimal(value)


def _runs(phrase: Phrase, sound: str) -> Iterator[list[_Token]]:
    run: list[_Token] = []
    for match in _TOKEN.finditer(sound):
        if not (phrase.starts_word(match.start()) and phrase.starts_word(match.end())):
            continue
        if run and run[-1].end == match.start() and phrase.written(*match.span()) == "ごう":
            continue  # 号, as in にじゅうごう; a drawn-out five is written ごー
        if run and run[-1].end != match.start():
            yield run
            run = []
        run.append(_Token(match[0], *match.span()))
    yield run


def _number(tokens: list[_Token], sound: str) -> Number | None:
    first, last = tokens[0], tokens[-1]
    written = any(not token.in_kana and token.word != "." for token in tokens)
    # に is also a particle, and ご, さん and the like begin and end many words.
    if written and any(token.in_kana and token.digits for token in (first, last)):
        homophone = first.in_kana and len(tokens) > 2 and tokens[1].in_kana and tokens[1].word in _POWER_WORDS
        if not homophone or last.in_kana:
            return None
    is_five = last.word == "ご" and len(tokens) > 1 and not (tokens[-2].digits or _WORD_IN_GO.match(sound, last.start))
    if last.word in ("に", "ご", "いっ", "はっ", "ろっ") and not (is_five or _CLOSES_A_NUMBER.match(sound, last.end)):
        return None
    value = _value(tokens)
    if value is None:
        return None
    spelled = all(token.digits for token in tokens)
    certain = written or len(tokens) >= (3 if spelled else 2) or first.word in ("ぜろ", "ひゃく")
    return Number(value, first.start, last.end, certain or bool(_UNIT.match(sound, last.end)))


def _value(tokens: list[_Token]) -> Decimal | None:
    point = next((i for i, token in enumerate(tokens) if token.word in (".", "てん")), None)
    if point is None:
        whole = _integer(tokens)
        return None if whole is None else Decimal(whole)
    scale = _POWER_WORDS.get(tokens[-1].word, 1)  # 1.5万
    decimals = [token.digits for token in tokens[point + 1 : len(tokens) - (scale > 1)]]
    whole = _integer(tokens[:point])
    if whole is None or not decimals or None in decimals:
        return None
    return Decimal(f"{whole}.{''.join(map(str, decimals))}") * scale


def _integer(tokens: list[_Token]) -> int | None:
    if not tokens:
        return None
    digits = [token.digits for token in tokens]
    if None not in digits:
        joined = "".join(map(str, digits))
        mixed = len(tokens) > 1 and any(token.word[0].isdigit() for token in tokens)
        return None if mixed or len(joined) > _MAX_TOKENS else int(joined)
    total = group = 0
    pending: int | None = None
    below, group_below = 10**12, 10**4
    for token in tokens:
        if token.digits is not None:
            if pending is not None or len(token.digits) > _MAX_TOKENS or not int(token.digits):
                return None
            pending = int(token.digits)
            continue
        power = _POWER_WORDS.get(token.word)
        if power is None:
            return None
        if power < 10**4:
            if power >= group_below or (pending or 1) > 9:
                return None
            group, group_below = group + (pending or 1) * power, power
        else:
            if power >= below or not (group or pending) or (pending or 0) >= group_below:
                return None
            total, below = total + (group + (pending or 0)) * power, power
            group, group_below = 0, 10**4
        pending = None
    return None if (pending or 0) >= group_below else total + group + (pending or 0)


def _join_remainders(numbers: list[Number], sound: str) -> list[Number]:
    """千七百とんで五 and 二千と九十 are one number each."""
    joined = numbers[:1]
    for number in numbers[1:]:
        last = joined[-1]
        power = next((power for word, power in _POWER_WORDS.items() if sound.endswith(word, 0, last.end)), 0)
        between = sound[last.end : number.start].strip(PAUSE)
        skips = between == "とんで" and number.value < 10 ** (len(digits := str(last.value)) - len(digits.rstrip("0")))
        if skips or (between == "と" and last.certain and number.certain and number.value < power // 10):
            joined[-1] = Number(last.value + number.value, last.start, number.end, True)
        else:
            joined.append(number)
    return joined


def _join_spelled(numbers: list[Number], sound: str) -> list[Number]:
    """Three or more digits said one at a time with pauses (いち、ろく、ご、まる) are one number."""
    groups: list[list[Number]] = []
    for number in numbers:
        previous = groups[-1][-1] if groups else None
        between = sound[previous.end : number.start] if previous else "x"
        single = previous and all(n.value in range(10) for n in (previous, number))
        if single and between and not between.strip(PAUSE + "-"):
            groups[-1].append(number)
        else:
            groups.append([number])
    joined: list[Number] = []
    for group in groups:
        if 3 <= len(group) <= _MAX_TOKENS:
            value = Decimal("".join(str(int(number.value)) for number in group))
            joined.append(Number(value, group[0].start, group[-1].end, True))
        else:
            joined += group
    return joined
