"""The evidence for each version of a clip: how it sounded, and what it would mean. A ranker weighs it."""

import math
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from voice_agent.agent.labels import IGNORE
from voice_agent.agent.pack import Toolbox
from voice_agent.agent.turn import Decision, Question
from voice_agent.listening.versions import Version
from voice_agent.routing.choosing import Chooser
from voice_agent.routing.evidence import Row, likelihood
from voice_agent.routing.reader import softmax

HEARING_WEIGHTS = Path(__file__).with_name("hearing.npz")
SURE_ENOUGH_OF_A_SOUND = 0.75  # under it, a value is asked about
_SURE_ENOUGH_TO_CHANGE = 0.4  # under it, a move or a note is likelier garbled than said


class Hearing(NamedTuple):
    """One version, and what the router makes of it."""

    version: Version
    decision: Decision
    question: Question | None  # what acting on it would ask


class Circumstances(NamedTuple):
    seconds: float
    noisy: bool
    expects_answer: bool
    blur: float = 0.0  # how unsure of itself the phoneme head was


def evidence(hearings: Sequence[Hearing], circumstances: Circumstances, toolbox: Toolbox) -> list[Row]:
    """A row for each, and a last one for the chance that all are misheard."""
    chooser, every = Chooser(toolbox.tools), [hearing.version for hearing in hearings]
    shared = {
        "length": math.log1p(circumstances.seconds),
        "noisy": circumstances.noisy,
        "expects_answer": circumstances.expects_answer,
        "blur": circumstances.blur,
        "at_a_glance": not any(version.decoded for version in every),
        "second_pass": len({version.decoded for version in every} - {None}) > 1,
    }
    as_decoded = [-1e3 if (v.decoded is None or v.text != v.decoded.text) else v.decoded.log_probability for v in every]
    odds = softmax(np.array(as_decoded, np.float32)) * (not shared["at_a_glance"])
    rows: list[Row] = []
    for hearing, share in zip(hearings, odds, strict=True):
        alike = [chooser.mean_the_same(hearing.decision, other.decision) for other in hearings]
        agreement = {
            "agreed": float(odds[alike].sum()),
            "phrasebook_agrees": any(same and not v.decoded for same, v in zip(alike, every, strict=True)),
            "decoder_agrees": any(same and bool(v.decoded) for same, v in zip(alike, every, strict=True)),
        }
        row = shared | agreement | likelihood("share", float(share))
        rows.append({**row, **_of_the_sound(hearing.version, every), **_of_the_meaning(hearing, toolbox)})
    return [*rows, {**rows[int(np.argmax([version.as_a_spelling for version in every]))], "as_none": 1}]


def _of_the_sound(version: Version, every: Sequence[Version]) -> Row:
    row: Row = {}
    if decoded := version.decoded:
        row |= {
            "decoded": 1,
            "refigured": decoded.text != version.text,
            "log_heard": max(decoded.log_probability, -20) / 4,
            "heard": math.exp(decoded.log_probability),
            "per_token": decoded.confidence,
        }
    if version.misfit is not None:
        row |= likelihood("figures", version.figures_share) | {
            "sounded_out": 1,
            "misfit": math.log1p(max(version.misfit, 0)) / 2,
            "misfit_per_character": min(version.misfit / (len(version.text) + 2), 4),
            "behind": min(version.misfit - min(other.misfit or 0 for other in every), 20) / 5,
        }
    return row


def _of_the_meaning(hearing: Hearing, toolbox: Toolbox) -> Row:
    _, decision, question = hearing
    tools = [(toolbox.tools[intent.tool], intent.arguments) for intent in decision.intents]
    values = [arguments[name] for tool, arguments in tools for name in tool.stored_at_once(arguments)]
    return likelihood("read", decision.confidence) | {
        "calls": min(len(tools), 3),
        "ignored": decision.label == IGNORE and not tools,
        "answers": bool(decision.answer),
        "values": min(len(values), 3),
        "codes": any(isinstance(value, str) for value in values),
        "unround": len(re.findall(r"\d\d[1-46-9](?!\d)", hearing.version.text)),
        "questioned": bool(question and question.argument in question.intent.arguments),
        "lacking": bool(question and question.argument not in question.intent.arguments),
        "free_name": any(tool.has_free_name(arguments) for tool, arguments in tools),
        "note": any(map(Chooser(toolbox.tools).is_a_note, decision.intents)),
    }


def weigh(
    hearings: Sequence[Hearing],
    circumstances: Circumstances,
    toolbox: Toolbox,
    rank: Callable[[Sequence[Row]], list[float]],
) -> tuple[Hearing, float]:
    """The likeliest, in its best spelling, and its probability."""
    if (version := hearings[0].version).misfit is None and version.decoded and not version.decoded.log_probability:
        return hearings[0], 1.0  # it is taken at its word
    *scores, none = rank(evidence(hearings, circumstances, toolbox))
    chooser = Chooser(toolbox.tools, sure_enough=SURE_ENOUGH_OF_A_SOUND)
    pooled: dict[int, float] = {}
    for index in sorted(range(len(hearings)), key=lambda index: -hearings[index].version.as_a_spelling):
        kept = next((i for i in pooled if chooser.mean_the_same(hearings[i].decision, hearings[index].decision)), index)
        pooled[kept] = np.logaddexp(pooled.get(kept, -np.inf), scores[index])
    place, decision = chooser.choose([hearings[index].decision for index in pooled], [*pooled.values(), none])
    best = hearings[list(pooled)[place]]
    if decision.confidence < _SURE_ENOUGH_TO_CHANGE and _changes_unchecked(decision, toolbox):
        decision = replace(decision, intents=(), label=IGNORE, provisional=False)
    routed = replace(decision, confidence=best.decision.confidence)  # which is what an LLM is called in on
    return Hearing(best.version, routed, best.question if decision.intents else None), decision.confidence


def _changes_unchecked(decision: Decision, toolbox: Toolbox) -> bool:
    """It changes something at once, and holds no value, which could be asked about."""
    calls = [(toolbox.tools[intent.tool], intent.arguments) for intent in decision.intents]
    changes = any(not (tool.effects.read_only or tool.effects.needs_approval) for tool, _ in calls)
    return changes and not any(tool.stored_at_once(arguments) for tool, arguments in calls)
