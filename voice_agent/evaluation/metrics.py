"""Character error rate, intervals and memory."""

import math
import re
import sys
import unicodedata

from rapidfuzz.distance import Levenshtein

from voice_agent.japanese.numbers import find_numbers
from voice_agent.japanese.phrase import read


def character_errors(reference: str, heard: str, *, by_sound: bool = False) -> tuple[int, int]:
    """Edits, and the reference's length. Width, case, spaces and punctuation do not count; `by_sound`, nor kanji."""
    if by_sound:
        reference, heard = _sound(reference), _sound(heard)
    said, got = (re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", text)).lower() for text in (reference, heard))
    return Levenshtein.distance(said, got), len(said)


def _sound(text: str) -> str:
    phrase = read(text)
    sound = phrase.sound
    for number in reversed(find_numbers(phrase)):
        sound = f"{sound[: number.start]}{number.value}{sound[number.end :]}" if number.certain else sound
    return sound


def wilson_interval(passed: int, total: int) -> tuple[float, float]:
    """95% confidence."""
    if not total:
        return 0.0, 1.0
    z, share = 1.96, passed / total
    centre = share + z * z / (2 * total)
    margin = z * math.sqrt(share * (1 - share) / total + z * z / (4 * total * total))
    return max(0.0, (centre - margin) / (1 + z * z / total)), min(1.0, (centre + margin) / (1 + z * z / total))


def peak_memory_mb() -> int | None:
    if sys.platform == "win32":
        return None
    import resource

    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024) // 10**6
