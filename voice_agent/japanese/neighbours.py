"""What the words beside a date or time say about it: that it is part of a name, or only part of what was meant."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from voice_agent.japanese.calendar_words import LATER, NUMBER, Found
from voice_agent.japanese.clock import PART
from voice_agent.japanese.dates import DAY
from voice_agent.japanese.phrase import Phrase

_BOUNDARY = "げつまつ|ねんまつ|げっしょ|つきはじめ"
_CAN_BEGIN_A_WORD = re.compile(f"{DAY}|{_BOUNDARY}")
# 十日町, 20日締め, 二日酔い, 3日目
_SUFFIX = re.compile(
    "まち(?![あが])|ちょお(?![おさせどれなしじ])|いち(?![じにどば])|しじょお|[しじ]め(?!き)|[はば]らい|よい(?![でかの])"
    "|め(?![んえ])|おき|ごと|ぶん|[つず]き(?![あそ])|ぼおず"
)
_WRITTEN_SUFFIX = re.compile("[町市](?![役民内長立営])")
# Followed by a noun, these are far more often a word than a date or time: 1日研修, 年末調整, 一時保育.
_USUALLY_A_WORD = re.compile(f"[1一]にち|いちにち|{_BOUNDARY}")
_NOT_A_NOUN = re.compile(
    "$|[、0-9A-Z〜ー-]|[のにはわおがもでとへかやだねよなっ]|まで|じゃ|[ごこ]ろ|[くぐ]らい|あたり|いこお|いぜん|ぜんご|すぎ|まえ|ちょおど"
    "|あい[てた]|あき|ひま|いれ|して|しゅうじつ|ばい|たい|つごお"
)
_CORRECTION = re.compile("、|いや|やっぱ|じゃな|ではな|ちが|まちが|ごめん")
_NOT_ADDED = re.compile("を(?!、?(?:入れ|いれ|追加|ついか|登録|とうろく|予約|よやく|設定|せってい|お願い|おねがい))")

_STRETCH = "じょおじゅん|しょじゅん|ちゅうじゅん|げじゅん|なかば|ぜんはん|こおはん"
_SEASON = (
    "れんきゅう|おぼん|しょおがつ|ねんし|ねんど(?:まつ|はじめ)?|きまつ|ごおるでんういいく|GW|(?:なつ|ふゆ|はる)やすみ"
)
_BEFORE = re.compile(
    rf"(?:{_STRETCH}|(?:{_SEASON})(?:まえ|ご|ちゅう)?|(?<!ひるやすみ)(?<!よ)あけ(?:て)?|ええぎょおび(?:{LATER}|あと|まえ)?"
    rf"|(?:よく|らい|まい|かく|ぜん|の|{NUMBER})(?:しゅう|げつ|ねん)め?|{NUMBER}がつ|まい(?:つき|とし|にち)|ことし"
    r")(?:の|、)?、?$"
)
_BEFORE_A_DATE = re.compile(
    rf"(?:(?:だい{NUMBER}、?|{NUMBER}(?:つ|かい|ばん)め|のつぎ|のまえ|さいしょ|さいご|さいしゅう)の?|よく|さ?らい)$"
)
_COUNTED = re.compile(rf"(?:{DAY}|{NUMBER}(?:しゅう(?:かん)?|かげつ))(?:{LATER}|あと|まえ)")
_WRITTEN_BEFORE = re.compile("(?:[週月年旬翌]|(?<!夜)(?<!昼休み)明け)の?$")
_AFTER_A_DATE = re.compile(
    rf"の?(?:{_STRETCH}|{_SEASON}|あたま|はじめ(?![てまるたよ])|おわり|あけ(?![がてと])|ぜんご|ちょくぜん|ちょくご|ええぎょおび"
    rf"|(?:{NUMBER}|すう|よく|ぜん|まえの|つぎの)(?:ええぎょおび|しゅう(?!じつ|ごお)|かげつ)|だい{NUMBER}しゅう|さい(?:しゅう|しょの|ごの)しゅう"
    r"|まえの(?:つき|ばん|よる)|ぜんや|(?:すう|なん)(?:じつ|にちか)(?:ご|あと|まえ))|のしゅう(?![ごりじ])|のおなじよお(?:び)?|[ごこ]ろ"
)
_AFTER_A_TIME = re.compile(rf"の(?:{NUMBER}(?:じかん(?:はん)?|ふん|ぷん))+(?:まえ|{LATER}|あと)")


def outside_words[T](found: Sequence[Found[T]], others: Sequence[Found[Any]], phrase: Phrase) -> list[Found[T]]:
    """Without those that belong to a name or a title. `others` are the dates to times, and the times to dates."""
    starts = {each.start for each in (*found, *others)}
    kept: list[Found[T]] = []
    for each in found:
        if each.end in starts or not _is_in_a_word(each, kept[-1] if kept else None, starts, phrase):
            kept.append(each)
    return kept


def _is_in_a_word[T](found: Found[T], earlier: Found[T] | None, starts: set[int], phrase: Phrase) -> bool:
    sound, said = phrase.sound, phrase.sound[found.start : found.end]
    if _CAN_BEGIN_A_WORD.fullmatch(said):
        suffix = _SUFFIX.match(sound, found.end)
        if (suffix and phrase.starts_word(suffix.end())) or _WRITTEN_SUFFIX.match(
            phrase.text, phrase.offsets[found.end]
        ):
            return True
    runs_on = _is_a_noun(found.end, phrase)
    if runs_on and (_USUALLY_A_WORD.fullmatch(said) or phrase.written(found.start, found.end) + said == "一時いちじ"):
        return True
    # Speech drops particles (15日会議), so any other is a title only once a に has settled when: 10時に3時のおやつを.
    between = sound[earlier.end : found.start] if earlier else ""
    if not re.match("(?![わは]).{0,6}に(?!ち)", between) or _CORRECTION.search(between):
        return False
    if _NOT_ADDED.search(phrase.text, phrase.offsets[found.end]):  # 10時に3時の会議を移して
        return False
    describes = sound.startswith("の", found.end) and found.end + 1 not in starts and _is_a_noun(found.end + 1, phrase)
    is_one_request = not re.search("[てとで]$|いれ|ある", between)
    return is_one_request and (runs_on or (describes and not sound.startswith("ほお", found.end + 1)))


def _is_a_noun(position: int, phrase: Phrase) -> bool:
    rest = phrase.text[phrase.offsets[position] :]
    if PART.match(phrase.sound, position):
        return False
    if re.match("[一-鿿ァ-ヶ]|お[ぁ-ん一-鿿]", rest):
        return not re.match("[頃以前後過空暇辺迄何]|予定|都合|終日|入れ|お[願ね]", rest)
    return not _NOT_A_NOUN.match(phrase.sound, position)


def with_leftovers(
    dates: Sequence[Found[Any]], times: Sequence[Found[Any]], phrase: Phrase
) -> tuple[list[Found[Any]], list[Found[Any]]]:
    """Marks as partial each date and time that touches a calendar word which the grammar did not use."""
    unused = phrase.sound
    for found in (*dates, *times):
        unused = unused[: found.start] + "_" * (found.end - found.start) + unused[found.end :]

    def follows(pattern: re.Pattern[str], found: Found[Any]) -> bool:
        return any(
            phrase.starts_word(start) and pattern.match(unused, start, found.start)
            for start in range(max(0, found.start - 16), found.start)
        )

    def marked(found: Found[Any], *, is_date: bool) -> Found[Any]:
        after = (_AFTER_A_DATE if is_date else _AFTER_A_TIME).match(unused, found.end)
        # A kanji shows a calendar word even where the dictionary has no reading for it, as in 翌々々週.
        written = _WRITTEN_BEFORE.search(phrase.text, 0, phrase.offsets[found.start])
        is_partial = (
            (after and phrase.starts_word(after.end()))
            or follows(_BEFORE, found)
            or (is_date and follows(_BEFORE_A_DATE, found))
            # 納品の3日前 is counted from a day that is not known here.
            or (is_date and unused.endswith("の", 0, found.start) and _COUNTED.match(phrase.sound, found.start))
            or (written and unused[phrase.position(written.start() + 1) - 1] != "_")
        )
        return replace(found, is_partial=True) if is_partial else found

    return [marked(found, is_date=True) for found in dates], [marked(found, is_date=False) for found in times]
