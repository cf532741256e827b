"""Model numbers, written in Latin letters or spelled in kana."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from voice_agent.japanese.numbers import DIGIT_WORDS, find_numbers
from voice_agent.japanese.phrase import KANJI_NUMERALS, PAUSE, Phrase, read

LETTER_NAMES = {
    "A": "エー", "B": "ビー", "C": "シー", "D": "ディー デー", "E": "イー", "F": "エフ", "G": "ジー",
    "H": "エイチ エッチ", "I": "アイ", "J": "ジェー ジェイ", "K": "ケー", "L": "エル", "M": "エム", "N": "エヌ",
    "O": "オー", "P": "ピー", "Q": "キュー", "R": "アール", "S": "エス", "T": "ティー テー", "U": "ユー",
    "V": "ブイ", "W": "ダブリュー ダブリュ ダブル", "X": "エックス", "Y": "ワイ", "Z": "ゼット ズィー",
    "-": "ハイフン", "#": "シャープ", "/": "スラッシュ", "(": "カッコ", ")": "カッコトジ トジカッコ カッコトジル",
}  # fmt: skip
_LETTERS = {read(name).sound: letter for letter, names in LETTER_NAMES.items() for name in names.split()}
_LETTERS |= {"でぃ": "D", "でい": "D", "てぃ": "T"}
del _LETTERS["きゅう"]  # far more often a nine
_PIECES = _LETTERS | {word: str(digit) for word, digit in DIGIT_WORDS.items()}
_PIECE = re.compile("[A-Z0-9#/()-]|" + "|".join(sorted(_PIECES, key=len, reverse=True)))
# キュー after a letter is a Q if a の, written digits or four more digits follow: ジーキューの1639.
_AFTER_A_Q = re.compile(f"の|、?[0-9]|(、?({'|'.join(DIGIT_WORDS)})){{4}}")
_A_COUNT = (
    f"([{KANJI_NUMERALS}]|{'|'.join(DIGIT_WORDS)})+([^{KANJI_NUMERALS}ぁ-ヶー、。A-Z0-9-]"
    f"|つ|こ|[ほぼぽ]ん|まい|けーす|ケース|はこ|せっと|セット)"
)
_JOINER = re.compile(f"[{PAUSE}ーの.,]+")


class Spelling(NamedTuple):
    code: str
    start: int
    end: int

    @property
    def is_certain(self) -> bool:
        """W750 and 15A may be a width and a rating."""
        return bool(
            re.search(
                "[A-Z]{2}|[A-Z]-[0-9]|[ABCEFGJKMNPQS-VYZ][0-9]{3}", re.sub("^CH|[MC]M$|MPA$|K[WG]$", "", self.code)
            )
        )


def find_code(phrase: Phrase, masked: Sequence[tuple[int, int]] = ()) -> str | None:
    """The longest model number."""
    return max((found.code for found in find_codes(phrase, masked)), key=len, default=None)


def find_codes(phrase: Phrase, masked: Sequence[tuple[int, int]] = (), shortest: int = 3) -> list[Spelling]:
    """Each run of letters and digits that has a digit, in upper-case ASCII."""
    # Only numbers said as a whole (にひゃくさんじゅう): digit by digit, leading zeros must survive.
    whole = {
        number.start: number
        for number in find_numbers(phrase, masked)
        if re.search("[十百千]|じゅ|[ひびぴ]ゃ|[せぜ]ん", phrase.sound[number.start : number.end])
    }
    sound = _with_marks(phrase)
    for start, end in masked:
        sound = sound[:start] + "_" * (end - start) + sound[end:]
    runs: list[Spelling] = []
    run, start, end, position = "", 0, 0, 0
    while position <= len(sound):
        piece = _PIECE.match(sound, position)
        start = start if run else position
        if position in whole and re.search("[A-Z].*[0-9]{2}$", run):  # the count that follows it
            runs.append(Spelling(_tidy(run), start, end))
            run, position = "", whole[position].end
        elif position in whole:
            run += str(whole[position].value)
            position = end = whole[position].end
        elif piece and _is_spelling(phrase, sound, piece, run):
            is_q = piece[0] == "きゅう" and run.isalpha() and _AFTER_A_Q.match(sound, piece.end())
            run += "Q" if is_q else _PIECES.get(piece[0], piece[0])
            position = end = piece.end()
        elif run and (joiner := _JOINER.match(sound, position)) and not _is_whole(run, phrase, joiner.end()):
            position = joiner.end()
        else:
            runs.append(Spelling(_tidy(run), start, end))
            run, position = "", position + 1
    return [
        found
        for found in runs
        if len(found.code) >= (shortest if found.code[:1].isalpha() else 3) and re.search("[0-9]", found.code)
    ]


def _with_marks(phrase: Phrase) -> str:
    """The sound, with the slashes and brackets that it turned into pauses."""
    written = (phrase.text[offset] for offset in phrase.offsets[:-1])
    return "".join(mark if mark in "/()" else symbol for symbol, mark in zip(phrase.sound, written, strict=True))


def _is_whole(run: str, phrase: Phrase, resumes: int) -> bool:
    """What follows the pause is a count or another code, and no more of this one."""
    rest = phrase.text[phrase.offsets[resumes] :]
    follows = f"[A-Z]{{2,}}-?[0-9]{{2}}|[A-Z]-[0-9]|[0-9.]+([一-鿿ァ-ヶつ%]|まい|ほん|こ)|[0-9]+\\.[0-9]|{_A_COUNT}"
    follows += "|[0-9]{2}|[0-9]($|[ぁ-ん。])" * bool(re.search("[0-9]{3}$|-[0-9]+$|^[A-Z][0-9]+$", run))
    return bool(re.search("[A-Z]", run) and re.search("[0-9]", run) and re.match(follows, rest))


def _tidy(run: str) -> str:
    """A speaker seldom closes a bracket, and one that held Japanese is no part of the code."""
    run = run.lstrip("-/)").rstrip("-/(")
    run = run[1:].replace(")", "", 1) if run.startswith("(") else run
    return run + ")" * (run.count("(") - run.count(")"))


def _is_spelling(phrase: Phrase, sound: str, piece: re.Match[str], run: str) -> bool:
    if piece[0].isascii():
        return True
    if not (phrase.starts_word(piece.start()) and phrase.starts_word(piece.end())):
        return False
    if sound.startswith(("ええと", "ええっと"), piece.start()):
        return False
    written = phrase.written(*piece.span())
    if written.startswith("ー"):  # the ース of ケース sounds like an S
        return False
    before = phrase.text[: phrase.offsets[piece.start()]][-1:]
    if written == "ごう" or (piece[0] in DIGIT_WORDS and not run and re.match("[ァ-ー]{2}", before + written)):
        return False  # ばんごう, and the レー of リレー
    if before.isdigit() and written in KANJI_NUMERALS:  # the count in GS-60四つ
        return False
    if written == "ケー" and sound.startswith(("す", "じ", "ぶる"), piece.end()):
        return False
    if re.search(f"(?![{KANJI_NUMERALS}])[一-鿿]", written) and not run.isalpha():  # the ごう of 20号
        return False
    # Beside Latin text or digits, hiragana is a word of the sentence: the えー of えー、CS230 or the に of CS230に.
    if re.search("[A-Z0-9]" if phrase.is_spelled else "[A-Z]", sound) and re.search("[ぁ-ん]", written):
        return bool(run) and piece[0] in DIGIT_WORDS and not re.search("[0-9]", sound)
    if piece[0] in ("に", "ご", "いい", "いっ") and written != "イー":
        rest = sound[piece.end() :]
        return bool(run) and (
            not rest or rest.startswith((PAUSE, "です", "お", "が", "わ", "は", "の")) or bool(_PIECE.match(rest))
        )
    return True


def plain_code(code: str) -> str:
    """The form in which model numbers are compared."""
    return re.sub(r"[\s-]", "", code).upper()
