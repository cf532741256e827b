"""What the reader should say of an example, character by character; and more examples made from those."""

import random
import re
from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np

from voice_agent.agent.arguments import Choice, Label, Place, Text, ValueOf
from voice_agent.agent.examples import CORRECTION, Example
from voice_agent.agent.labels import AMEND, DECLINE, IGNORE
from voice_agent.agent.pack import Toolbox
from voice_agent.agent.tool import Tool
from voice_agent.japanese.phrase import PAUSE, Phrase, read, to_kana
from voice_agent.routing.analysis import Analyzer
from voice_agent.routing.augment import EDITING_TERMS
from voice_agent.routing.reader import (
    ASIDE,
    BEGINS,
    CHATS,
    COMMAND,
    CORRECTS,
    GOES_ON,
    KEPT,
    NAME,
    PLACE,
    PLAIN,
    VALUE,
    mood_of,
)

UNKNOWN = -100  # PyTorch learns nothing from it
_CONNECTIVES = (
    "",
    "",
    "",
    "",
    "",
    "",
    "あと",
    "あと、",
    "それと",
    "それから",
    "で、",
    "で",
    "そしたら",
    "ほんで",
    "ついでに",
)
_FILLERS = ("えー", "えっと、", "えーと、", "あ、", "じゃあ", "はい、", "うん、", "んー、", "あと、", "で、")


class Character(NamedTuple):
    written: str
    cut: int = GOES_ON
    role: int = PLAIN
    use: int = COMMAND
    mood: int = UNKNOWN


Marked = list[Character]


def text_of(marked: Marked) -> str:
    return "".join(character.written for character in marked)


def mark(example: Example, toolbox: Toolbox, analyze: Analyzer) -> Marked:
    return joined(_mark_piece(piece, toolbox, analyze) for piece in example.pieces)


def joined(pieces: Iterable[Marked], cut: int = BEGINS) -> Marked:
    whole: Marked = []
    for piece in filter(None, pieces):
        whole += [piece[0]._replace(cut=cut if whole else GOES_ON), *piece[1:]]
    return whole


def _mark_piece(piece: Example, toolbox: Toolbox, analyze: Analyzer) -> Marked:
    text, tool = piece.plain, toolbox.tools.get(piece.label)
    is_open = any(isinstance(kind, Label) for each in toolbox.tools.values() for kind in each.kinds.values())
    # Only where remarks are kept does it matter who is spoken to.
    use = UNKNOWN if not is_open or piece.label in ("", DECLINE) else ASIDE if piece.label == IGNORE else COMMAND
    roles, uses, cuts = [UNKNOWN] * len(text), [use] * len(text), [GOES_ON] * len(text)
    takes_names = piece.label == AMEND or (tool and any(isinstance(kind, Label) for kind in tool.kinds.values()))
    if is_open and takes_names:
        is_marked = any(mark.argument not in ("", CORRECTION) for mark in piece.marks)
        roles = [PLAIN] * len(text) if is_marked else _roles_by_header(piece, tool, analyze) if tool else roles
    for argument, start, end in piece.marks:
        kind = tool.kind(argument or "value", piece.arguments) if tool and (argument or "value") in tool.kinds else None
        if argument == CORRECTION:
            cuts[min(start, len(text) - 1)] = CORRECTS
        elif is_open and isinstance(kind, Text):
            uses[start:end] = [KEPT] * (end - start)
        elif is_open and takes_names and argument:
            role = PLACE if argument == "room" else NAME if isinstance(kind, Label) or argument == "field" else VALUE
            roles[start:end] = [role] * (end - start)
    if tool and is_open and not piece.spans and isinstance(_value_kind(tool, piece), Text):
        uses = [UNKNOWN] * len(text)
    mood = mood_of(tool.effects) if tool else CHATS if piece.label == IGNORE else UNKNOWN
    return [Character(*each, mood) for each in zip(text, cuts, roles, uses, strict=True)]


def _value_kind(tool: Tool, piece: Example) -> object:
    return next((tool.kind(n, piece.arguments) for n, kind in tool.kinds.items() if isinstance(kind, ValueOf)), None)


