"""Dates, by sound."""

import calendar
import datetime as dt
import re
from dataclasses import replace

from voice_agent.japanese.calendar_words import (
    ERA,
    LATER,
    MONTH,
    NUMBER,
    WEEKDAY,
    WEEKDAY_SOUNDS,
    Found,
    Scanner,
    any_of,
    era_year,
    number,
)
from voice_agent.japanese.phrase import PAUSE, Phrase
from voice_agent.japanese.spoken import WEEKDAYS

Said = dict[str, str]  # the named groups of a match
Span = tuple[int, int]

_DAY_WORDS = {
    "ついたち": 1, "ふつか": 2, "みっか": 3, "よっか": 4, "むいか": 6, "ここのか": 9, "とおか": 10, "じゅうよっか": 14,
    "はつか": 20, "にじゅうよっか": 24,
}  # fmt: skip
_VAGUE_DAY_WORDS = {"いつか": 5, "なのか": 7, "よおか": 8}  # ordinary words too, unless a month comes first
_KA = "か(?:(?![いげしっ])|(?=いち|しじょお|しめ|いこお))"  # 日, and not the start of 階, か月 or か所
DAY = rf"(?:{NUMBER}(?:にち|日)|[0-9一-鿿]{{1,3}}(?:{_KA}|ひ)|{any_of(_DAY_WORDS)})"
_NEAR_DAYS = {
    "おととい": -2, "いっさくじつ": -2, "きのお": -1, "さくじつ": -1, "きょお": 0, "ほんじつ": 0, "しあさって": 3,
    "あさって": 2, "みょおごにち": 2, "あした": 1, "あす": 1, "みょおにち": 1,
}  # fmt: skip
# These name a part of the day too, so the clock may use them again.
_DAY_PARTS = {"こんや": 0, "こんばん": 0, "けさ": 0, "みょおちょお": 1, "みょおあさ": 1, "みょおばん": 1}
_FROM_ANCHOR = {
    "そのひ": 0, "おなじひ": 0, "つぎのひ": 1, "よくじつ": 1, "よくよくじつ": 2, "まえのひ": -1, "ぜんじつ": -1,
    "ぜんぜんじつ": -2, "ぜんぜんにち": -2,
}  # fmt: skip
_AHEAD = {"さらい": 2, "らいらい": 2, "らい": 1, "こん": 0, "せん": -1, "せんせん": -2}
_FOLLOWING = {"よく": 1, "よくよく": 2, "つぎの": 1, "つぎのつぎの": 2}  # counted from the day being talked about
_STEPS = _AHEAD | _FOLLOWING
_YEARS = {"きょねん": -1, "さくねん": -1, "ことし": 0, "らいねん": 1, "さらいねん": 2}
_THIRDS = {"じょおじゅん": 1, "しょじゅん": 1, "ちゅうじゅん": 11, "なかば": 11, "げじゅん": 21}

