"""The sounds that dates and times are made of, and what a search for them finds."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from voice_agent.japanese.phrase import Phrase


@dataclass(frozen=True)
class Found[T]:
    value: T | None  # None for one that does not exist, such as 2月30日
    start: int
    end: int
    days: int = 1  # a week or a month is its first day and its length
    is_partial: bool = False  # vague or only partly understood, so the value is a guess


def any_of(words: Iterable[str]) -> str:
    return "|".join(sorted(words, key=len, reverse=True))


_DIGITS = (
    "一 いち いっ", "二 に", "三 さん", "四 よん よ し", "五 ご", "六 ろく ろっ", "七 なな しち", "八 はち はっ",
    "九 きゅう く",
)  # fmt: skip
_ONES = {word: value for value, words in enumerate(_DIGITS, 1) for word in words.split()}
_ONE = any_of(_ONES)
_TENS = any_of(word for word, value in _ONES.items() if value > 1 and word not in ("よ", "し", "く"))
NUMBER = rf"(?:(?<![0-9.])[0-9]{{1,3}}|(?!に十)(?:{_TENS})?(?:(?:十|じゅう)(?:{_ONE})?|じゅっ|じっ)|{_ONE}|れえ|零)"

_ERAS = {
    name: year_zero
    for year_zero, names in {2018: "れえわ R あある", 1988: "へえせえ H ええち えっち", 1925: "しょおわ S"}.items()
    for name in names.split()
}
ERA = rf"(?<![A-Z0-9-])(?P<era>{any_of(_ERAS)})、?(?P<era_year>がん|{NUMBER})"

WEEKDAY_SOUNDS = ("げつ", "か", "すい", "もく", "きん", "ど", "にち")
WEEKDAY = rf"(?P<weekday>{'|'.join(WEEKDAY_SOUNDS)})よお(?:び)?"
MONTH = rf"(?P<month>{NUMBER})(?:がつ|(?<![ぁ-ん])(?:つき|げつ))"  # に月末 is not 2月末
LATER = "ご(?!ぜん|ご(?!ご|ぜん)|と[にの、]|と$|ろ(?!く))"  # 後, and not the start of 午前, 午後, ごと or ごろ


def number(word: str | None) -> int:
    """The value of a match of `NUMBER`; 0 for anything else."""
    if not word or word.isdecimal():
        return int(word or 0)
    tens, *ones = re.split("十|じゅう|じゅっ|じっ", word)
    return 10 * _ONES.get(tens, 1) + _ONES.get(ones[0], 0) if ones else _ONES.get(word, 0)


def era_year(era: str, year: str) -> int:
    return _ERAS[era] + (number(year) or 1)


class Scanner:
    """Finds whole words, and gives each stretch of the phrase to the first pattern that claims it."""

    def __init__(self, phrase: Phrase) -> None:
        self.phrase = phrase
        self._taken: list[tuple[int, int]] = []

    def matches(self, pattern: re.Pattern[str], *, claim: bool = True) -> Iterator[re.Match[str]]:
        phrase, position = self.phrase, 0
        while position < len(phrase.sound) and (match := pattern.search(phrase.sound, position)):
            start, end = match.span()
            free = all(end <= a or b <= start for a, b in self._taken)
            if end > start and free and phrase.starts_word(start) and phrase.starts_word(end):
                self._taken.extend([(start, end)] * claim)
                yield match
                position = end
            else:
                position = start + 1