def _roles_by_header(piece: Example, tool: Tool, analyze: Analyzer) -> list[int]:
    """An example with no marks gives its roles away only if it says each name outright, and one number."""
    analysis = analyze(read(piece.plain))
    phrase, unknown = analysis.phrase, [UNKNOWN] * len(piece.plain)
    roles = [PLAIN] * len(piece.plain)

    def paint(start: int, end: int, role: int) -> None:
        start, end = phrase.offsets[start], phrase.offsets[end]
        roles[start:end] = [role] * (end - start)

    takes = _value_kind(tool, piece)
    if phrase.text != piece.plain or piece.marks or isinstance(takes, Text):
        return unknown
    for term in analysis.terms:
        paint(term.start, term.end, UNKNOWN)
    values = [*(code for code in analysis.codes if code.is_certain), *analysis.quantities]
    if isinstance(takes, Choice):
        values = [m for name in piece.arguments.values() for m in analysis.mentions.get(str(name), []) if m.exact]
    if takes and len(values) != 1:
        return unknown
    for name, value in piece.arguments.items():
        if isinstance(kind := tool.kinds[name], Label):
            found = [m for m in analysis.mentions.get(name, []) if m.exact and m.value == value]
            if len(found) == 1:
                paint(found[0].start, found[0].end, PLACE if isinstance(kind, Place) else NAME)
            elif not isinstance(takes, Choice):
                return unknown
    for value in values if takes else ():
        paint(value.start, value.end, VALUE)
    return roles


def by_position(marked: Marked, *, in_kana: bool = False) -> tuple[Phrase, np.ndarray]:
    """The phrase, and a row of cut, role, use and mood for each position of its sound."""
    phrase = read(text_of(marked))
    marked = marked[len(text_of(marked)) - len(text_of(marked).lstrip()) :]
    rows = np.array([marked[offset][1:] for offset in phrase.offsets[:-1]]).reshape(-1, 4)
    rows[:, 0] = GOES_ON
    for offset, character in enumerate(marked):
        position = phrase.position(offset)
        while phrase.sound.startswith(PAUSE, position):
            position += 1
        if character.cut != GOES_ON and 0 < position < len(rows):
            rows[position, 0] = character.cut
    kana = read(to_kana(phrase.text))
    return kana if in_kana and len(kana.sound) == len(phrase.sound) else phrase, rows


def unpunctuated(marked: Marked, rng: random.Random) -> Marked:
    """As recognizers often write. Two numbers keep their comma."""
    kept: Marked = []
    share, cut = rng.choice((1, 1, 0.5)), GOES_ON
    for index, character in enumerate(marked):
        around = text_of(marked[max(index - 1, 0) : index + 2])
        if (
            character.written in "、。?!"
            and rng.random() < share
            and not re.fullmatch(r"[\dA-Z一-九十百千].[\dA-Z一-九十百千]", around)
        ):
            cut = cut or character.cut
        else:
            kept.append(character._replace(cut=cut or character.cut))
            cut = GOES_ON
    return kept


def with_other_words(marked: Marked, things: Sequence[str], nouns: Sequence[str], rng: random.Random) -> Marked:
    """A thing becomes another, or a noun of no trade, so that a name is known by where it stands."""
    changed: Marked = []
    for (role, _), group in groupby(marked, key=lambda character: (character.role, character.use)):
        run = list(group)
        text = text_of(run)
        is_whole = all(character.cut == GOES_ON for character in run[1:])
        thing = max((thing for thing in things if text.startswith(thing)), key=len, default="") if role == NAME else ""
        if is_whole and (thing or (role == PLACE and rng.random() < 0.15)) and rng.random() < 0.6:
            other = rng.choice(things if thing and rng.random() < 0.7 else nouns)
            new = other + text[len(thing or text) :]
            run = [
                run[0]._replace(written=new[0]),
                *(run[0]._replace(written=written, cut=GOES_ON) for written in new[1:]),
            ]
        changed += run
    return changed


def _plain(text: str, like: Character) -> Marked:
    return [
        Character(written, GOES_ON, UNKNOWN if like.role == UNKNOWN else PLAIN, min(like.use, COMMAND))
        for written in text
    ]


def with_a_filler(marked: Marked, rng: random.Random) -> Marked:
    lead = _plain(rng.choice(_FILLERS), marked[0])
    return [character._replace(use=ASIDE) for character in lead] + marked if marked[0].use == ASIDE else lead + marked


def one_after_another(first: Marked, second: Marked, rng: random.Random) -> Marked:
    pause = "" if first[-1].written in "、。?!" else rng.choice("、、。")
    return joined([first + _plain(pause, first[-1]), _plain(rng.choice(_CONNECTIVES), second[0]) + second])


def corrected(first: Marked, second: Marked, rng: random.Random) -> Marked:
    taken_back = [character._replace(role=UNKNOWN) for character in first + _plain("、", first[-1])]
    return joined([taken_back, _plain(rng.choice(EDITING_TERMS), second[0]) + second], CORRECTS)


def dictated(opening: Marked, text: Marked) -> Marked:
    """Anything at all can be the text of a note."""
    return opening + [Character(character.written, GOES_ON, UNKNOWN, KEPT) for character in text]
