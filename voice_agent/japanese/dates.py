"""Dates, clock times and durations, by sound."""

import calendar
import datetime as dt
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any, Generic, TypeVar

from voice_agent.japanese.phrase import Phrase

T = TypeVar("T")
WEEKDAYS = "月火水木金土日"


def _spellings() -> dict[str, int]:
    ones = [
        "",
        "一 いち いっ",
        "二 に",
        "三 さん",
        "四 よん よ し",
        "五 ご",
        "六 ろく ろっ",
        "七 なな しち",
        "八 はち はっ",
        "九 きゅう く",
    ]
    words = {"れえ": 0, "零": 0}
    for value in range(1, 100):
        tens, one = divmod(value, 10)
        leads = [w for w in ones[tens].split() if w not in ("よ", "し", "く")] if tens > 1 else [""]
        marks = ["十", "じゅう", *([] if one else ["じゅっ", "じっ"])] if tens else [""]
        words |= {a + b + c: value for a in leads for b in marks for c in ones[one].split() or [""]}
    return words


_NUMBERS = _spellings()
_N = rf"(?:(?<![0-9.])[0-9]{{1,3}}|{'|'.join(sorted(_NUMBERS, key=len, reverse=True))})"
_DAY_WORDS = {
    "ついたち": 1,
    "ふつか": 2,
    "みっか": 3,
    "よっか": 4,
    "むいか": 6,
    "ここのか": 9,
    "とおか": 10,
    "はつか": 20,
}
_DAY_WORDS |= {"じゅうよっか": 14, "にじゅうよっか": 24}
_VAGUE_DAY_WORDS = {"いつか": 5, "なのか": 7, "よおか": 8}  # ordinary words too, unless a month comes first
_LAST_DAY = ("まつじつ", "まつ", "すえ", "さいしゅうび", "さいごのひ")
_DAY = rf"(?:{_N}(?:にち|日)|[0-9一-鿿]{{1,3}}(?:か(?![いげしっ])|ひ)|{'|'.join(_DAY_WORDS)})"
_NEAR_DAYS = {
    "おととい": -2, "いっさくじつ": -2, "きのお": -1, "さくじつ": -1, "きょお": 0, "ほんじつ": 0, "しあさって": 3,
    "あさって": 2, "みょおごにち": 2, "あした": 1, "あす": 1, "みょおにち": 1,
}  # fmt: skip
_TODAY_PARTS = "こんや|こんばん|けさ"
_FROM_ANCHOR = {"そのひ": 0, "おなじひ": 0, "つぎのひ": 1, "よくじつ": 1, "まえのひ": -1, "ぜんじつ": -1}
_AHEAD = {"さらい": 2, "らい": 1, "こん": 0, "せん": -1}
_WEEKDAY_SOUNDS = ("げつ", "か", "すい", "もく", "きん", "ど", "にち")
_WEEKDAY = rf"(?P<weekday>{'|'.join(_WEEKDAY_SOUNDS)})よお(?:び)?"
_WHICH = "|".join(_AHEAD)
_DATES = [
    re.compile(pattern)
    for pattern in (
        r"(?<![0-9])(?:(?P<year>[0-9]{4})[/-])(?P<month>[0-9]{1,2})[/-](?P<day>[0-9]{1,2})",
        r"(?<![0-9/])(?P<month>[0-9]{1,2})/(?P<day>[0-9]{1,2})(?![0-9/])",
        rf"(?:(?:(?P<year>[0-9]{{4}})ねん|(?P<years>らいねん))の?)?(?P<month>{_N})(?:がつ|つき|げつ)の?、?"
        rf"(?P<day>{_DAY}|{'|'.join(_VAGUE_DAY_WORDS)})",
        rf"(?P<months>{_WHICH})げつ(?:の?、?(?P<day>{_DAY}|{'|'.join([*_VAGUE_DAY_WORDS, *_LAST_DAY])}))?",
        rf"(?P<count>{_DAY}|{_N}しゅうかん)(?P<later>ご(?![ごぜ])|あと|まえ)(?:の{_WEEKDAY})?",
        rf"(?P<weeks>{_WHICH})しゅう(?:の?、?{_WEEKDAY}|の?(?:しゅう)?(?P<weekend>まつ))?",
        rf"(?:(?:その)?(?P<anchor>{'|'.join(_FROM_ANCHOR)}))",
        rf"(?<!べん|とお|かん|ええ|しん)(?P<near>{'|'.join(_NEAR_DAYS)})(?!かい[^ぎ]|しつ|おし[^え])",
        rf"(?P<day>{_DAY})(?!じゅう|かん|ちゅう)",
        _WEEKDAY,
        "(?P<weekend>しゅうまつ|どにち)",
        f"(?P<tonight>{_TODAY_PARTS})",
    )
]
_PARTS = {
    "ごぜん": "morning", "あさ": "morning", "けさ": "morning", "しんや": "night", "よなか": "night",
    "ごご": "afternoon", "おひる": "noon", "ひる": "noon",
    "ゆうがた": "evening", "よる": "evening", "こんや": "evening", "こんばん": "evening", "ばん": "evening",
}  # fmt: skip
_PART = re.compile(rf"(?:{'|'.join(_PARTS)})(?!って|ごはん|ごお)")
_MINUTES = rf"(?P<minutes>{_N})(?:ふん|ぷん|ぶん)"
_CLOCK = re.compile(
    rf"(?:(?P<part>{'|'.join(_PARTS)})(?:ちゅう)?(?:の|は|から)?、?)?"
    rf"(?:(?<!しょ)(?!しじ)(?P<hour>{_N})(?:じ|とき)(?!かん|[ゃゅょ])(?:(?P<half>はん)|{_MINUTES}(?P<to>まえ)?)?"
    r"|(?<![0-9])(?P<digits>[0-9]{1,2}:[0-9]{2})|(?P<noon>しょおご))"
)
_DURATION = re.compile(
    rf"(?:(?P<hours>{_N}|[0-9]\.[0-9])じかん(?P<half>はん)?)?(?:{_MINUTES})?(?P<later>ご(?![ごぜ])|あとに)?"
)
_UNTIL = re.compile("、?(?:から|[ー〜~-])、?")


