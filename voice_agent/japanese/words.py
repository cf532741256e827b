"""A phrase's words, with their parts of speech."""

import re
from functools import lru_cache
from typing import NamedTuple

import sudachipy

from voice_agent.japanese.phrase import Phrase, dictionary

_NEGATIVES = {"ない", "無い", "ず", "ぬ", "へん", "ひん", "無し", "不要", "不", "未", "まい"}
# By sound, for hiragana and for dialects that the dictionary does not know.
_NEGATION = re.compile("な[いしくか]|ねえ|[てでは]ね|ませ?ん|[へひ]ん|[らと]ん|らず|にゃあ|みせっち|ぜろ|ねが|ねぐ")


class Word(NamedTuple):
    lemma: str
    part: str  # such as 名詞,普通名詞
    start: int  # in the phrase's sound
    end: int

    @property
    def is_noun(self) -> bool:
        return self.part in ("名詞,普通名詞", "名詞,固有名詞")

    @property
    def is_negation(self) -> bool:
        return self.lemma in _NEGATIVES


@lru_cache(maxsize=128)
def find_words(phrase: Phrase) -> list[Word]:
    tokenizer = dictionary().tokenizer(sudachipy.SplitMode.A, fields={"pos", "normalized_form"})
    return [
        Word(
            word.normalized_form(),
            ",".join(word.part_of_speech()[:2]),
            phrase.position(word.begin()),
            phrase.position(word.end()),
        )
        for word in tokenizer.tokenize(phrase.text)
    ]


def is_negated(phrase: Phrase) -> bool:
    return bool(_NEGATION.search(phrase.sound)) or any(word.is_negation for word in find_words(phrase))
