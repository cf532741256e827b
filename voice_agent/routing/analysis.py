"""A phrase with what it mentions found: numbers, codes, moments, options' names and the trade's terms."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from zlib import crc32

from voice_agent.agent.arguments import Choice, Code, Date, Place, Time, Value
from voice_agent.agent.pack import Toolbox
from voice_agent.japanese.codes import Spelling, find_codes
from voice_agent.japanese.lexicon import Lexicon
from voice_agent.japanese.moments import find_moments
from voice_agent.japanese.names import Mention, Names
from voice_agent.japanese.numbers import Number, find_numbers
from voice_agent.japanese.phrase import PAUSE, Phrase, sound_of
from voice_agent.japanese.quantities import Quantity, find_quantities

NUMBER, CODE, DATE, TIME, DURATION = "#", "\uf8fc", "\uf8fd", "\uf8fe", "\uf8ff"
_SOME_DAY = datetime(2024, 1, 1)  # only where dates are matters here, not which they are
_SMALL = ("ぜろ", "いち", "に", "さん", "よん", "ご", "ろく", "なな", "はち", "きゅう")
_PRIVATE_USE = 0xE000


@dataclass(frozen=True)
class Analysis:
    phrase: Phrase
    mentions: dict[str, list[Mention[Value]]]  # by argument name
    masked: list[tuple[int, int]]
    numbers: list[Number]  # those that are no part of a code
    quantities: list[Quantity]  # the same, with their units
    with_moments: list[
        Quantity
    ]  # those, and the numbers within moments: for a tool with no date, 6日 is a count of days
    codes: list[Spelling]
    moments: dict[tuple[int, int], str]
    terms: list[Mention[str]]  # each with its kind, such as "things"
    sound: str  # the phrase's sound with each number one symbol, and no pauses
    shape: str  # the same with pauses kept, and each option's name one symbol for its argument
    starts: list[int]  # for each symbol of `shape`, and its end, the position in the phrase's sound


def is_slot(symbol: str) -> bool:
    """Whether a symbol of a shape stands for a number, a moment or a name."""
    return symbol == NUMBER or _PRIVATE_USE <= ord(symbol) <= ord(DURATION)


def choices(toolbox: Toolbox) -> Iterator[tuple[str, Choice]]:
    """Each fixed set of options, keyed by its argument's name or by the option that takes it."""
    for tool in toolbox.spoken_tools.values():
        for name, kind in tool.kinds.items():
            if isinstance(kind, Choice):
                yield name, kind
                yield from ((str(o.value), o.takes) for o in kind.options if isinstance(o.takes, Choice))


class Analyzer:
    def __init__(self, toolbox: Toolbox) -> None:
        names: dict[str, list[tuple[str, Value]]] = {}
        for key, choice in choices(toolbox):
            names.setdefault(key, []).extend((name, o.value) for o in choice.options for name in o.names)
        self._names = {key: Names(entries) for key, entries in sorted(names.items()) if entries}
        kinds = [kind for tool in toolbox.spoken_tools.values() for kind in tool.kinds.values()]
        terms = (item for pack in toolbox.packs.values() for item in pack.terms.items())
        self._terms = Lexicon((word, kind) for kind, words in terms for word in words)
        self.sorts = {key: _sort(key, choice, toolbox) for key, choice in choices(toolbox)}
        self._titles = {sound for kind in kinds if len(sound := sound_of(kind.title)) > 3}
        self._takes_codes = any(isinstance(kind, Code) for kind in kinds)
        self._has_moments = any(isinstance(kind, Date | Time) for kind in kinds)

    def _mentions(self, phrase: Phrase) -> dict[str, list[Mention[Value]]]:
        """A name said exactly is not also a near miss of another, as 洗面所の幅 would be of 洗面台の幅."""
        mentions = {key: names.find(phrase) for key, names in self._names.items()}
        exact = [(m.start, m.end) for found in mentions.values() for m in found if m.exact and m.end - m.start > 4]
        for key, found in mentions.items():
            if exact and not all(mention.exact for mention in found):
                mentions[key] = self._names[key].find(phrase, exact)
        return {key: found for key, found in mentions.items() if found}

    def _moments(self, phrase: Phrase) -> dict[tuple[int, int], str]:
        if not self._has_moments:
            return {}
        moments = find_moments(phrase, _SOME_DAY, _SOME_DAY.date())
        spans = {(found.start, found.end): DATE for found in moments.dates}
        spans |= {(found.start, found.end): DURATION for found in moments.minutes}
        return spans | {(found.start, found.end): TIME for found in moments.times}

    def __call__(self, phrase: Phrase) -> Analysis:
        moments = self._moments(phrase)
        mentions = _outside_dates(self._mentions(phrase), [span for span, kind in moments.items() if kind == DATE])
        spans: dict[tuple[int, int], str] = {}
        for key, found in mentions.items():
            for mention in found:
                spans[mention.start, mention.end] = spans.get((mention.start, mention.end), "") + key
        masked = [(m.start, m.end) for found in mentions.values() for m in found if m.exact and m.end - m.start > 2]
        codes = find_codes(phrase, masked, shortest=2 if self._takes_codes else 3)
        coded = {position for code in codes if code.is_certain for position in range(code.start, code.end)}
        terms = [term for term in self._terms.find(phrase) if _is_a_term(term, phrase) and term.start not in coded]
        masked += [(term.start, term.end) for term in terms if term.end - term.start > 3]
        # The じゅう of たいじゅう must not join the number after it.
        titles = [found.span() for title in self._titles for found in re.finditer(re.escape(title), phrase.sound)]
        numbers = find_numbers(phrase, [*masked, *titles, *moments])
        free = (n for n in numbers if n.certain and n.start not in coded)
        number_symbols = {(n.start, n.end): _symbol(n, phrase.sound) for n in free} | moments
        numbers = [number for number in numbers if number.start not in coded]
        number_symbols = {(code.start, code.end): CODE for code in codes if code.is_certain} | number_symbols
        quantities = find_quantities(phrase, numbers)
        for quantity in quantities:  # 8センチ5ミリ is one number, which no cut may part
            if len(parts := [n for n in numbers if quantity.start <= n.start < quantity.end]) > 1:
                number_symbols[quantity.start, parts[-1].end] = NUMBER
        every = [n for n in find_numbers(phrase, [*masked, *titles]) if n.start not in coded] if moments else numbers
        with_moments = find_quantities(phrase, every) if moments else quantities
        moments = {
            span: kind for span, kind in moments.items() if not any(q.start < span[0] < q.end for q in with_moments)
        }
        quantities = [q for q in with_moments if not any(start < q.end and q.start < end for start, end in moments)]
        name_symbols = {span: _name_symbol(keys) for span, keys in spans.items()}
        term_symbols = {(term.start, term.end): _name_symbol(term.value) for term in terms}
        sound = _rewrite(phrase.sound, number_symbols)[0].replace(PAUSE, "")
        shape, starts = _rewrite(phrase.sound, number_symbols, term_symbols | name_symbols)
        return Analysis(
            phrase, mentions, masked, numbers, quantities, with_moments, codes, moments, terms, sound, shape, starts
        )


