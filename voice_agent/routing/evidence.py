"""What the ranker is told about one reading of a clause. No feature names a pack, a tool or a word."""

import math
import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from voice_agent.agent.arguments import Choice, Date, Days, Label, Minutes, Month, Rows, Text, Time, Utterance
from voice_agent.agent.labels import AMEND, ANSWERS, DECLINE, HESITATE, IGNORE, LIKEWISE
from voice_agent.agent.statement import Arguments
from voice_agent.agent.tool import Tool
from voice_agent.agent.turn import Intent, Request
from voice_agent.japanese.phrase import PAUSE
from voice_agent.japanese.quantities import Quantity
from voice_agent.japanese.words import find_words
from voice_agent.routing.analysis import is_slot
from voice_agent.routing.model import ANSWER
from voice_agent.routing.pieces import Piece
from voice_agent.routing.reader import ASIDE, ASKS, BEGINS, CHATS, CORRECTS, KEPT, NAME, ORDERS, PLACE, VALUE, mood_of

Row = dict[str, float]
# Grammar that an ending shows, whatever the verb. Only the ranker says what it is worth.
_ENDINGS = {
    name: re.compile(f"({words})[ねなよやわ]*$")
    for name, words in {
        "forbidding": (
            "(ないで|ねえで|んで|んといて|んとって|んとき|ずに)(おいて|いて|ください"
            "|ええ|いい|けろ|くれ|ほしい)?|[うくすつぬむる]な|なくて(も)?いい|だめ"
        ),
        "asking": "[すた]か|かな[あ]?|っけ|かい[の]?|かしら|んか|のか|[るた]の|やろ|でしょ[お]?",
        "reporting": "んだって|らしい|そおです|そおだ|って(いってた)?|んやて",
        "requesting": "[てで](ください|くれ[る]?|おいて|ちょおだい|けろ)?|といて|とって|おねがい(します)?",
        "past": "[たっ]た|ました|でした|[いしりきえんれけめ][ただ]",
        "chatting": "ですね|ですよ|ますよ|ますね|よね|なあ|ねえ|けど|から|のに",
    }.items()
}
_LIST_JOINT = re.compile("(の[^、]{2,5})?[ともや]、?")


def likelihood(name: str, probability: float) -> Row:
    """Both scales, since a small network is slow to learn a logarithm."""
    return {name: probability, f"log_{name}": math.log(probability + 1e-4) / 4}


def of_the_situation(request: Request) -> Row:
    question = request.question
    return {
        "proposal_open": request.awaits_approval,
        "follows_side_talk": request.follows_side_talk,
        "question_open": bool(question),
        "suggestion_open": bool(question and question.suggestion is not None),
    }


def of_the_words(piece: Piece) -> Row:
    """Whatever they are taken to mean."""
    analysis, structure, odds = piece.analysis, piece.structure, piece.odds()
    row = {
        "length": math.log1p(len(analysis.sound)) / 3,
        "short": len(analysis.sound) <= 3,
        "spelled": piece.phrase.is_spelled,
        "asks": piece.phrase.text.endswith("?"),
        "numbers": min(len(analysis.quantities), 3) / 2,
        "best": next(iter(odds.values())),
        "aside": float(structure.uses[:, ASIDE].mean()),
        "kept": float(structure.uses[:, KEPT].mean()),
        "marked_value": float(structure.roles[:, VALUE].max()),
        "marked_name": float(structure.roles[:, NAME].max()),
        "marked_place": float(structure.roles[:, PLACE].max()),
        "roles_unsure": float(1 - structure.roles.max(axis=1).min()),
        "inner_cut": float(structure.cuts[1:, BEGINS].max(initial=0)),
        "inner_correction": float(structure.cuts[1:, CORRECTS].max(initial=0)),
        "opens_correction": float(structure.cuts[0, CORRECTS]),
        **{f"ends_{name}": bool(ending.search(piece.phrase.sound.rstrip(PAUSE))) for name, ending in _ENDINGS.items()},
        "has_terms": bool(analysis.terms),
        "has_codes": any(code.is_certain for code in analysis.codes),
        "has_names": any(mention.exact for found in analysis.mentions.values() for mention in found),
        "all_are_few": len(piece.likeness) >= len(piece.model.words),
    }
    row |= likelihood("chats", _mood(piece, CHATS)) | {
        "asks_by_mood": _mood(piece, ASKS),
        "orders": _mood(piece, ORDERS),
    }
    for key in ("cue", "nearest", "overall"):
        row[f"best_{key}"] = max((its.get(key, 0) for name, its in piece.likeness.items() if name != IGNORE), default=0)
        row[f"own_side_talk_{key}"] = piece.likeness.get(IGNORE, {}).get(key, 0)
    for label in (IGNORE, DECLINE, AMEND, LIKEWISE):
        row |= likelihood(label, odds.get(label, 0))
    return row


