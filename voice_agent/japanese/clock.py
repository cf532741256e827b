"""Clock times and durations, by sound."""

import datetime as dt
import re
from collections.abc import Sequence
from typing import NamedTuple

from voice_agent.japanese.calendar_words import LATER, NUMBER, Found, Scanner, any_of, number
from voice_agent.japanese.phrase import Phrase

_PARTS = {
    word: part
    for part, words in {
        "morning": "ごぜん あさ けさ そおちょお みょおちょお みょおあさ よくあさ よくちょお "
        "あけがた あさがた よあけ みめえ",
        "noon": "おひる ひる",
        "afternoon": "ごご",
        "evening": "ゆうがた",
        "night": "よる こんや こんばん みょおばん ばん",
        "late": "しんや よなか まよなか",
    }.items()
    for word in words.split()
}
_LATIN_PARTS = {"AM": "morning", "A、M": "morning", "えええむ": "morning"}
_LATIN_PARTS |= {"PM": "afternoon", "P、M": "afternoon", "ぴいえむ": "afternoon"}
# With no part of the day named, 1 to 7 o'clock is in the afternoon.
_AFTER_NOON = {
    "": range(1, 8),
    "noon": range(1, 6),
    "afternoon": range(12),
    "evening": range(4, 12),
    "night": range(5, 12),
    "late": range(9, 12),
}
_DARK = ("evening", "night", "late")
_LAST_HOUR = 29  # timetables count on past midnight
DAWN = 6
_DAY = 24 * 60

PART = re.compile(rf"(?:{any_of(_PARTS)})(?!って|ごはん|ごお)")
_LATIN = rf"(?<![A-Z])(?:{any_of(_LATIN_PARTS)})(?![A-Z])"
_MINUTES = rf"(?P<minutes>{NUMBER})(?:ふん|ぷん|ぶん)"
_CLOCK = re.compile(
    rf"(?:(?P<part>{any_of(_PARTS)}|{_LATIN})(?:ちゅう)?(?:の|は|から)?、{{0,2}})?"
    rf"(?:(?<!しょ)(?!しじ)(?P<hour>{NUMBER})"
    rf"(?:(?:じ|とき)(?!かん|[ゃゅょ])(?:(?P<half>はん)|{_MINUTES}(?P<to>まえ)?)?|(?=、?[AP]M(?![A-Z0-9])))"
    r"|(?<![0-9])(?P<digits>[0-9]{1,2}:[0-9]{2})|(?P<noon>しょおご))"
    rf"(?:、?(?P<suffix>{_LATIN})(?!、?[0-9]))?"
)
_DURATION = re.compile(
    rf"(?:(?P<hours>{NUMBER}|[0-9]\.[0-9])じかん(?P<half>はん)?)?(?:{_MINUTES})?(?P<later>{LATER}|あとに)?"
)
_UNTIL = re.compile("、?(?:から|[ー〜~-])、?")


class Clocks(NamedTuple):
    times: list[Found[dt.time]]
    past_midnight: list[Found[dt.time]]  # those that fall on the day after the one named
    minutes: list[Found[int]]  # the lengths of ranges


def find_clocks(scanner: Scanner, dates: Sequence[Found[dt.date]], part: str) -> Clocks:
    """`part` is the part of the day being talked about."""
    phrase, found = scanner.phrase, Clocks([], [], [])
    for match in scanner.matches(_CLOCK):
        minute = _minute_in_context(match, phrase, dates, part)
        clock = Found(None if minute is None else dt.time(*divmod(minute % _DAY, 60)), *match.span())
        begins = found.times[-1] if found.times else None
        is_range = begins and _UNTIL.fullmatch(phrase.sound, begins.end, match.start())
        is_target = phrase.sound.startswith(("に", "へ"), match.end())
        if begins and begins.value and minute is not None and is_range and not is_target:
            turn = _DAY if match["part"] or match["suffix"] or _hour_and_minute(match)[0] > 12 else _DAY // 2
            length = (minute - 60 * begins.value.hour - begins.value.minute) % turn or turn
            found.minutes.append(Found(length, *match.span()))
        else:
            found.times.append(clock)
            found.past_midnight.extend([clock] * ((minute or 0) >= _DAY))
    return found


def find_durations(scanner: Scanner) -> list[tuple[Found[int], bool]]:
    """In minutes, each with whether it is counted from now, as 30分後 is."""
    found = []
    for match in scanner.matches(_DURATION):
        if match["hours"] or match["minutes"]:
            hours = float(match["hours"]) if "." in (match["hours"] or "") else number(match["hours"])
            length = round(60 * hours + 30 * bool(match["half"]) + number(match["minutes"]))
            found.append((Found(length, *match.span()), bool(match["later"])))
    return found


def _minute_in_context(match: re.Match[str], phrase: Phrase, dates: Sequence[Found[dt.date]], part: str) -> int | None:
    earlier = [word for word in PART.finditer(phrase.sound, 0, match.start()) if _is_a_part(word, phrase)]
    word = earlier[-1] if earlier else None
    if own := (_PARTS | _LATIN_PARTS).get(match["part"] or match["suffix"]):
        minute = _minute(match, own)
        at_night = word and _PARTS[word[0]] in _DARK and phrase.sound[word.end() : match.start()] in ("", "の", "、")
        return minute + _DAY if at_night and minute is not None and minute < 60 * DAWN else minute  # 今夜の午前2時
    minute = _minute(match, _PARTS[word[0]] if word else part)
    if word and (minute or 0) >= _DAY and any(word.end() <= date.start < match.start() for date in dates):
        return _minute(match, "")  # 今夜の会議を明日の1時に
    return minute


def _is_a_part(word: re.Match[str], phrase: Phrase) -> bool:
    """False for what only sounds like one: 3番, 寄る, 浅井, 予報による."""
    written = phrase.text[phrase.offsets[word.start()] :][:3]
    if word[0] == "ばん":
        return written.startswith("晩")
    if re.match("[一-鿿]", written):
        return bool(re.search("[朝昼夕夜晩午明]", written))
    return not (phrase.is_spelled and word[0] == "よる" and phrase.sound.endswith("に", 0, word.start()))


def _hour_and_minute(match: re.Match[str]) -> tuple[int, int]:
    if match["digits"]:
        hour, minute = match["digits"].split(":")
        return int(hour), int(minute)
    return 12 if match["noon"] else number(match["hour"]), 30 if match["half"] else number(match["minutes"])


def _minute(match: re.Match[str], part: str) -> int | None:
    """Counted from the start of the day named, so 25時 and 今夜1時 are both 1500."""
    hour, minute = _hour_and_minute(match)
    if hour > _LAST_HOUR or minute > 59:
        return None
    padded = match["digits"] and match["digits"].startswith("0")
    if hour in _AFTER_NOON.get(part, ()) and not padded:
        hour += 12
    elif part in _DARK and not match["noon"] and (hour == 12 or hour < DAWN):
        hour = 24 + hour % 12
    return 60 * hour + (-minute if match["to"] else minute)
