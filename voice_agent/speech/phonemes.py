"""The sounds that the phoneme head tells apart, and how text is said in them."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

VOWELS = "aiueo"
_ROWS = {
    "": "ア イ ウ エ オ", "k": "カ キ ク ケ コ", "g": "ガ ギ グ ゲ ゴ", "s": "サ スィ ス セ ソ",
    "z": "ザ ズィ ズ ゼ ゾ", "t": "タ ティ トゥ テ ト", "d": "ダ ディ ドゥ デ ド", "n": "ナ ニ ヌ ネ ノ",
    "h": "ハ ヒ - ヘ ホ", "b": "バ ビ ブ ベ ボ", "p": "パ ピ プ ペ ポ", "m": "マ ミ ム メ モ",
    "r": "ラ リ ル レ ロ", "y": "ヤ - ユ イェ ヨ", "w": "ワ ウィ - ウェ ウォ", "f": "ファ フィ フ フェ フォ",
    "sh": "シャ シ シュ シェ ショ", "j": "ジャ ジ ジュ ジェ ジョ", "ch": "チャ チ チュ チェ チョ",
    "ts": "ツァ ツィ ツ ツェ ツォ", "ky": "キャ - キュ - キョ", "gy": "ギャ - ギュ - ギョ",
    "ny": "ニャ - ニュ - ニョ", "hy": "ヒャ - ヒュ - ヒョ", "by": "ビャ - ビュ - ビョ",
    "py": "ピャ - ピュ - ピョ", "my": "ミャ - ミュ - ミョ", "ry": "リャ - リュ - リョ",
}  # fmt: skip
MORAE = {"ン": ("N",), "ッ": ("cl",), "ー": (":",)} | {
    mora: (consonant, vowel) if consonant else (vowel,)
    for consonant, row in _ROWS.items()
    for vowel, mora in zip(VOWELS, row.split(), strict=True)
    if mora != "-"
}
# The head closes a clip with one of two marks: the voice sounds finished, or sounds as if it will go on.
BLANK, ENDS, GOES_ON = "_", ".", ","
PHONEMES = (BLANK, ENDS, GOES_ON, "N", "cl", ":", *VOWELS, *filter(None, _ROWS))
_MORA = re.compile("|".join(sorted(MORAE, key=len, reverse=True)))
_KANA = {sounds: mora for mora, sounds in MORAE.items()}
_SAME_SOUND = str.maketrans("ヲヂヅヴヰヱ", "オジズブイエ")
_SMALL = str.maketrans("ァィゥェォャュョ", "アイウエオヤユヨ")


class Word(NamedTuple):
    written: str
    kana: str  # as pronounced; "、" for a pause
    opens_a_phrase: bool


def words(text: str, *, quickly: bool = False) -> list[Word]:
    """Open JTalk's reading. `quickly` leaves out pyopenjtalk's own corrections, which take most of the time."""
    import pyopenjtalk

    # Its own Sudachi would map a second copy of the dictionary.
    found = pyopenjtalk.run_frontend(text, use_sudachi_kanji_yomi=False, use_vanilla=quickly)
    return [
        Word(word["string"], word["pron"].replace("’", "").translate(_SAME_SOUND), word["chain_flag"] != 1)
        for word in found
    ]


@lru_cache(maxsize=512)
def pronounced(text: str) -> str:
    return "".join(word.kana for word in words(text))


def morae(kana: str) -> list[str]:
    pieces = re.findall(f"{_MORA.pattern}|.", kana)
    return [mora for piece in pieces if (mora := piece if piece in MORAE else piece.translate(_SMALL)) in MORAE]


def phonemes(kana: str) -> list[int]:
    """As places in `PHONEMES`."""
    return [PHONEMES.index(sound) for mora in morae(kana) for sound in MORAE[mora]]


def as_kana(said: Iterable[int]) -> str:
    """A consonant that lacks its vowel is dropped."""
    sounds = [PHONEMES[phoneme] for phoneme in said]
    return "".join(_KANA.get(pair) or _KANA.get(pair[1:], "") for pair in zip(["", *sounds], sounds, strict=False))
