"""A transcript from the phonemes alone, guided by how a pack's users talk. It needs no decoder, so it comes first."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping
from functools import lru_cache
from itertools import pairwise
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from voice_agent.japanese.numbers import find_numbers
from voice_agent.japanese.phrase import PAUSE, hiragana, read
from voice_agent.japanese.speakable import speakable
from voice_agent.speech.lattice import Lattice
from voice_agent.speech.phonemes import BLANK, ENDS, PHONEMES, as_kana, phonemes, words

_ORDER, _BITS = 10, 6  # ten phonemes fit one 64-bit number
_BLANK, _EDGE = PHONEMES.index(BLANK), PHONEMES.index(ENDS)
_PAUSED = bytes([_BLANK])
_CAUTION = 4.0  # how slowly a longer context is trusted over a shorter one
_WEIGHT, _CAREFUL_WEIGHT = 1.0, 1.7  # of the n-grams beside the sound; the search's width grows with it
_USUAL_COST = 1.85  # of a phoneme by the n-grams, which is given back lest they favour saying less
_BEAM, _BEAM_MARGIN, _UNLIKELY = 18, 10.0, -9.0
_FRAMES_OF_A_PAUSE = 17
_LONGEST_WORD, _UNKNOWN_KANA = 12, 11.0
_FILE = "phrasebook.npz"


def write_phrasebook(folder: Path, sentences: Mapping[str, int]) -> None:
    """`sentences` says how many times each counts."""
    said, spellings = [], Counter[tuple[str, str]]()
    for sentence, times in sentences.items():
        found = words(speakable(sentence), quickly=True)
        said += [_EDGE, *phonemes("".join(word.kana for word in found)), _EDGE] * times
        for run in (*zip(found), *pairwise(found)):
            written = unicodedata.normalize("NFKC", "".join(word.written for word in run))
            spellings["".join(word.kana for word in run), written] += times
    windows = np.lib.stride_tricks.sliding_window_view(np.array(said + [_EDGE] * _ORDER), _ORDER)
    commonest = {kana: (its, count) for (kana, its), count in reversed(spellings.most_common()) if count > 1}
    every, counts = zip(*commonest.values(), strict=True)
    np.savez(
        folder / _FILE,
        grams=np.sort(windows @ (1 << _BITS * np.arange(_ORDER)[::-1])),
        kana="\n".join(commonest),
        written="\n".join(every),
        costs=np.log(spellings.total() / np.array(counts)),
    )


class Phrasebook:
    def __init__(self, folder: Path) -> None:
        with np.load(folder / _FILE) as file:
            self._grams = file["grams"]
            entries = zip(str(file["written"]).split("\n"), file["costs"].tolist(), strict=True)
            self._spellings = dict(zip(str(file["kana"]).split("\n"), entries, strict=True))
        self._next = lru_cache(maxsize=20_000)(self._chances_after)

    def listen(self, lattice: Lattice, *, careful: bool = False) -> str:
        """In katakana, with its numbers in digits. A `careful` search leans harder on what people say."""
        said = self._search(lattice, _CAREFUL_WEIGHT if careful else _WEIGHT)
        return PAUSE.join(filter(None, (_with_digits(as_kana(part)) for part in said.split(_PAUSED))))

    def spell(self, heard: str) -> str:
        """What `listen` gave, in the pack's own spellings."""
        return re.sub("[ァ-ー]+", lambda kana: self._in_words(kana[0]), heard)

    def _chances_after(self, context: bytes) -> NDArray[np.float32]:
        """Of each phoneme, by Witten and Bell's smoothing."""
        shorter = self._next(context[1:]) if context else np.full(len(PHONEMES), 1 / len(PHONEMES), np.float32)
        prefix = sum(phoneme << _BITS * place for place, phoneme in enumerate(reversed(context), 1))
        edges = self._grams.searchsorted((prefix + np.arange(len(PHONEMES) + 1)) << _BITS * (_ORDER - 1 - len(context)))
        if edges[0] == edges[-1]:
            return shorter
        counts = edges[1:] - edges[:-1]
        doubt = _CAUTION * np.count_nonzero(counts)
        return np.asarray((counts + doubt * shorter) / (edges[-1] - edges[0] + doubt), np.float32)

    def _gain(self, said: bytes, phoneme: int) -> float:
        context = said[-_ORDER - 2 :].replace(_PAUSED, b"")[1 - _ORDER :]
        return math.log(self._next(context)[phoneme]) + _USUAL_COST

    def _search(self, lattice: Lattice, weight: float) -> bytes:
        """The likeliest phonemes, with a blank at each pause."""
        beam, quiet = {(bytes([_EDGE]), _BLANK): 0.0}, 0
        for frame in lattice.scores:
            heard = [(int(phoneme), float(frame[phoneme])) for phoneme in np.flatnonzero(frame > _UNLIKELY)]
            quiet = quiet + 1 if frame.argmax() == _BLANK else 0
            pause = _PAUSED * (quiet == _FRAMES_OF_A_PAUSE)
            grown = (
                ((said + pause, phoneme), score + its)
                if phoneme in (_BLANK, last)
                else ((said + pause + bytes([phoneme]), phoneme), score + its + weight * self._gain(said, phoneme))
                for (said, last), score in beam.items()
                for phoneme, its in heard
            )
            beam = _pruned(grown, round(weight * _BEAM), weight * _BEAM_MARGIN)
        return max(beam, key=lambda key: beam[key] + weight * self._gain(key[0], _EDGE))[0][1:]

    def _in_words(self, kana: str) -> str:
        """The cheapest cover of known words. What none covers stays in kana."""
        best = [(0.0, "")]
        for end in range(1, len(kana) + 1):
            ways = [(best[-1][0] + _UNKNOWN_KANA, best[-1][1] + hiragana(kana[end - 1]))]
            for start in range(max(0, end - _LONGEST_WORD), end):
                if known := self._spellings.get(kana[start:end]):
                    ways.append((best[start][0] + known[1], best[start][1] + known[0]))
            best.append(min(ways))
        return best[-1][1]


def _with_digits(kana: str) -> str:
    phrase, text, done = read(kana), "", 0
    for number in find_numbers(phrase):
        if number.certain:
            text += f"{phrase.written(done, number.start) or PAUSE * bool(text)}{number.value}"
            done = number.end
    return text + phrase.written(done, len(phrase.sound))


def _pruned[K](scored: Iterable[tuple[K, float]], most: int, margin: float) -> dict[K, float]:
    kept: dict[K, float] = {}
    ranked = sorted(scored, key=lambda item: -item[1])
    for key, score in ranked:
        if len(kept) < most and score > ranked[0][1] - margin:
            kept.setdefault(key, score)
    return kept