_WHICH = rf"(?:{any_of(_AHEAD)}|{any_of(_FOLLOWING)})"
_AWAY = rf"(?P<away>{LATER}|あと|さき(?!ほど)|まえ)"
_YEAR = (
    rf"(?:(?:(?P<year>[0-9]{{4}}|二[〇零][〇一二三四五六七八九]{{2}})|(?:二千|にせん)(?P<year_2000>{NUMBER})|{ERA})ねん"
    rf"|(?P<years>{any_of(_YEARS)}))"
)
_MONTHS_AWAY = rf"(?:(?P<month_count>{NUMBER})かげつ|(?P<one_month>ひと(?:つき|がつ))|(?P<half_year>はんとし)){_AWAY}"
_NAMED_MONTH = rf"(?:その)?(?P<months>{_WHICH})(?:(?<!の)げつ(?!よおび|よお[の、に])|(?<=の)つき)"
_NTH = (
    rf"(?:だい(?P<nth>{NUMBER})|(?P<nth_time>{NUMBER})(?:かい|ばん)め|(?P<first>さいしょ)|(?P<last>さいしゅう|さいご))"
)
_NTH_WEEK = rf"(?:だい(?=.{{1,3}}しゅう)|(?=.{{1,3}}しゅうめ))(?P<nth_week>{NUMBER})しゅうめ?"
_NTH_WEEKDAY = rf"(?:{_NTH_WEEK}|{_NTH}(?:の?しゅう)?)の?、?{WEEKDAY}"
_END = "(?P<last>まつじつ|まつ(?!り)|すえ|さいしゅう(?:び|にち)|さいごのひ)"
_START = "(?P<first>はじめ(?![てまるたよ])|あたま|しょにち|さいしょのひ)"
_IN_A_MONTH = (
    _NTH_WEEKDAY,
    _NTH_WEEK,
    rf"(?:{_END}|{_START})(?:の{WEEKDAY})?",
    rf"(?P<third>{any_of(_THIRDS)})",
    rf"(?P<day>{DAY}|{any_of(_VAGUE_DAY_WORDS)})",
)
_DATES = [
    re.compile(pattern)
    for pattern in (
        r"(?<![0-9])(?:(?P<year>[0-9]{4})[/-])(?P<month>[0-9]{1,2})[/-](?P<day>[0-9]{1,2})",
        rf"{ERA}[./](?P<month>[0-9]{{1,2}})[./](?P<day>[0-9]{{1,2}})",
        r"(?<![0-9/])(?P<month>[0-9]{1,2})/(?P<day>[0-9]{1,2})(?![0-9/])",
        *(rf"(?:(?:{_YEAR}の?、?)?{MONTH}|{_NAMED_MONTH}|{_MONTHS_AWAY})の?、?{within}" for within in _IN_A_MONTH),
        _NAMED_MONTH,
        _MONTHS_AWAY,
        rf"(?P<year_count>{NUMBER})ねん(?P<away>{LATER})",
        _NTH_WEEKDAY,
        rf"(?:(?P<last>げつまつ|つきずえ|つきすえ)|(?P<first>げっしょ|つきはじめ|つきあたま|つきがしら))(?:の{WEEKDAY})?",
        rf"(?:(?P<years>{any_of(_YEARS)})(?:まつ|の?ねんまつ)|ねんまつ|おおみそか)(?P<year_end>)",
        rf"(?:(?P<count>{DAY})|(?P<week_count>{NUMBER})しゅう(?:かん)?){_AWAY}(?:の?{WEEKDAY})?",
        rf"(?:その)?(?P<weeks>{_WHICH})しゅう(?:の?、?{WEEKDAY}|の?(?:しゅう)?(?P<weekend>まつ)"
        rf"|の(?P<near>きょお|あした|あす|あさって)(?!かい|しつ))?",
        rf"(?P<new_week>しゅうあけ)(?:の?、?{WEEKDAY})?",
        rf"(?:その)?(?P<anchor>{any_of(_FROM_ANCHOR)})",
        rf"(?<!べん|とお|かん|ええ|しん)(?P<near>{any_of(_NEAR_DAYS)})(?!かい[^ぎ]|しつ|おし[^え])",
        rf"(?<!まる)(?P<day>{DAY})(?!じゅう(?!.{{0,3}}じ)|かん|ちゅう)",
        WEEKDAY,
        "(?P<weekend>しゅうまつ|どにち)",
        rf"(?:(?P<day_part>{any_of(_DAY_PARTS)})(?!たい)|(?P<next_morning>よく(?:あさ|ちょお)))",
    )
]
_BRACKETED_WEEKDAY = re.compile(rf" ?\(([{WEEKDAYS}])\)")
_COUNTED = {"count", "week_count", "month_count", "one_month", "half_year", "year_count"}


