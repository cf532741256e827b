"""Finds the words of a large vocabulary, by spelling or by sound. `Names` suits a few names that may be misheard."""

import re
from collections.abc import Hashable, Iterable, Iterator

from voice_agent.japanese.names import Mention
from voice_agent.japanese.phrase import Phrase, read, sound_of

_SHORTEST_HOMOPHONE = 4  # kana; 梁 and 張り are two words, but 急騰機 is 給湯器


class Lexicon[T: Hashable]:
    def __init__(self, words: Iterable[tuple[str, T]]) -> None:
        """A reading is one more word with the same value. Of two that sound alike, the first is heard."""
        self._spelt: dict[str, T] = {}
        self._sounded: dict[str, T] = {}
        for word, value in words:
            self._spelt.setdefault(read(word).text.upper(), value)
            self._sounded.setdefault(sound_of(word), value)
        self._beginnings = {word[:size] for word in (*self._spelt, *self._sounded) for size in range(len(word) + 1)}

    def find(self, phrase: Phrase, *, any_homophone: bool = False) -> list[Mention[T]]:
        """The words that cover most of the phrase, in as few pieces as can be. `exact` ones were spelt so."""
        size = len(phrase.sound)
        best: list[tuple[float, list[Mention[T]]]] = [(0, [])] * (size + 1)
        for start in reversed(range(size)):
            best[start] = best[start + 1]
            for mention in self._starting(phrase, start, any_homophone):
                score, rest = best[mention.end]
                score += mention.end - start - (0.4 if mention.exact else 0.6)
                if score > best[start][0]:
                    best[start] = score, [mention, *rest]
        return best[0][1]

    def _starting(self, phrase: Phrase, start: int, any_homophone: bool) -> Iterator[Mention[T]]:
        if not phrase.starts_word(start):
            return
        for end in filter(phrase.starts_word, range(start + 1, len(phrase.sound) + 1)):
            written, sound = phrase.written(start, end).upper(), phrase.sound[start:end]
            in_kana = not re.search("[一-鿿]", written)
            if written in self._spelt:
                yield Mention(self._spelt[written], start, end, True)
            elif sound in self._sounded and len(sound) >= (2 if in_kana or any_homophone else _SHORTEST_HOMOPHONE):
                yield Mention(self._sounded[sound], start, end, False)
            elif written not in self._beginnings and sound not in self._beginnings:
                return
