"""Scores a transcript by sound, and finds what else its numbers and model numbers could be.

A decoder leans towards round and familiar numbers. The phoneme head knows none, so it hears them as they were said.
"""

import re
from collections.abc import Iterable, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from voice_agent.japanese.codes import LETTER_NAMES
from voice_agent.japanese.speakable import speakable
from voice_agent.speech.lattice import Lattice, Place, Way
from voice_agent.speech.phonemes import phonemes, pronounced

_FIGURE = re.compile(
    r"(?P<decimals>(?<=\d\.)\d{1,3}(?!\d))"
    r"|(?P<code_digits>(?<=[A-Z])\d{1,6}(?!\d)|(?<=[A-Z]-)\d{1,6}(?!\d))"
    r"|(?P<number>(?<![\d:])\d{1,4}(?![\d:つ日人]|/\d))"
    r"|(?P<letters>(?<![A-Za-z])[A-Z]{1,4}(?=-?\d\d)|(?<=\d\d)[A-Z]{1,4}(?![A-Za-z]))",
    re.ASCII,
)
# Stands in for each figure, so that the words around it are read as they are beside a number.
_STAND_IN, _ITS_SOUND = "7675", "ナナセンロッピャクナナジューゴ"
_ONE_BY_ONE = ("ゼロ マル レー", "イチ", "ニ ニー", "サン", "ヨン", "ゴ ゴー", "ロク", "ナナ シチ", "ハチ", "キュー")
_THOUSANDS = (
    "",
    "セン イッセン",
    "ニセン",
    "サンゼン",
    "ヨンセン",
    "ゴセン",
    "ロクセン",
    "ナナセン",
    "ハッセン",
    "キューセン",
)
_HUNDREDS = (
    "", "ヒャク ヒャッ", "ニヒャク ニヒャッ", "サンビャク サンビャッ", "ヨンヒャク ヨンヒャッ", "ゴヒャク ゴヒャッ",
    "ロッピャク ロッピャッ", "ナナヒャク ナナヒャッ", "ハッピャク ハッピャッ", "キューヒャク キューヒャッ",
)  # fmt: skip
_TENS = ("", *(f"{n}ジュー {n}ジュッ" for n in ("", "ニ", "サン", "ヨン", "ゴ", "ロク", "ナナ", "ハチ", "キュー")))
_ONES = ("", "イチ イッ", "ニ ニー", "サン", "ヨン", "ゴ ゴー", "ロク ロッ", "ナナ シチ", "ハチ ハッ", "キュー")
_BEFORE_A_COUNTER = {"4": "ヨ シ", "9": "ク"}  # よじ, しがつ, くじ
_MOST_FIGURES, _MOST_FILLINGS = 12, 8


class Figure(NamedTuple):
    start: int
    end: int
    scores: dict[str, float]  # of the whole sentence with each filling, best first; its own is among them


class Sounding(NamedTuple):
    text: str
    score: float  # with the best filling for each figure
    figures: list[Figure]


def sounded_out(text: str, lattice: Lattice) -> Sounding:
    text = re.sub(r"(?<=\d),(?=\d{3})", "", text)
    found = list(_FIGURE.finditer(text))
    words = _words_around(text, found) if len(found) <= _MOST_FIGURES else []
    if len(words) != len(found) + 1:
        found, words = [], _words_around(text, [])[:1]
    grammars = [_grammars(str(match.lastgroup), match[0], text[match.end() :][:1]) for match in found]
    rests = [lattice.before(lattice.backwards.start, words[-1:])]
    for between, each in zip(reversed(words[1:-1]), reversed(grammars[1:]), strict=True):
        rests.append(lattice.before(np.max([lattice.before(rests[-1], places) for places in each], axis=0), [between]))
    path, figures = lattice.through(lattice.start, words[:1]), []
    for match, each, rest, following in zip(found, grammars, reversed(rests), words[1:], strict=False):
        its_own = filter(None, (_narrowed(places, match[0]) for places in each))
        fillings = [one for places in (*each, *its_own) for one in lattice.fillings(path, places, rest, _MOST_FILLINGS)]
        figures.append(Figure(*match.span(), _best_first(fillings, match)))
        path = lattice.through(np.max([lattice.through(path, places) for places in each], axis=0), [following])
    best = float(path[-1])  # which may have left a figure out
    return Sounding(text, best - sum(best - max(figure.scores.values()) for figure in figures), figures)


def _words_around(text: str, found: Sequence[re.Match[str]]) -> list[Place]:
    edges = [0, *(edge for match in found for edge in match.span()), len(text)]
    pieces = [text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)]
    pieces = ["テン" if piece == "." else "" if piece == "-" else piece for piece in pieces]
    said = pronounced(speakable("".join(f"{piece or '、'}{_STAND_IN}" for piece in pieces[:-1]) + pieces[-1]))
    return [[Way("", phonemes(kana))] for kana in said.split(_ITS_SOUND)]


def _place(readings: Iterable[tuple[object, str]]) -> list[Way]:
    return [Way(str(written), phonemes(kana)) for written, its in readings for kana in its.split() or [""]]


@cache
def _grammars(kind: str, written: str, following: str) -> Sequence[Sequence[Place]]:
    """The ways in which such a figure is said, each as a row of places."""
    digit, nothing = _place(enumerate(_ONE_BY_ONE)), [Way("", [])]
    if kind == "letters":
        return [[_place((name, its) for name, its in LETTER_NAMES.items() if name.isalpha())] * len(written)]
    if kind == "decimals":
        return [[digit, digit + nothing, digit + nothing]]
    whole: list[Place] = [
        _place((f"{n}_", its) for n, its in enumerate(row)) for row in (_THOUSANDS, _HUNDREDS, _TENS, _ONES)
    ]
    whole[-1] = [
        *whole[-1],
        *_place((f"{n}_", its) for n, its in _BEFORE_A_COUNTER.items() if following in tuple("時月円年")),
    ]
    if kind == "code_digits":
        return [whole, [digit] * max(1, len(written) - 1) + [digit + nothing] * 2]
    return [whole, [digit] * 3 + [digit + nothing], [_place([(0, _ONE_BY_ONE[0])])]]


def _narrowed(places: Sequence[Place], written: str) -> list[Place]:
    """Only the ways that spell `written`; nothing if there are none."""
    is_whole = places[0][0].written.endswith("_")
    wanted = (
        [f"{digit}_" for digit in written.zfill(4)] if is_whole else [*written, *[""] * (len(places) - len(written))]
    )
    narrowed: list[Place] = [
        [way for way in place if way.written == its] for place, its in zip(places, wanted, strict=False)
    ]
    return narrowed if len(wanted) == len(places) and all(narrowed) else []


def _best_first(fillings: Iterable[tuple[str, float]], match: re.Match[str]) -> dict[str, float]:
    scores: dict[str, float] = {}
    for written, score in sorted(fillings, key=lambda filling: -filling[1]):
        is_number = "_" in written or match.lastgroup == "number"
        if written != "0_" * 4:
            scores.setdefault(str(int(written.replace("_", ""))) if is_number else written, score)
    return scores if match[0] in scores else {match[0]: max(scores.values())}