def find_dates(scanner: Scanner, today: dt.date, anchor: dt.date | None, *, past: bool) -> list[Found[dt.date]]:
    """In the order said. Words that make one date together, such as 金曜の22日 or 15日の翌日, are one entry."""
    phrase = scanner.phrase
    matches = [match for each in _DATES for match in scanner.matches(each, claim="day_part" not in each.groupindex)]
    dates: list[Found[dt.date]] = []
    before: Said = {}
    for match in sorted(matches, key=lambda match: match.start()):
        said = {name: word for name, word in match.groupdict().items() if word is not None}
        if phrase.written(*match.span()) == "朝って":
            continue
        last = dates[-1] if dates else None
        link = phrase.sound[last.end : match.start()] if last else None
        follows = bool(said.keys() & {"anchor", "next_morning"}) or _step(said) in _FOLLOWING
        if last and last.value and last.days == 1 and link == "の" and (follows or said.keys() & _COUNTED):
            if found := _date(said, (last.start, match.end()), last.value, last.value, past):
                dates[-1] = replace(found, is_partial=found.is_partial or last.is_partial)
        else:
            base = (last and last.value) or anchor or today
            found = _date(said, match.span(), base if _step(said) in _FOLLOWING else today, anchor, past)
            if not found:
                continue
            if last and link in ("", "の", PAUSE, "の" + PAUSE) and (one := _joined(last, before, found, said, link)):
                dates[-1] = one
            else:
                dates.append(found)
        before = said
    return [_checked_by_brackets(found, phrase) for found in dates]


def in_place_of(earlier: dt.date, found: Found[dt.date], phrase: Phrase, today: dt.date) -> dt.date | None:
    """「来週の木曜、あ、金曜」: a bare weekday or day keeps the week or month that must have been named before."""
    said, day = phrase.sound[found.start : found.end], found.value
    if day and re.fullmatch(WEEKDAY, said) and (earlier - today).days > 7:
        return earlier + dt.timedelta(day.weekday() - earlier.weekday())
    if day and re.fullmatch(DAY, said) and (earlier - today).days > 31:
        return earlier.replace(day=day.day) if day.day <= calendar.monthrange(earlier.year, earlier.month)[1] else None
    return day


def _step(said: Said) -> str:
    return said.get("weeks") or said.get("months", "")


def _joined(
    first: Found[dt.date], first_said: Said, second: Found[dt.date], second_said: Said, link: str
) -> Found[dt.date] | None:
    """Two neighbours as one date, partial if they disagree. None if they are a list or a correction."""
    weekday_first, weekday_second = first_said.keys() == {"weekday"}, second_said.keys() == {"weekday"}
    if weekday_first and weekday_second:
        return None
    # The one that says more gives the value, and the other has to fit it.
    main, other = (first, second) if weekday_second or first.days < second.days else (second, first)
    day = main.value
    if not day or not other.value:
        agrees = False
    elif weekday_first or weekday_second:
        ahead = (other.value.weekday() - day.weekday()) % 7
        agrees = ahead < main.days <= 7
        if agrees:
            main = replace(main, value=day + dt.timedelta(ahead), days=1)
    else:
        agrees = 0 <= (day - other.value).days < other.days
    is_numbered = (weekday_first and "day" in second_said) or (weekday_second and "day" in first_said)
    if not agrees and link in ("", PAUSE) and not is_numbered and (link or first.days == second.days == 1):
        return None
    return replace(main, start=first.start, end=second.end, is_partial=main.is_partial or not agrees)


def _checked_by_brackets(found: Found[dt.date], phrase: Phrase) -> Found[dt.date]:
    """The (金) of 15日(金)."""
    written = _BRACKETED_WEEKDAY.match(phrase.text, phrase.offsets[found.end])
    is_wrong = written and found.value and WEEKDAYS[found.value.weekday()] != written[1]
    return replace(found, is_partial=True) if is_wrong else found


def _day(word: str) -> int:
    """0 if it is none."""
    stem = re.sub("(にち|日|か|ひ)$", "", word)
    return (_DAY_WORDS | _VAGUE_DAY_WORDS).get(word) or (number(stem) if re.fullmatch(NUMBER, stem) else 0)