@dataclass(frozen=True)
class Found(Generic[T]):
    value: T | None  # None for one that does not exist, such as 2月30日
    start: int
    end: int
    days: int = 1  # a week or a month is its first day and its length


@dataclass(frozen=True)
class Moments:
    dates: list[Found[dt.date]]
    times: list[Found[dt.time]]
    minutes: list[Found[int]]

    def describes_a_thing(self, found: Found[T], phrase: Phrase) -> bool:
        """True for the 明日の10時 of 明日の10時の会議, false for that of 明日の10時にして."""
        end = found.end
        others: list[Found[Any]] = [*self.dates, *self.times]
        for other in sorted(others, key=lambda item: item.start):
            if other.start >= end and phrase.sound[end : other.start] in ("", "の", "、"):
                end = other.end
        rest = phrase.sound[end:]
        part = _PART.match(rest, 1) if rest.startswith("の") else None
        return bool(
            re.match("の(?!ほお|おなじじか)|からの|を|にある|にいれ[たて][^、]", rest[part.end() if part else 0 :])
        )


def find_moments(
    phrase: Phrase, now: dt.datetime, anchor: dt.date | None = None, part: str = "", *, past: bool = False
) -> Moments:
    """`anchor` is the day being talked about, and `part` its part. With `past`, a bare day is the latest one."""
    taken: list[tuple[int, int]] = []

    def matches(pattern: re.Pattern[str], *, claim: bool = True) -> Iterator[re.Match[str]]:
        position = 0
        while position < len(phrase.sound) and (match := pattern.search(phrase.sound, position)):
            start, end = match.span()
            free = all(end <= a or b <= start for a, b in taken)
            if end > start and free and phrase.starts_word(start) and phrase.starts_word(end):
                taken.extend([(start, end)] * claim)
                yield match
                position = end
            else:
                position = start + 1

    dates = [
        found
        for pattern in _DATES
        for match in matches(pattern, claim="tonight" not in pattern.groupindex)
        if (found := _date(match, now.date(), anchor, past))
    ]
    # 15日の金曜 is one date.
    dates.sort(key=lambda found: found.start)
    for first, second in list(pairwise(dates)):
        same_day = first.value and second.value and first.value.weekday() == second.value.weekday()
        if same_day and phrase.sound[first.end : second.start] in ("", "の", "、") and first in dates:
            dates.remove(second)
            dates[dates.index(first)] = replace(first, end=second.end)
    times: list[Found[dt.time]] = []
    minutes: list[Found[int]] = []
    for match in matches(_CLOCK):
        spoken = [_PARTS[word[0]] for word in _PART.finditer(phrase.sound, 0, match.start()) if word[0] != "ばん"]
        clock = _clock(match, _PARTS.get(match["part"]) or (spoken[-1] if spoken else part))
        begins = times[-1] if times else None
        is_range = begins and _UNTIL.fullmatch(phrase.sound, begins.end, match.start())
        if begins and begins.value and clock and is_range and not phrase.sound.startswith(("に", "へ"), match.end()):
            span = (clock.hour - begins.value.hour) * 60 + clock.minute - begins.value.minute
            minutes.append(Found(span % 720 or 720, *match.span()))
        else:
            times.append(Found(clock, *match.span()))
    for match in matches(_DURATION):
        if match["hours"] or match["minutes"]:
            length = round(60 * _number(match["hours"]) + 30 * bool(match["half"]) + _number(match["minutes"]))
            minutes.append(Found(length, *match.span()))
            if match["later"] and not times:
                later = now + dt.timedelta(minutes=length)
                times.append(Found(later.time().replace(second=0, microsecond=0), *match.span()))
                dates = dates or [Found(later.date(), *match.span())]
    return Moments(dates, times, minutes)


