"""Text beside its sound. Whisper's mistakes sound right, so parsers and the router work on the sound."""

import re
import unicodedata
from bisect import bisect_left
from dataclasses import dataclass
from functools import cache, lru_cache

import sudachipy

KANJI_NUMERALS = "〇零一二三四五六七八九十百千万億"
PAUSE = "、"

_TO_HIRAGANA = {code: code - 0x60 for code in range(ord("ァ"), ord("ヶ") + 1)}
_SAME_SOUND = str.maketrans("ぢづをぁぃぅぇぉゔ〜~", "じずおあいうえおぶーー")
_UNVOICED = str.maketrans(
    "がぎぐげござじずぜぞだでどばびぶべぼぱぴぷぺぽ", "かきくけこさしすせそたてとはひふへほはひふへほ"
)
_VOWEL = {
    kana: row[0]
    for row in (
        "あかさたなはまやらわがざだばぱゃ",
        "いきしちにひみりぎじびぴ",
        "うくすつぬふむゆるぐずぶぷゅ",
        "えけせてねへめれげぜでべぺ",
        "おこそとのほもよろごぞどぼぽょ",
    )
    for kana in row
}
_KANJI = re.compile("[一-鿿々]")
_NUMERAL_OR_KANA = re.compile(f"[{KANJI_NUMERALS}\\dぁ-ー]+|[{KANJI_NUMERALS}]+[間尺寸]")
_NUMERAL = f"[{KANJI_NUMERALS}0-9]"
_COUNTED = re.compile(f"{_NUMERAL}+[本箱個枚台名束頭羽軒列冊室足点円塁]|(?![一二12]人){_NUMERAL}+人")
_PUNCTUATION = re.compile(r"[^\w〜~〇.,:/#%°-]|_|(?<!\d)[.,:/]|[.,:/](?!\d)")


@dataclass(frozen=True)
class Phrase:
    """`sound` is hiragana with long vowels spelt one way; numerals and Latin stay; punctuation is `PAUSE`."""

    text: str
    sound: str
    offsets: tuple[int, ...]  # for each position in `sound`, and its end, the position in `text`

    def written(self, start: int, end: int) -> str:
        return self.text[self.offsets[start] : self.offsets[end]]

    def cut(self, start: int, end: int) -> Phrase:
        offsets = tuple(offset - self.offsets[start] for offset in self.offsets[start : end + 1])
        return Phrase(self.written(start, end), self.sound[start:end], offsets)

    def position(self, offset: int) -> int:
        """The first position in `sound` at or after an offset in `text`."""
        return bisect_left(self.offsets, offset)

    @property
    def is_spelled(self) -> bool:
        """False for all-hiragana text, of which a dictionary or an embedding says little."""
        return bool(re.search("[ァ-ヶ一-鿿A-Za-z]", self.text))

    def starts_word(self, position: int) -> bool:
        """False inside the reading of a kanji word, such as between ぜん and かい of 前回."""
        return position == 0 or self.offsets[position] != self.offsets[position - 1]


@cache
def dictionary() -> sudachipy.Dictionary:
    return sudachipy.Dictionary()


def hiragana(text: str) -> str:
    return text.translate(_TO_HIRAGANA)


def unvoiced(sound: str) -> str:
    """Drops the voicing marks, which noise loses first."""
    return sound.translate(_UNVOICED)


def _count_in(text: str, start: int, word: str) -> int | None:
    """How many numerals open a word that is really a count: the 1番 of 271番, or 三本, which is also a surname."""
    split = re.fullmatch(f"({_NUMERAL}+)(?!{_NUMERAL})([一-鿿]+)", word)
    goes_on = split and start and re.match(_NUMERAL, text[start - 1]) and word[0].isdigit() == text[start - 1].isdigit()
    return len(split[1]) if split and (goes_on or _COUNTED.fullmatch(word)) else None


def _readings(text: str) -> tuple[str, list[int]]:
    if not _KANJI.search(text):
        return hiragana(text), list(range(len(text)))
    kana: list[str] = []
    offsets: list[int] = []
    for word in dictionary().tokenizer(sudachipy.SplitMode.A, fields={"surface", "reading_form"}).tokenize(text):
        surface = word.surface()
        # Kana is taken as written: a dictionary misreads all-kana text.
        if (split := re.fullmatch(r"(\D+)(\d+)", surface)) and _KANJI.search(split[1]):  # the 高2 of 天井高2.3
            head, head_offsets = _readings(split[1])
            reading = head + split[2]
            offsets += [word.begin() + offset for offset in head_offsets]
            offsets += range(word.end() - len(split[2]), word.end())
        elif (numerals := _count_in(text, word.begin(), surface)) is not None:
            counter = _readings("37" + surface[numerals:])[0][2:]  # as it sounds after any number
            reading = surface[:numerals] + counter
            offsets += [*range(word.begin(), word.begin() + numerals), *[word.begin() + numerals] * len(counter)]
        elif _KANJI.search(surface) and not _NUMERAL_OR_KANA.fullmatch(surface):
            reading = word.reading_form() or surface
            offsets += [word.begin()] * len(reading)
        else:
            reading = surface
            offsets += range(word.begin(), word.end())
        kana.append(reading)
    return hiragana("".join(kana)), offsets


def to_kana(text: str) -> str:
    """The text as it would be typed without kanji. Numerals stay as they are."""
    return _readings(unicodedata.normalize("NFKC", text))[0]


@lru_cache(maxsize=512)
def read(text: str) -> Phrase:
    text = unicodedata.normalize("NFKC", text).strip()
    kana, offsets = _readings(text)
    sound: list[str] = []
    is_long = False
    for character in _PUNCTUATION.sub(PAUSE, kana.replace("−", "-")).translate(_SAME_SOUND):
        vowel = _VOWEL.get(sound[-1]) if sound else None
        # A vowel is long only once: the い of えーいち begins a word.
        is_long = bool(vowel) and (character == "ー" or (not is_long and f"{vowel}{character}" in ("おう", "えい")))
        if vowel and is_long:
            character = vowel
        sound.append(character.upper() if character.isascii() else character)
    return Phrase(text, "".join(sound), (*offsets, len(text)))


def sound_of(text: str) -> str:
    """The sound with no pauses, for comparing whole utterances."""
    return read(text).sound.replace(PAUSE, "")