def _mood(piece: Piece, mood: int) -> float:
    return float(piece.structure.moods[:, mood].mean())


def of_the_tool(tool: Tool, piece: Piece) -> Row:
    """How well the words suit it, whatever its arguments."""
    among_tools = piece.chance_of(tool.name) / (sum(map(piece.chance_of, piece.model.words)) + 1e-9)
    row = likelihood("its_mood", _mood(piece, mood_of(tool.effects))) | likelihood("among_tools", among_tools)
    likeness = {f"like_{name}": sign for name, sign in piece.likeness.get(tool.name, {}).items()}
    return row | likeness | {"few_examples": bool(likeness), "undoes": tool.effects.undoes}


def of_an_answer(piece: Piece) -> Row:
    odds = piece.odds(ANSWER)
    return {k: v for label in (*ANSWERS, HESITATE) for k, v in likelihood(label, odds.get(label, 0)).items()}


def of_the_calls(tool: Tool, calls: Sequence[Arguments]) -> Row:
    kinds = [tool.kind(name, call) for call in calls for name in call]
    labels = [(kind, calls[-1][name]) for name, kind in tool.kinds.items() if type(kind) is Label and name in calls[-1]]
    return {
        "calls": len(calls) - 1,
        "missing": len(set(tool.required) - calls[-1].keys()),
        "arguments": min(len(calls[-1]), 4) / 2,
        "takes_arguments": min(len(tool.kinds), 4) / 2,
        "reads": tool.effects.read_only,
        "proposes": tool.effects.needs_approval,
        "holds_text": any(type(kind) is Text for kind in kinds),
        "holds_utterance": any(type(kind) is Utterance for kind in kinds),
        "holds_number": any(type(value) in (int, float) for value in calls[-1].values()),
        "listed_name": any(kind.lists(value) for kind, value in labels),
        "free_name": any(not kind.lists(value) for kind, value in labels),
    }


def of_what_is_left(tool: Tool | None, calls: Sequence[Arguments], piece: Piece, used: Sequence[int] = ()) -> Row:
    """Above all, what the calls leave unexplained."""
    analysis, structure, sound = piece.analysis, piece.structure, piece.phrase.sound
    explained = np.array([symbol == PAUSE for symbol in sound])
    for start, end in _explained(tool, calls, piece) if tool else ():
        explained[start:end] = True
    for quantity in analysis.with_moments:
        explained[quantity.start : quantity.end] |= quantity.start in used
    numbers = [quantity for quantity in analysis.quantities if not explained[quantity.start]]
    names = [
        m for found in analysis.mentions.values() for m in found if m.exact and not explained[m.start : m.end].any()
    ]
    familiar = piece.model.words[tool.name] if tool else set()
    words = [word for word in find_words(piece.phrase) if word.start < len(sound) and not explained[word.start]]
    words = words if piece.phrase.is_spelled else []
    return {
        "explained": float(explained.mean()),
        "left_numbers": min(len(numbers), 3),
        "left_value": max((structure.share(VALUE, number.start, number.end) for number in numbers), default=0),
        "left_codes": sum(code.is_certain and not explained[code.start] for code in analysis.codes),
        "left_moments": min(sum(not explained[start] for start, _ in analysis.moments), 3),
        "left_names": min(len(names), 3) / 2,
        "left_terms": min(sum(not explained[term.start] for term in analysis.terms), 3) / 2,
        "left_nouns": min(sum(word.is_noun and word.lemma not in familiar for word in words), 4) / 2,
        "left_negation": any(word.is_negation for word in words),
        "strange_negation": any(word.is_negation and word.lemma not in familiar for word in words),
        "left_to_keep": math.log1p(float(structure.uses[~explained, KEPT].sum())) / 2,
        "left_marked_name": math.log1p(float(structure.roles[~explained, NAME].sum())) / 2,
        "left_marked_place": math.log1p(float(structure.roles[~explained, PLACE].sum())) / 2,
    }