def _date(said: Said, span: Span, today: dt.date, anchor: dt.date | None, past: bool) -> Found[dt.date] | None:
    if said.keys() & {"day", "months", "month", "first", "last", "nth", "nth_time", "nth_week", "year_end"} or (
        said.keys() & (_COUNTED - {"count", "week_count"})
    ):
        return _calendar_date(said, span, today, past)
    weekday = WEEKDAY_SOUNDS.index(said["weekday"]) if "weekday" in said else 5 if "weekend" in said else None
    days = 2 if "weekend" in said else 1
    if "away" in said:
        offset = _day(said["count"]) if "count" in said else 7 * number(said["week_count"])
        offset *= -1 if said["away"] == "まえ" else 1
        offset += 0 if weekday is None else weekday - (today.weekday() + offset) % 7
    elif "weeks" in said and "near" in said:
        offset = 7 * _STEPS[said["weeks"]] + _NEAR_DAYS[said["near"]]
    elif "weeks" in said:
        offset = 7 * _STEPS[said["weeks"]] - today.weekday() + (weekday or 0)
        if weekday is None:
            offset, days = (0, 7 + offset) if said["weeks"] == "こん" else (offset, 7)
    elif "new_week" in said:
        offset = 7 - today.weekday() + (weekday or 0)
    elif weekday is not None:
        offset = -((today.weekday() - weekday) % 7) if past else (weekday - today.weekday() - 1) % 7 + 1
    elif "near" in said or "day_part" in said:
        offset = _NEAR_DAYS[said["near"]] if "near" in said else _DAY_PARTS[said["day_part"]]
    elif anchor:
        offset = (anchor - today).days + (_FROM_ANCHOR[said["anchor"]] if "anchor" in said else 1)
    else:
        return None
    try:  # 翌週 with no weekday may mean the same one a week on
        return Found(today + dt.timedelta(offset), *span, days, days == 7 and _step(said) in _FOLLOWING)
    except OverflowError:
        return Found(None, *span)


def _calendar_date(said: Said, span: Span, today: dt.date, past: bool) -> Found[dt.date] | None:
    if said.keys() == {"day"} and not 1 <= _day(said["day"]) <= 31:
        return None
    year = _year(said, today)
    month = 12 if "year_end" in said else number(said["month"]) if "month" in said else today.month
    if not 1 <= month <= 12:
        return Found(None, *span)
    index = 12 * (year or today.year) + month - 1
    if "away" in said:
        count = number(said.get("month_count")) + 12 * number(said.get("year_count"))
        count += ("one_month" in said) + 6 * ("half_year" in said)
        index += -count if said["away"] == "まえ" else count
    elif "months" in said:
        index += _STEPS[said["months"]]
    elif year is None:  # the coming one, or the latest
        day, days, _ = _day_in_month(said, today.year, month, today)
        if (month, day) > (today.month, today.day) if past else (month, day + days - 1) < (today.month, today.day):
            index += (-1 if past else 1) * (12 if said.keys() & {"month", "year_end"} else 1)
    year, month = index // 12, index % 12 + 1
    try:
        day, days, is_partial = _day_in_month(said, year, month, today)
        return Found(dt.date(year, month, day), *span, days, is_partial)
    except ValueError:
        return Found(None, *span, is_partial="day" not in said)


def _year(said: Said, today: dt.date) -> int | None:
    if "year" in said:
        return int(said["year"].translate(str.maketrans("零〇一二三四五六七八九", "00123456789")))
    if "year_2000" in said:
        return 2000 + number(said["year_2000"])
    if "era" in said:
        return era_year(said["era"], said["era_year"])
    return today.year + _YEARS[said["years"]] if "years" in said else None


def _day_in_month(said: Said, year: int, month: int, today: dt.date) -> tuple[int, int, bool]:
    """The day, which the month may not have; how many days are meant; and whether it is a guess."""
    opens_on, length = calendar.monthrange(year, month)
    nth = number(said.get("nth") or said.get("nth_time") or said.get("nth_week") or "1")
    if "weekday" in said:
        weekday = WEEKDAY_SOUNDS.index(said["weekday"])
        first = 1 + (weekday - opens_on) % 7
        day = first + 7 * ((length - first) // 7 if "last" in said else nth - 1)
        # 2週目の火曜 is the second Tuesday to some, and in the calendar's second row to others.
        return day, 1, "nth_week" in said and weekday < opens_on
    if "nth_week" in said:
        monday = 7 * nth - 6 - opens_on
        return max(monday, 1), min(monday + 6, length) - max(monday, 1) + 1, True
    if "third" in said:
        day = _THIRDS[said["third"]]
        return day, 10 if day < 21 else length - 20, True
    if "day" in said:
        return _day(said["day"]), 1, False
    if said.keys() & {"last", "year_end"}:
        return length, 1, False
    if "first" in said:
        return 1, 1, False
    return (min(today.day, length), 1, False) if "away" in said else (1, length, _step(said) in _FOLLOWING)
