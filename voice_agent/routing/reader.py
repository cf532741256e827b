"""The reader: a small network that marks where clauses begin, and which words name, give or locate a value.

It sees sounds, parts of speech and sorts of mention, and no pack's own names, so one set of weights serves every pack.
"""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import NamedTuple
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from voice_agent.agent.tool import Effects
from voice_agent.japanese.phrase import PAUSE
from voice_agent.japanese.words import find_words
from voice_agent.routing.analysis import Analysis
from voice_agent.routing.linear import Floats

GOES_ON, BEGINS, CORRECTS = range(3)  # cuts
PLAIN, NAME, VALUE, PLACE = range(4)  # roles
COMMAND, KEPT, ASIDE = range(3)  # uses: said to the assistant, to be kept as it is, or said to someone else
TELLS, ORDERS, ASKS, CHATS = range(4)  # moods: to change at once, to propose, to read, or for no tool
HEAD_SIZES = (3, 4, 3, 4)
BUCKETS = 12_000
_WEIGHTS = Path(__file__).with_name("reader.npz")
_SCRIPTS = re.compile(
    "(?P<kanji>[一-鿿])|(?P<katakana>[ァ-ヶー])|(?P<hiragana>[ぁ-ん])|(?P<latin>[A-Za-z])|(?P<other>)"
)


class Tokens(NamedTuple):
    """A token is a kana, or a whole number, code or moment."""

    starts: list[int]  # in the sound, and its end
    features: NDArray[np.int32]  # a row for each token


@dataclass(frozen=True)
class Structure:
    """Probabilities, with a row for each position in the sound."""

    cuts: Floats
    roles: Floats
    uses: Floats
    moods: Floats

    def cut(self, start: int, end: int) -> Structure:
        return Structure(self.cuts[start:end], self.roles[start:end], self.uses[start:end], self.moods[start:end])

    def spans(self, role: int, least: float = 0.5) -> Iterator[tuple[int, int]]:
        start = 0
        for has_it, run in groupby((self.roles[:, role] > least).tolist()):
            end = start + len(list(run))
            if has_it:
                yield start, end
            start = end

    def share(self, role: int, start: int, end: int) -> float:
        return float(self.roles[start:end, role].mean())


def mood_of(effects: Effects) -> int:
    return ASKS if effects.read_only else ORDERS if effects.needs_approval else TELLS


def tokens(analysis: Analysis, sorts: Mapping[str, str]) -> Tokens:
    phrase = analysis.phrase
    size = len(phrase.sound)
    whole = {start: (end, f"moment{kind}") for (start, end), kind in analysis.moments.items()}
    for quantity in analysis.quantities:
        whole[quantity.start] = quantity.end, f"number{quantity.unit}{min(len(str(int(abs(quantity.value)))), 5)}"
    whole |= {code.start: (code.end, "code") for code in analysis.codes if code.is_certain}
    names, terms, parts, lemmas = ([""] * size for _ in range(4))
    for key, mentions in analysis.mentions.items():
        for mention in mentions:
            _paint(names, mention.start, mention.end, f"{sorts[key]}{mention.exact}")
    for term in analysis.terms:
        _paint(terms, term.start, term.end, term.value + str(min(term.end - term.start, 3)))
    for word in find_words(phrase):
        _paint(parts, word.start, word.end, word.part + str(phrase.is_spelled))
        lemmas[word.start : word.end] = [word.lemma * phrase.is_spelled] * (word.end - word.start)
    starts, rows, before, position = [], [], ("^", "^"), 0
    while position < size:
        written = phrase.text[phrase.offsets[position]]
        end, symbol = whole.get(position, (position + 1, re.sub("[A-Z]", "A", phrase.sound[position])))
        is_end = symbol == PAUSE and written in "。?"
        script = written if is_end else _SCRIPTS.match(written).lastgroup if phrase.is_spelled else ""  # type: ignore[union-attr]
        sounds = symbol.rstrip("12345"), before[1] + symbol[:6], "".join(before) + symbol[:6]
        row = (*sounds, symbol, script, parts[position], names[position], terms[position], lemmas[position])
        rows.append([1 + crc32(f"{column}{item}".encode()) % (BUCKETS - 1) for column, item in enumerate(row)])
        starts.append(position)
        before, position = (before[1], symbol[:6]), end
    return Tokens([*starts, size], np.array(rows, np.int32))


