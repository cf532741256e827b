"""Rewrites what a synthesizer would misread or leave silent."""

import re
import unicodedata

from voice_agent.japanese.codes import LETTER_NAMES
from voice_agent.japanese.pronunciation import IN_CONTEXT, UNITS, WORDS

_DIGIT_NAMES = ("ゼロ", "イチ", "ニー", "サン", "ヨン", "ゴー", "ロク", "ナナ", "ハチ", "キュー")
_CODE = re.compile(r"(?<![0-9A-Za-z])(?=[A-Z0-9#/()-]*[0-9])(?=[0-9#-]*[A-Z])[A-Z0-9][A-Z0-9#/()-]+")
_RATING = rf"\d+(?:\.\d+)?(?:{'|'.join(sorted(UNITS, key=len, reverse=True))})"
# 30A and 100V/200V look like model numbers, but a real one has more to it.
_RATINGS = re.compile(
    rf"(?<![0-9A-Za-z#/.-])(?<![0-9A-Z]\()(?!\d{{4}}[AVL]){_RATING}(?:/{_RATING})*(?![0-9A-Za-z#-]|[/(][0-9A-Z])"
)
_CITY_GAS = re.compile(r"(?<![0-9A-Za-z#/.-])(1[23])A(?![0-9A-Za-z#-])")
_BATH_SIZE = r"1[0-8](?:1[1-8]|2[0-4])"
_BATH_SIZES = re.compile(
    rf"(?:(?<=バス)|(?<=バス )|(?<=サイズ)|(?<=サイズ[、は ])){_BATH_SIZE}(?![0-9円ミ])"
    rf"|(?<![0-9]){_BATH_SIZE}(?=サイズ)"
)
_WORD = re.compile("|".join(sorted(WORDS, key=len, reverse=True)))
_REWRITES = (
    (r"(\d{4})-0?(\d\d?)-0?(\d\d?)", r"\1年\2月\3日"),
    (r"(\d\d?):00", r"\1時"),
    (r"(\d\d?):0?(\d\d?)", r"\1時\2分"),
    (r"(?<=\d)×(?=\d)", "かける"),
    (r"¥(\d+)", r"\1円"),
    (r"(?<=\d)([^\d\s、。〜~]{0,6})[〜~](?=\d)", r"\1から"),
    (r"(\d[\d万]*円)/(m2|m(?![a-z])|[一-鿿]+|か所)", r"1\2あたり\1"),
    (r"(?<=\d)m2", "平方メートル"),
    (r"(?<![0-9A-Za-z])[-−](?=\d)", "マイナス"),
)


def speakable(text: str) -> str:
    text = re.sub(r"(?<=\d),(?=\d{3})", "", unicodedata.normalize("NFKC", text))
    text = _RATINGS.sub(_with_unit_names, _CITY_GAS.sub(r"\1エー", text))
    text = _BATH_SIZES.sub(_spell, _CODE.sub(_spell, text))
    text = _WORD.sub(lambda word: WORDS[word[0]], text)
    for pattern, replacement in (*_REWRITES, *IN_CONTEXT):
        text = re.sub(pattern, replacement, text)
    return text


def _with_unit_names(ratings: re.Match[str]) -> str:
    return re.sub(r"[^\d./][^/]*", lambda unit: UNITS[unit[0]], ratings[0]).replace("/", "、")


def _spell(code: re.Match[str]) -> str:
    return "".join(
        _DIGIT_NAMES[int(character)] if character.isdigit() else LETTER_NAMES[character].split()[0]
        for character in code[0].replace("-", "")
    )


def clauses(text: str) -> list[str]:
    """Pieces that can be synthesized one by one, so the first plays while the rest are made."""
    return [clause for clause in re.split(r"(?<=[、。?!？！\n])", text) if re.search(r"\w", clause)]


def yen(amount: int) -> str:
    """1234500 as 123万4500円."""
    man, rest = divmod(abs(amount), 10_000)
    return f"{'マイナス' if amount < 0 else ''}{f'{man}万' if man else ''}{rest if rest or not man else ''}円"
