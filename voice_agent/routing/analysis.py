"""A phrase with its numbers and option names found."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from zlib import crc32

from voice_agent.agent.arguments import Choice, Date, Time, Value
from voice_agent.agent.pack import Toolbox
from voice_agent.japanese.dates import find_moments
from voice_agent.japanese.names import Mention, Names
from voice_agent.japanese.numbers import Number, find_numbers
from voice_agent.japanese.phrase import PAUSE, Phrase
from voice_agent.japanese.quantities import find_lengths

NUMBER, DATE, TIME, DURATION = "#", "\uf8fd", "\uf8fe", "\uf8ff"
_SOME_DAY = datetime(2024, 1, 1)  # only where dates are matters here, not which they are
_SMALL = ("ぜろ", "いち", "に", "さん", "よん", "ご", "ろく", "なな", "はち", "きゅう")
_PRIVATE_USE = 0xE000


@dataclass(frozen=True)
class Analysis:
    phrase: Phrase
    mentions: dict[str, list[Mention[Value]]]  # by argument name
    masked: list[tuple[int, int]]
    numbers: list[Number]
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
        numbers = find_numbers(phrase, [*masked, *moments])
        number_symbols = {(n.start, n.end): _symbol(n, phrase.sound) for n in numbers if n.certain} | moments
        for length in find_lengths(phrase, numbers):  # 8センチ5ミリ is one number, which no cut may part
            if len(parts := [n for n in numbers if length.start <= n.start < length.end]) > 1:
                number_symbols[length.start, parts[-1].end] = NUMBER
        name_symbols = {span: chr(_PRIVATE_USE + crc32(keys.encode()) % 6000) for span, keys in spans.items()}
        sound = _rewrite(phrase.sound, number_symbols)[0].replace(PAUSE, "")
        shape, starts = _rewrite(phrase.sound, number_symbols, name_symbols)
        return Analysis(phrase, mentions, masked, numbers, sound, shape, starts)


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