def _explained(tool: Tool, calls: Sequence[Arguments], piece: Piece) -> Iterator[tuple[int, int]]:
    analysis, phrase = piece.analysis, piece.phrase
    values = [value for call in calls for value in call.values()]
    kinds = [(tool.kind(name, call), value) for call in calls for name, value in call.items()]
    takes = {type(kind) for kind, _ in kinds}
    for kind, value in kinds:
        if type(kind) is Text and (at := phrase.text.find(value)) >= 0:
            yield phrase.position(at), phrase.position(at + len(value))
    yield from ((q.start, q.end) for q in analysis.quantities if is_among(q, values) or takes & {Month, Rows})
    yield from ((code.start, code.end) for code in analysis.codes if code.code in values)
    yield from analysis.moments if takes & {Date, Time, Minutes, Days, Rows} else ()
    yield from ((m.start, m.end) for found in analysis.mentions.values() for m in found if m.value in values)
    if any(type(kind) is Label and not kind.lists(value) for kind, value in kinds):
        yield from piece.structure.spans(NAME)
    yield from (
        piece.structure.spans(PLACE) if any(isinstance(k, Label) and type(k) is not Label for k, _ in kinds) else ()
    )
    yield from piece.structure.spans(VALUE) if any(type(kind) is Choice for kind, _ in kinds) else ()


def is_among(quantity: Quantity, values: Sequence[object]) -> bool:
    return any(number in values for number in (quantity.value, quantity.as_length().value, quantity.value / 1000))


def of_a_list(piece: Piece) -> Row:
    exact = [[mention for mention in found if mention.exact] for found in piece.analysis.mentions.values()]
    joints = [[piece.phrase.sound[a.end : b.start] for a, b in pairwise(found)] for found in exact if len(found) > 1]
    return {"names_are_joined": any(all(map(_LIST_JOINT.fullmatch, each)) for each in joints)}


def of_a_change(tool: Tool, base: Intent, call: Arguments, attempts: Sequence[Piece]) -> Row:
    changed = [name for name, value in call.items() if base.arguments.get(name) != value]
    numbers = [quantity for piece in attempts for quantity in piece.analysis.quantities]
    return {
        "changes": min(len(changed), 3) / 2,
        "changes_a_choice": any(isinstance(tool.kinds[name], Choice) and name in base.arguments for name in changed),
        "changes_a_value": any(not isinstance(tool.kinds[name], Choice) for name in changed),
        "adds_only": not any(name in base.arguments for name in changed),
        "recalls_its_value": any(is_among(number, list(base.arguments.values())) for number in numbers),
        "nearness": max(
            (min(old, new) / max(old, new) for name in changed for old, new in [(base.arguments.get(name), call[name])]
             if isinstance(old, int | float) and isinstance(new, int | float) and min(old, new) > 0),
            default=0,
        ),
    }  # fmt: skip


def of_the_neighbours(
    tool: Tool, call: Arguments, piece: Piece, others: Sequence[Piece], earlier: Intent | None
) -> Row:
    """「明日は来客、あさっては会議を入れて」 shares a verb; 「高いから、安くして」 is one request."""
    slots = list(filter(is_slot, piece.analysis.shape))
    row = {
        "has_slots": bool(slots),
        "parallel": bool(slots) and any(slots == list(filter(is_slot, other.analysis.shape)) for other in others),
        "neighbour_chance": max((other.chance_of(tool.name) for other in others), default=0),
    }
    if earlier and earlier.tool == tool.name:
        meant = {name for name in (*call, *earlier.arguments) if type(tool.kinds[name]) is not Utterance}
        differ = {
            name for name in meant & call.keys() & earlier.arguments.keys() if call[name] != earlier.arguments[name]
        }
        other_choice = any(isinstance(tool.kinds[name], Choice) for name in differ)
        row |= {"same_tool": 1, "repeats": not differ, "restates": bool(differ) and not other_choice}
    return row
