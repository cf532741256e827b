"""What the linear models see of an utterance, and of a gap between two of its symbols."""

import re
from collections.abc import Collection, Iterable
from typing import NamedTuple
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from voice_agent.japanese.phrase import PAUSE, unvoiced
from voice_agent.routing.analysis import NUMBER, Analysis, is_slot

Hashes = NDArray[np.uint32]
_NOTHING: Hashes = np.zeros(0, np.uint32)
_ENDING, _A_WORD = 11, 4
_VOWELS = str.maketrans(
    "かさたなはまやらわきしちにひみりくすつぬふむゆるけせてねへめれこそとのほもよろ",
    "あああああああああいいいいいいいううううううううえええええええおおおおおおおお",
)


class Features(NamedTuple):
    grams: Hashes  # weighted by rarity, then scaled to unit length
    flags: Hashes  # each counts the same in a long utterance as in a short one
    meaning: NDArray[np.float32] | None = None


def _hashes(names: Iterable[str]) -> Hashes:
    return np.array(list({crc32(name.encode()) for name in names}), np.uint32)


def _grams(tag: str, text: str, sizes: range) -> list[str]:
    text = f"<{text}>"
    return [tag + text[i : i + size] for size in sizes for i in range(len(text) - size + 1)]


def by_sound(analysis: Analysis, context: Collection[str] = ()) -> Features:
    """The same for kanji, kana and a homophone. `context` describes the previous call."""
    sound, shape = analysis.sound, analysis.shape.replace(PAUSE, "")
    loose = re.sub("[っゃゅょ]", "", unvoiced(sound))
    grams = [
        *_grams("s", sound, range(1, 5)),
        *(gram for gram in _grams("h", shape, range(2, 5)) if re.search("[\ue000-\uf8ff]", gram)),
        *_grams("u", loose, range(3, 4)),
        *_grams("v", loose.translate(_VOWELS), range(5, 6)),
    ]
    # Japanese puts the request last, so the ending counts again, however long the lead-in.
    grams += [f"t{gram}" for gram in _grams("", sound[-_ENDING:], range(2, 5)) if gram[0] != "<"]
    flags = [
        f"={sound}",
        *(f"end{sound[-size:]}" for size in (2, 4, 6)),
        f"length{min(len(sound) // 4, 8)}",
        f"numbers{min(sound.count(NUMBER), 3)}",
    ]
    if len(sound) <= _A_WORD and analysis.phrase.text.endswith("?"):  # all that tells はい？ from はい
        flags += ["?", f"?{sound}"]
    for key, mentions in analysis.mentions.items():
        flags += [key, *(f"{key}={m.value}" for m in mentions), *(f"{key}=={m.value}" for m in mentions if m.exact)]
        flags.append(f"{key} last {mentions[-1].value}")
        if NUMBER in sound:
            flags.append(f"{key}{NUMBER}")
    flags += [f"unit {quantity.unit}" for quantity in analysis.quantities]
    grams += [gram for item in context for gram in _grams(item, sound, range(2, 4))]
    return Features(_hashes(grams), _hashes([*flags, *context]))


def by_spelling(analysis: Analysis, sounded: Features, meaning: NDArray[np.float32]) -> Features:
    """Adds what only written text has: its kanji, its punctuation and its embedding."""
    text = re.sub(r"\d[\d.,]*", NUMBER, bare_text(analysis))
    return Features(np.concatenate([sounded.grams, _hashes(_grams("w", text, range(1, 4)))]), sounded.flags, meaning)


def bare_text(analysis: Analysis) -> str:
    """With no final full stop, which a recognizer adds and a typist does not."""
    text, offsets = analysis.phrase.text, analysis.phrase.offsets
    for code in reversed(analysis.codes):  # which code it is means nothing
        text = text[: offsets[code.start]] + "X" + text[offsets[code.end] :] if code.is_certain else text
    return text.strip("、。!. ")


def gaps(shape: str) -> list[int]:
    """The places where a command or a span could begin or end: before each symbol but a pause, and the end."""
    return [i for i, symbol in enumerate(shape) if symbol != PAUSE] + [len(shape)]


def at_gap(shape: str, gap: int) -> Features:
    left, right = "<" + shape[:gap].replace(PAUSE, ""), shape[gap:].replace(PAUSE, "") + ">"
    pause = "P" if shape[gap - 1 : gap] == PAUSE else "-"
    before, after = _skeleton(left)[-2:], _skeleton(right)[:2]
    names = [pause, f"k{pause}{before}|{after}", f"b{before}|{right[:2]}", f"a{left[-2:]}|{after}"]
    names += [f"n{pause}{min(len(left) // 3, 4)}|{min(len(right) // 3, 4)}"]
    names += [f"l{left[-size:]}" for size in range(1, 6)] + [f"r{right[:size]}" for size in range(1, 7)]
    names += [f"L{pause}{left[-size:]}" for size in (1, 2, 3)] + [f"R{pause}{right[:size]}" for size in (1, 2, 3)]
    names += [f"x{left[-a:]}|{right[:b]}" for a, b in ((1, 1), (2, 1), (1, 2), (2, 2))]
    names += [f"w{shape[gap : gap + size]}" for size in (2, 3, 4)]
    names += [f"e{right[-3:]}", f"f{left[:3]}", f"g{left[-4:-1]}", f"h{right[1:4]}"]
    return Features(_NOTHING, _hashes(names))


def at_ending(shape: str) -> Features:
    left = "<" + shape.replace(PAUSE, "")
    size, slots = min(len(left) // 3, 5), _skeleton(left)[-2:]
    names = [f"n{size}", f"k{slots}", f"k{slots}{left[-1]}", *(f"n{size}{left[-n:]}" for n in (1, 2))]
    return Features(_NOTHING, _hashes([*names, *(f"l{left[-n:]}" for n in range(1, 8))]))


def _skeleton(shape: str) -> str:
    return "".join(filter(is_slot, shape))
