"""Model numbers, written in Latin letters or spelled in kana."""

import re
from collections.abc import Sequence

from voice_agent.japanese.numbers import DIGIT_WORDS, find_numbers
from voice_agent.japanese.phrase import PAUSE, Phrase, read

LETTER_NAMES = {
    "A": "エー", "B": "ビー", "C": "シー", "D": "ディー デー", "E": "イー", "F": "エフ", "G": "ジー",
    "H": "エイチ エッチ", "I": "アイ", "J": "ジェー", "K": "ケー", "L": "エル", "M": "エム", "N": "エヌ",
    "O": "オー", "P": "ピー", "Q": "キュー", "R": "アール", "S": "エス", "T": "ティー テー", "U": "ユー",
    "V": "ブイ", "W": "ダブリュー ダブリュ ダブル", "X": "エックス", "Y": "ワイ", "Z": "ゼット ズィー",
    "-": "ハイフン", "#": "シャープ",
}  # fmt: skip
_LETTERS = {read(name).sound: letter for letter, names in LETTER_NAMES.items() for name in names.split()}
_LETTERS |= {"でぃ": "D", "でい": "D", "てぃ": "T"}
del _LETTERS["きゅう"]  # far more often a nine
_PIECES = _LETTERS | {word: str(digit) for word, digit in DIGIT_WORDS.items()}
_PIECE = re.compile("[A-Z0-9#-]|" + "|".join(sorted(_PIECES, key=len, reverse=True)))
# キュー after a letter is a Q if a の, written digits or four more digits follow: ジーキューの1639.
_AFTER_A_Q = re.compile(f"の|、?[0-9]|(、?({'|'.join(DIGIT_WORDS)})){{4}}")
_JOINER = re.compile(f"[{PAUSE}ーの.,]+")


def find_code(phrase: Phrase, masked: Sequence[tuple[int, int]] = ()) -> str | None:
    """The longest run of letters and digits, in upper-case ASCII, if it has a digit and three characters."""
    sound = phrase.sound
    for start, end in masked:
        sound = sound[:start] + "_" * (end - start) + sound[end:]
    # Only numbers said as a whole (にひゃくさんじゅう): digit by digit, leading zeros must survive.
    whole = {
        number.start: number
        for number in find_numbers(phrase, masked)
        if re.search("[十百千]|じゅ|[ひびぴ]ゃ|[せぜ]ん", sound[number.start : number.end])
    }
    runs = [""]
    position = 0
    while position < len(sound):
        piece = _PIECE.match(sound, position)
        if position in whole:
            runs[-1] += str(whole[position].value)
            position = whole[position].end
        elif piece and _is_spelling(phrase, sound, piece, runs[-1]):
            is_q = piece[0] == "きゅう" and runs[-1].isalpha() and _AFTER_A_Q.match(sound, piece.end())
            runs[-1] += "Q" if is_q else _PIECES.get(piece[0], piece[0])
            position = piece.end()
        elif runs[-1] and (joiner := _JOINER.match(sound, position)):
            position = joiner.end()
        else:
            runs.append("")
            position += 1
    codes = [code for run in runs if len(code := run.strip("-")) >= 3 and re.search("[0-9]", code)]
    return max(codes, key=len, default=None)


def _is_spelling(phrase: Phrase, sound: str, piece: re.Match[str], run: str) -> bool:
    if piece[0].isascii():
        return True
    if not (phrase.starts_word(piece.start()) and phrase.starts_word(piece.end())):
        return False
    if sound.startswith(("ええと", "ええっと"), piece.start()):
        return False
    # Beside Latin text, hiragana is a word of the sentence: the えー of えー、CS230 or the に of CS230に.
    if re.search("[A-Z]", sound) and re.search("[ぁ-ん]", phrase.written(*piece.span())):
        return bool(run) and piece[0] in DIGIT_WORDS and not re.search("[0-9]", sound)
    if piece[0] in ("に", "ご", "いい", "いっ") and phrase.written(*piece.span()) != "イー":
        rest = sound[piece.end() :]
        return bool(run) and (not rest or rest.startswith((PAUSE, "です")) or bool(_PIECE.match(rest)))
    return True


def plain_code(code: str) -> str:
    """The form in which model numbers are compared."""
    return re.sub(r"[\s-]", "", code).upper()
