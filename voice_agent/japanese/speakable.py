"""Rewrites what a synthesizer would misread or leave silent."""

import re
import unicodedata

from voice_agent.japanese.codes import LETTER_NAMES

_DIGIT_NAMES = ("ゼロ", "イチ", "ニー", "サン", "ヨン", "ゴー", "ロク", "ナナ", "ハチ", "キュー")
_CODE = re.compile(r"(?<![0-9A-Za-z])(?=[A-Z0-9#/()-]*[0-9])(?=[0-9#-]*[A-Z])[A-Z0-9][A-Z0-9#/()-]+")
_REWRITES = (
    (r"(\d{4})-0?(\d\d?)-0?(\d\d?)", r"\1年\2月\3日"),
    (r"(\d\d?):00", r"\1時"),
    (r"(\d\d?):0?(\d\d?)", r"\1時\2分"),
    (r"(?<=\d),(?=\d{3})", ""),
    (r"(?<=\d)×(?=\d)", "かける"),
    (r"¥(\d+)", r"\1円"),
    (r"(?<=\d)m2", "平方メートル"),
    (r"(?<![0-9A-Za-z])[-−](?=\d)", "マイナス"),
)


def speakable(text: str) -> str:
    text = _CODE.sub(_spell, unicodedata.normalize("NFKC", text))
    for pattern, replacement in _REWRITES:
        text = re.sub(pattern, replacement, text)
    return text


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
