"""Finds known names in a phrase by their sound."""

import re
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass

from rapidfuzz import fuzz, process

from voice_agent.japanese.phrase import Phrase, sound_of, unvoiced

_SHORTEST_INEXACT = 4
_LEAST_SIMILARITY = 79


@dataclass(frozen=True)
class Mention[T: Hashable]:
    value: T
    start: int
    end: int
    exact: bool


class Names[T: Hashable]:
    def __init__(self, names: Iterable[tuple[str, T]]) -> None:
        entries = {(name, sound_of(name), value) for name, value in names}
        self._entries = [
            (name, sound, unvoiced(sound), value)
            for name, sound, value in sorted(entries, key=lambda entry: (-len(entry[1]), str(entry)))
            if sound
        ]
        self._loose = [entry[2] for entry in self._entries]

    def find(self, phrase: Phrase, known: Sequence[tuple[int, int]] = ()) -> list[Mention[T]]:
        """Mentions in order. Where two overlap, the one that explains more stays. `known` spans were heard right."""
        loose, bare = unvoiced(phrase.sound), phrase.text + phrase.text.replace("の", "")
        found: list[tuple[float, Mention[T]]] = []
        alike = process.cdist([loose], self._loose, scorer=fuzz.partial_ratio, score_cutoff=_LEAST_SIMILARITY)[
            0
        ].tolist()
        for (name, sound, loose_sound, value), similarity in zip(self._entries, alike, strict=True):
            if not (similarity or name in bare):
                continue
            spans = _exact_spans(phrase, name, sound)
            found += [(len(sound), Mention(value, start, end, True)) for start, end in spans]
            if not spans and _SHORTEST_INEXACT <= len(sound) <= len(loose) + 1:
                near = fuzz.partial_ratio_alignment(loose_sound, loose, score_cutoff=_LEAST_SIMILARITY)
                if near and all(
                    end <= near.dest_start or near.dest_end <= start or phrase.sound[start:end] in sound
                    for start, end in known
                ):
                    explained = len(sound) * (near.score / 100) ** 4 - 1
                    found.append((explained, Mention(value, near.dest_start, near.dest_end, False)))
        kept: list[Mention[T]] = []
        for _, mention in sorted(found, key=lambda pair: -pair[0]):
            if all(mention.end <= other.start or other.end <= mention.start for other in kept):
                kept.append(mention)
        return sorted(kept, key=lambda mention: mention.start)


def _exact_spans(phrase: Phrase, name: str, sound: str) -> list[tuple[int, int]]:
    spans = []
    start = phrase.sound.find(sound)
    while start >= 0:
        end = start + len(sound)
        # A short name inside a kanji word's reading is an accident: the ふろ of 不老.
        if len(sound) > 3 or (phrase.starts_word(start) and phrase.starts_word(end)):
            spans.append((start, end))
        start = phrase.sound.find(sound, end)
    # The dictionary read it another way here, or a の has come between its kanji: 左の後ろ.
    if not spans and (found := re.search(re.sub("(?<=[一-鿿])(?=[一-鿿])", "の?", re.escape(name)), phrase.text)):
        inside = [i for i, offset in enumerate(phrase.offsets[:-1]) if found.start() <= offset < found.end()]
        if inside and (phrase.offsets[inside[0]], phrase.offsets[inside[-1] + 1]) == found.span():
            spans.append((inside[0], inside[-1] + 1))
    return spans