def in_place_of(earlier: dt.date, found: Found[dt.date], phrase: Phrase, today: dt.date) -> dt.date | None:
    """「来週の木曜、あ、金曜」: a bare weekday or day keeps the week or month that must have been named before."""
    said, day = phrase.sound[found.start : found.end], found.value
    if day and re.fullmatch(_WEEKDAY, said) and (earlier - today).days > 7:
        return earlier + dt.timedelta(day.weekday() - earlier.weekday())
    if day and re.fullmatch(_DAY, said) and (earlier - today).days > 31:
        return earlier.replace(day=day.day) if day.day <= calendar.monthrange(earlier.year, earlier.month)[1] else None
    return day


def _number(word: str | None) -> float:
    return 0 if not word else float(word) if word[0].isdigit() and word.isascii() else _NUMBERS[word]


def _day(word: str) -> int:
    """0 if it is none."""
    stem = re.sub("(にち|日|か|ひ|しゅうかん)$", "", word)
    return (_DAY_WORDS | _VAGUE_DAY_WORDS).get(word) or (int(stem) if stem.isdecimal() else _NUMBERS.get(stem, 0))


def _date(match: re.Match[str], today: dt.date, anchor: dt.date | None, past: bool) -> Found[dt.date] | None:
    said = {name: word for name, word in match.groupdict().items() if word}
    weekday = _WEEKDAY_SOUNDS.index(said["weekday"]) if "weekday" in said else 5 if "weekend" in said else None
    days = 2 if "weekend" in said else 1
    if "count" in said:
        offset = _day(said["count"]) * (7 if said["count"].endswith("しゅうかん") else 1)
        offset *= -1 if said["later"] == "まえ" else 1
        offset += 0 if weekday is None else weekday - (today.weekday() + offset) % 7
    elif "weeks" in said:
        offset = 7 * _AHEAD[said["weeks"]] - today.weekday() + (weekday or 0)
        if weekday is None:
            offset, days = (0, 7 + offset) if said["weeks"] == "こん" else (offset, 7)
    elif weekday is not None:
        offset = -((today.weekday() - weekday) % 7) if past else (weekday - today.weekday() - 1) % 7 + 1
    elif "anchor" in said:
        if anchor is None:
            return None
        offset = (anchor - today).days + _FROM_ANCHOR[said["anchor"]]
    elif "near" in said or "tonight" in said:
        offset = _NEAR_DAYS.get(said.get("near", ""), 0)
    else:
        return _calendar_date(said, today, past, match.span())
    return Found(today + dt.timedelta(offset), *match.span(), days)


