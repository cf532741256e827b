"""A summary without an LLM: the text's own most central sentences."""

import math
import re
from collections import Counter

_SENTENCES, _LONGEST = 3, 90


def extract(text: str) -> str:
    pieces = (piece.strip(" \t\r\u3000#*-・") for piece in re.split(r"(?<=[。！？!?])|\n|(?<=\.) ", text))
    sentences = list(dict.fromkeys(piece[:_LONGEST] for piece in pieces if re.search(r"\w", piece)))
    terms = [set(re.findall("[一-鿿]{2}|[ァ-ー]{3,}|[a-z]{4,}", sentence.lower())) for sentence in sentences]
    counts = Counter(term for its in terms for term in its)
    chosen: list[int] = []

    def weight(index: int) -> float:
        return sum(math.log(1 + counts[term]) for term in terms[index]) / math.sqrt(len(terms[index]) + 2)

    for _ in range(min(_SENTENCES, len(sentences))):
        chosen.append(max((index for index in range(len(sentences)) if index not in chosen), key=weight))
        for term in terms[chosen[-1]]:  # so that the next sentence adds something
            counts[term] = 0
    return "".join(sentences[index].rstrip("。") + "。" for index in sorted(chosen))