def _paint(row: list[str], start: int, end: int, name: str) -> None:
    row[start:end] = [f"{name}{position == start}" for position in range(start, end)]


class Reader:
    """Two layers of bidirectional LSTM. `training/train_reader.py` makes the weights."""

    def __init__(self, file: Path = _WEIGHTS) -> None:
        with np.load(file) as weights:
            self._weights = {name: weights[name].astype(np.float32) for name in weights.files}

    def __call__(self, analysis: Analysis, sorts: Mapping[str, str]) -> Structure:
        starts, features = tokens(analysis, sorts)
        weights = self._weights
        states = weights["embedding"][features].sum(axis=1)
        for layer in range(2):
            states = _both_ways(states, *(weights[f"{name}{layer}"] for name in ("input", "recurrent", "bias")))
        logits = np.split(states @ weights["output"] + weights["output_bias"], np.cumsum(HEAD_SIZES)[:-1], axis=1)
        cuts, roles, uses, moods = (np.repeat(softmax(head), np.diff(starts), axis=0) for head in logits)
        sound = analysis.phrase.sound
        for start, end in _unbreakable(analysis, sorts):
            roles[start:end], uses[start:end] = roles[start:end].mean(axis=0), uses[start:end].mean(axis=0)
        may_begin = {start for start in starts[1:-1] if sound[start] != PAUSE and analysis.phrase.starts_word(start)}
        cuts[[position not in may_begin for position in range(len(sound))]] = np.eye(3)[GOES_ON]
        return Structure(cuts, roles, uses, moods)


def _unbreakable(analysis: Analysis, sorts: Mapping[str, str]) -> Iterator[tuple[int, int]]:
    """A word has one role. In hiragana, only the vocabulary's words are known."""
    phrase = analysis.phrase
    words = [(word.start, word.end) for word in find_words(phrase)] if phrase.is_spelled else []
    terms = [(term.start, term.end) for term in analysis.terms if term.end - term.start > 3 - 2 * term.exact]
    terms += [(m.start, m.end) for key, found in analysis.mentions.items() if sorts[key] == "place" for m in found]
    numbers = [(q.start, q.end) for q in analysis.quantities] + [(code.start, code.end) for code in analysis.codes]
    return (
        (start, end)
        for start, end in (*words, *terms)
        if start < end and not any(start < edge < end for span in numbers for edge in span)
    )


def softmax(logits: Floats) -> Floats:
    odds = np.exp(logits - logits.max(axis=-1, keepdims=True))
    return odds / odds.sum(axis=-1, keepdims=True)


def _both_ways(inputs: Floats, input_weights: Floats, recurrent: Floats, bias: Floats) -> Floats:
    """Weights have the forward direction first, and PyTorch's order of gates."""
    driven = np.stack([inputs, inputs[::-1]]) @ input_weights + bias[:, None]
    size = recurrent.shape[1]
    hidden, cell = np.zeros((2, 1, size), np.float32), np.zeros((2, 1, size), np.float32)
    states = np.empty((2, len(inputs), size), np.float32)
    for step in range(len(inputs)):
        gates = driven[:, step : step + 1] + hidden @ recurrent
        opened = 0.5 + 0.5 * np.tanh(0.5 * gates)
        cell = opened[..., size : 2 * size] * cell + opened[..., :size] * np.tanh(gates[..., 2 * size : 3 * size])
        states[:, step : step + 1] = hidden = opened[..., 3 * size :] * np.tanh(cell)
    return np.hstack([states[0], states[1, ::-1]])
