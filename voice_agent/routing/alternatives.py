"""The other ways to fill a tool's arguments, each with its evidence. With few examples, one guess is not enough."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from voice_agent.agent.arguments import Choice, Code, Integer, Named, Value
from voice_agent.agent.statement import Said
from voice_agent.agent.tool import Tool
from voice_agent.routing.likeness import compare, option_key
from voice_agent.routing.model import ABSENT
from voice_agent.routing.pieces import Piece

_MOST_OPTIONS = 3
# What directly follows a name and denies it. The ranker is only told so.
_DENIAL = re.compile(
    "[わはもがおに]?(す?る?ひつよお[わはも]?|[しさ]れ?て?い?|て?い?|じゃ|でわ|では|わ)?(な[いしくか]|せ[んず]|ふよお|いら|ありませ|ませ|へん)"
)


class Alternative(NamedTuple):
    value: Any  # None leaves the argument out
    evidence: Mapping[str, float]
    promise: float  # only decides which are tried


def options(tool: Tool, name: str, kind: Choice, piece: Piece) -> list[Alternative]:
    """Those that were named, or that the words are most like; and none."""
    sound, head = piece.phrase.sound, f"{tool.name}.{name}"
    mentions = [mention for mention in piece.analysis.mentions.get(name, []) if kind.option(mention.value)]
    denied = {mention.value for mention in mentions if _DENIAL.match(sound, mention.end)}
    named = {mention.value: mention.exact for mention in mentions if mention.value not in denied}
    keys = {option_key(tool, name, option.value): option.value for option in kind.options}
    portraits = {key: piece.model.portraits[key] for key in keys if key in piece.model.portraits}
    likeness = {keys[key]: row for key, row in compare(portraits, piece.analysis, piece.meaning).items()}
    odds = {json.loads(label): p for label, p in piece.odds(head).items()} if piece.model.knows(head) else {}

    def alternative(value: Value) -> Alternative:
        like = likeness.get(value, {})
        signs = {
            f"option_{key}": like.get(key, 0) for key in ("cue_lead", "lean_lead", "near_lead", "nearest", "near_share")
        }
        signs |= {
            "option_named": named.get(value) is True,
            "option_nearly_named": named.get(value) is False,
            "option_named_last": len(named) > 1 and value == list(named)[-1],
            "option_denied": value in denied,
            "other_denied": bool(denied - {value}),
            "other_named": value not in named and any(named.values()),
            "option_odds": odds.get(value, 0),
            "option_negated_alike": like.get("same_negated", 0.5) - 0.5,
        }
        if value not in named:
            has_names = bool((option := kind.option(value)) and option.names)
            signs |= {f"unnamed_{key}": sign for key, sign in signs.items()} | {f"unnamed_{has_names}": 1}
        promise = 3 * (value in named) + odds.get(value, 0) + like.get("lean", 0) + like.get("cue_lead", 0)
        return Alternative(value, signs, promise - signs["other_named"] * 2)

    found = sorted((alternative(option.value) for option in kind.options), key=lambda each: -each.promise)
    is_optional = name not in tool.required
    none: dict[str, float] = {
        "no_option": 1,
        "no_option_is_allowed": is_optional,
        "no_option_though_named": bool(named),
    }
    none |= {"no_option_odds": odds.get(json.loads(ABSENT), 0)}
    tried = [each for each in found[:_MOST_OPTIONS] if each.promise > found[0].promise - 2.5]
    return [*tried, Alternative(None, none, 1.2 * is_optional + 0.6 - 3 * any(named.values()))]


def carried(tool: Tool, name: str, breath: Sequence[Said], before: Sequence[Said]) -> Iterator[Alternative]:
    """What was last given for an argument of this name: the subject, which nobody repeats."""
    kind, calls = tool.kinds[name], [*before, *breath]
    is_a_numbered_subject = type(kind) is Integer and name == next(iter(tool.kinds))
    if not (isinstance(kind, Choice | Code | Named) or is_a_numbered_subject):
        return
    for age, (earlier, arguments) in enumerate(reversed(calls)):
        if name in arguments and not kind.problem(arguments[name], {}, [arguments[name]]):
            signs = {
                "subject_carried": 1,
                "subject_in_breath": age < len(breath),
                "subject_age": min(age, 3) / 2,
                "subject_of_the_same_tool": earlier == tool.name,
                "subject_comes_first": name == next(iter(tool.kinds)),
                "subject_is_required": name in tool.required,
                "subject_is_a_number": isinstance(kind, Integer),
                "subject_is_a_code": isinstance(kind, Code),
            }
            yield Alternative(arguments[name], signs, 2.2)
            return
