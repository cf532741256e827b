"""Binds a clause's values to the words that name them, for a tool that takes any name."""

import json
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from voice_agent.agent.arguments import Label, Place
from voice_agent.agent.statement import Arguments, Statement
from voice_agent.agent.tool import Tool
from voice_agent.japanese.months import find_month
from voice_agent.japanese.numbers import lone_number
from voice_agent.japanese.phrase import PAUSE, sound_of
from voice_agent.japanese.quantities import Quantity
from voice_agent.japanese.words import is_negated
from voice_agent.routing.model import ABSENT, UNLISTED
from voice_agent.routing.pieces import Piece
from voice_agent.routing.reader import KEPT, NAME, PLACE, VALUE

PUNCTUATION = "、。 ,:!?"
_WORTH_TRYING = 0.05
_SHORTEST_REQUEST = 2


def statements(tool: Tool, piece: Piece, given: Statement, *, dictates: bool) -> Iterator[tuple[Statement, str]]:
    """As the reader marked it, and then each variation with what was varied. `given` holds the context."""
    marked = _as_marked(piece, given)
    if dictates:
        yield replace(marked, text=given.text or _words_to_keep(piece)), ""
        return
    yield marked, ""
    if (doubted := _words(piece, NAME, least=0.15)) != marked.names:
        yield replace(marked, names=doubted), "span"
    # The reader may have missed the value, or taken two numbers for a pair.
    if len(marked.quantities) != 1 and (spoken := _any_number(piece)):
        others = [quantity for quantity in piece.analysis.quantities if quantity != spoken]
        yield replace(marked, quantities=[spoken], other_quantities=others), "value"
        marked = marked if marked.quantities else replace(marked, quantities=[spoken], other_quantities=others)
    # An example may have taught a wording that names an option only by implication.
    for name, kind in tool.kinds.items():
        if isinstance(kind, Label) and piece.model.knows(head := f"{tool.name}.{name}"):
            for label, probability in list(piece.odds(head).items())[:2]:
                if probability > _WORTH_TRYING and label != UNLISTED:
                    words = "" if label == ABSENT else kind.name(json.loads(label))
                    is_place = isinstance(kind, Place)
                    yield (
                        replace(marked, place=words) if is_place else replace(marked, names=[words] * bool(words)),
                        "name",
                    )


def label_odds(tool: Tool, piece: Piece, arguments: Arguments) -> Iterator[tuple[Label, float]]:
    """How likely the pack's examples make each name that was chosen."""
    for name, kind in tool.kinds.items():
        if isinstance(kind, Label) and piece.model.knows(head := f"{tool.name}.{name}"):
            value, odds = arguments.get(name), piece.odds(head)
            label = json.dumps(value, ensure_ascii=False)
            yield kind, odds.get(label, odds.get(UNLISTED, 0) if value else 0)


def names_heard(tool: Tool, piece: Piece, arguments: Arguments) -> dict[str, float]:
    """Whether the option that was chosen was heard, and how much of a free name sounds like an option's."""
    evidence: dict[str, float] = {}
    for name, kind in tool.kinds.items():
        mentions, value = piece.analysis.mentions.get(name, []), arguments.get(name)
        if not (isinstance(kind, Label) and mentions and value):
            continue
        if kind.lists(value):
            evidence |= {f"option_heard_{m.exact}": 1 for m in mentions if m.value == value}
        else:
            nearest = max(mentions, key=lambda mention: mention.end - mention.start)
            evidence[f"like_an_option_{nearest.exact}"] = min(
                1, (nearest.end - nearest.start) / len(sound_of(value) or "-")
            )
    return evidence


def _as_marked(piece: Piece, given: Statement) -> Statement:
    analysis, structure, phrase = piece.analysis, piece.structure, piece.phrase

    standing = [q for q in analysis.quantities if structure.share(VALUE, q.start, q.end) > 0.5]
    codes = [code for code in analysis.codes if structure.share(VALUE, code.start, code.end) > 0.5]
    lettered = [code for code in codes or analysis.codes if not code.code.isdigit()]
    return replace(
        given,
        words=phrase.text.strip(PUNCTUATION),
        names=_words(piece, NAME),
        place="".join(_words(piece, PLACE)[-1:]),
        quantities=standing,
        other_quantities=[quantity for quantity in analysis.quantities if quantity not in standing],
        codes=[code.code for code in (lettered if codes else lettered[-1:]) or codes],
        month=find_month(phrase, [(int(n.value), n.start, n.end) for n in analysis.numbers]),
        is_negated=is_negated(phrase),
        value_words="、".join(_words(piece, VALUE)),
    )


def _words(piece: Piece, role: int, least: float = 0.5) -> list[str]:
    spans = piece.structure.spans(role, least)
    return [text for span in spans if (text := piece.phrase.written(*span).strip(PUNCTUATION))]


def _any_number(piece: Piece) -> Quantity | None:
    """The one most like a value; or a word that is a number only when it is all that was said."""
    analysis = piece.analysis
    if analysis.quantities:
        return max(reversed(analysis.quantities), key=lambda q: piece.structure.share(VALUE, q.start, q.end))
    if (lone := lone_number(piece.phrase)) is not None:
        return Quantity(int(lone), 0, len(piece.phrase.sound))
    unsure = [number for number in analysis.numbers if piece.structure.share(VALUE, number.start, number.end) > 0.5]
    unsure = unsure or [number for number in analysis.numbers if len(analysis.sound) <= number.end - number.start + 2]
    return Quantity(int(unsure[-1].value), unsure[-1].start, unsure[-1].end) if unsure else None


def _words_to_keep(piece: Piece) -> str:
    """The ends are trimmed only where the reader is sure, since a lost word changes a note."""
    phrase, kept, named = piece.phrase, piece.structure.uses[:, KEPT], piece.structure.roles[:, NAME] > 0.5
    inside = np.flatnonzero((kept > 0.15) | named)
    if kept.max() < 0.9 or not len(inside):
        return phrase.text.strip(PUNCTUATION)
    start, end = int(inside[0]), int(inside[-1]) + 1
    names = [mention.end for found in piece.analysis.mentions.values() for mention in found if mention.exact]
    # A few sounds are never a request to take a note, unless a pause sets them apart.
    start *= start > _SHORTEST_REQUEST or PAUSE in phrase.sound[: start + 1] or start in names
    end = end if len(phrase.sound) - end > _SHORTEST_REQUEST else len(phrase.sound)
    end = next(position for position in range(end, len(phrase.sound) + 1) if phrase.starts_word(position))
    return phrase.written(start, end).strip(PUNCTUATION) or phrase.text