def _sort(key: str, choice: Choice, toolbox: Toolbox) -> str:
    """What the names under a key are, in words that hold for any pack."""
    if not any(key in tool.kinds for tool in toolbox.spoken_tools.values()):
        return "value"
    return "place" if isinstance(choice, Place) else "field" if any(o.takes for o in choice.options) else "option"


def _is_a_term(term: Mention[str], phrase: Phrase) -> bool:
    """Among kanji, a short run of hiragana is a piece of some other word."""
    in_hiragana = re.fullmatch("[ぁ-ん]+", phrase.written(term.start, term.end))
    return not (in_hiragana and phrase.is_spelled and term.end - term.start < 3)


def _name_symbol(key: str) -> str:
    return chr(_PRIVATE_USE + crc32(key.encode()) % 6000)


def _outside_dates(
    mentions: dict[str, list[Mention[Value]]], dates: list[tuple[int, int]]
) -> dict[str, list[Mention[Value]]]:
    """The あさ of あさって is no morning."""

    def is_free(m: Mention[Value]) -> bool:
        return not any(start <= m.start and m.end <= end and m.end - m.start < end - start for start, end in dates)

    return {key: free for key, found in mentions.items() if (free := list(filter(is_free, found)))}


def _symbol(number: Number, sound: str) -> str:
    """Small counts keep their sound, so that 一つ, 1つ and ひとつ agree."""
    following = sound[number.end : number.end + 2]
    if number.value not in range(1, 10) or following.startswith(("めえ", "せん", "みり", "M", "CM")):
        return NUMBER
    if following.startswith("つ") and number.value < 3:
        return "ひと" if number.value == 1 else "ふた"
    return "いっ" if number.value == 1 and following.startswith(("こ", "か")) else _SMALL[int(number.value)]


def _rewrite(sound: str, *layers: dict[tuple[int, int], str]) -> tuple[str, list[int]]:
    """Replaces spans with symbols; of two that overlap, an earlier layer's wins, then the longer."""
    chosen: dict[int, tuple[int, str]] = {}
    taken: set[int] = set()
    for layer in layers:
        for (start, end), symbol in sorted(layer.items(), key=lambda item: item[0][0] - item[0][1]):
            if taken.isdisjoint(range(start, end)):
                taken.update(range(start, end))
                chosen[start] = end, symbol
    symbols: list[str] = []
    starts: list[int] = []
    position = 0
    while position < len(sound):
        end, symbol = chosen.get(position, (position + 1, sound[position]))
        if not (symbol == PAUSE and symbols[-1:] in ([], [PAUSE])):
            symbols += symbol
            starts += [position] * len(symbol)
        position = end
    return "".join(symbols), [*starts, len(sound)]