def _calendar_date(said: dict[str, str], today: dt.date, past: bool, span: tuple[int, int]) -> Found[dt.date] | None:
    year, month = int(said.get("year", today.year + ("years" in said))), int(_number(said.get("month"))) or today.month
    day = _day(said["day"]) if "day" in said else 1
    if said.keys() == {"day"} and not 1 <= day <= 31:
        return None
    months = _AHEAD.get(said.get("months", ""), 0)
    if not said.keys() & {"year", "years", "months"} and (month, day) != (today.month, today.day):
        is_past = (month, day) < (today.month, today.day)
        months = (is_past - past) * (12 if "month" in said else 1)
    try:
        dt.date(year, month, 1)
        year, month = year + (month - 1 + months) // 12, (month - 1 + months) % 12 + 1
        length = calendar.monthrange(year, month)[1]
        day = length if said.get("day") in _LAST_DAY else day
        return Found(dt.date(year, month, day), *span, 1 if "day" in said else length)
    except ValueError:
        return Found(None, *span)


def _clock(match: re.Match[str], part: str) -> dt.time | None:
    if match["noon"]:
        return dt.time(12)
    if match["digits"]:
        hour, minute = map(int, match["digits"].split(":"))
    else:
        hour, minute = int(_number(match["hour"])), 30 if match["half"] else int(_number(match["minutes"]))
    if hour > 23 or minute > 59:
        return None
    # With no part of the day named, 1 to 7 o'clock is in the afternoon.
    afternoon = {
        "": range(1, 8),
        "noon": range(1, 6),
        "afternoon": range(12),
        "evening": range(4, 12),
        "night": range(9, 12),
    }
    padded = match["digits"] and match["digits"].startswith("0")
    hour += 12 * (hour in afternoon.get(part, ()) and not padded)
    if hour == 12 and part in ("evening", "night"):
        hour = 0
    return dt.time(*divmod((60 * hour + (-minute if match["to"] else minute)) % 1440, 60))


_ERAS = {"れえわ": 2018, "へえせえ": 1988, "しょおわ": 1925}


def find_month(phrase: Phrase, years: list[tuple[int, int, int]]) -> str | None:
    """YYYY-MM, or YYYY when no month is said. `years` holds the phrase's numbers, each with its span."""
    sound = phrase.sound
    era = re.search(rf"({'|'.join(_ERAS)})、?(?:がんねん|({_N})ねん)", sound)
    western = [(value, end) for value, _, end in years if 1950 <= value <= 2100]
    if not era and not western:
        return None
    year, end = (_ERAS[era[1]] + int(_number(era[2]) or 1), era.end()) if era else western[-1]
    *_, month = None, *re.finditer(rf"({_N})(?:がつ|つき|げつ)", sound[end:])  # the last, which corrects any other
    return f"{year}-{int(_number(month[1])):02}" if month and 1 <= _number(month[1]) <= 12 else str(year)


def spoken_date(day: dt.date, today: dt.date) -> str:
    near = {0: "今日、", 1: "明日、"}.get((day - today).days, "")
    return (
        f"{near}{'' if day.year == today.year else f'{day.year}年'}{day.month}月{day.day}日{WEEKDAYS[day.weekday()]}曜"
    )


def spoken_time(clock: dt.time) -> str:
    return f"{clock.hour}時{'半' if clock.minute == 30 else f'{clock.minute}分' if clock.minute else ''}"


def spoken_minutes(minutes: int) -> str:
    hours, rest = divmod(abs(minutes), 60)
    return (
        f"{f'{hours}時間' if hours else ''}{'半' if hours and rest == 30 else f'{rest}分' if rest or not hours else ''}"
    )
