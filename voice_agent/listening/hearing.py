"""The evidence for each of a clip's transcripts: how it sounded, and what it would mean. A ranker weighs it."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from voice_agent.agent.labels import IGNORE
from voice_agent.agent.pack import Toolbox
from voice_agent.agent.turn import Decision, Intent, Question
from voice_agent.routing.choosing import Chooser
from voice_agent.routing.evidence import Row, likelihood
from voice_agent.routing.reader import softmax
from voice_agent.speech.transcript import Transcript

HEARING_WEIGHTS = Path(__file__).with_name("hearing.npz")
_FAINT = 0.3  # as the probability of a transcript
_SELDOM_SAID = -2.0  # log odds: people say an implausible value far less often than the training speech does
_SURE_OF_A_COMMAND, _SURE_OF_A_NOTE = 0.75, 0.98  # as the router's, where the transcript is faint


class Hearing(NamedTuple):
    """One transcript, and what the router makes of it."""

    transcript: Transcript
    decision: Decision
    question: Question | None  # what acting on it would ask


class Circumstances(NamedTuple):
    seconds: float
    noisy: bool
    expects_answer: bool


def evidence(hearings: Sequence[Hearing], circumstances: Circumstances, toolbox: Toolbox) -> list[Row]:
    """A row for each, and a last one for the chance that all are misheard."""
    meanings = list(map(Chooser(toolbox.tools).meaning, (hearing.decision for hearing in hearings)))
    odds = softmax(np.array([hearing.transcript.log_probability for hearing in hearings], np.float32))
    rows: list[Row] = []
    for (transcript, decision, question), its_meaning, share in zip(hearings, meanings, odds, strict=True):
        tools = [(toolbox.tools[intent.tool], intent.arguments) for intent in decision.intents]
        values = [arguments[name] for tool, arguments in tools for name in tool.stored_at_once(arguments)]
        row = {
            "length": math.log1p(circumstances.seconds),
            "noisy": circumstances.noisy,
            "expects_answer": circumstances.expects_answer,
            "second_pass": len(hearings) > 1,
            "first": not rows,
            "log_heard": max(transcript.log_probability, -20) / 4,
            "heard": math.exp(transcript.log_probability),
            "per_token": transcript.confidence,
            "agreed": float(sum(other for other, m in zip(odds, meanings, strict=True) if m == its_meaning)),
            "calls": min(len(tools), 3),
            "ignored": decision.label == IGNORE and not tools,
            "answers": bool(decision.answer),
            "values": min(len(values), 3),
            "codes": any(isinstance(value, str) for value in values),
            "questioned": bool(question and question.argument in question.intent.arguments),
            "lacking": bool(question and question.argument not in question.intent.arguments),
            "free_name": any(tool.has_free_name(arguments) for tool, arguments in tools),
        }
        rows.append(row | likelihood("share", float(share)) | likelihood("read", decision.confidence))
    return [*rows, rows[0] | {"as_none": 1}]


def weigh(
    hearings: Sequence[Hearing],
    circumstances: Circumstances,
    toolbox: Toolbox,
    rank: Callable[[Sequence[Row]], list[float]],
) -> tuple[Hearing, float]:
    """The likeliest, and its probability."""
    rows = evidence(hearings, circumstances, toolbox)
    scores = rank(rows)
    if not all(row["questioned"] for row in rows):
        scores[:-1] = [score + _SELDOM_SAID * row["questioned"] for score, row in zip(scores[:-1], rows, strict=False)]
    index, decision = Chooser(toolbox.tools).choose([hearing.decision for hearing in hearings], scores)
    best = hearings[index]
    if intents := _checked(decision.intents, best, hearings, circumstances, toolbox):
        decision = (
            decision if intents == list(decision.intents) else replace(decision, intents=intents, provisional=False)
        )
    elif decision.intents:
        decision = replace(decision, intents=(), label=IGNORE, provisional=False)
    routed = replace(decision, confidence=best.decision.confidence)  # which is what an LLM is called in on
    return Hearing(best.transcript, routed, best.question if decision.intents else None), decision.confidence


def _checked(
    intents: Sequence[Intent],
    best: Hearing,
    hearings: Sequence[Hearing],
    circumstances: Circumstances,
    toolbox: Toolbox,
) -> list[Intent]:
    """The weights were learnt on the adapter's own voice. Of other voices, Whisper often omits the right transcript."""
    chooser, sureness = Chooser(toolbox.tools), best.decision.confidence

    def values(intent: Intent) -> Sequence[str]:
        return toolbox.tools[intent.tool].stored_at_once(intent.arguments)

    def is_faint(intent: Intent) -> bool:
        holding = (h.transcript for h in hearings if any(chooser.agree(intent, other) for other in h.decision.intents))
        return sum(math.exp(transcript.log_probability) for transcript in holding) < _FAINT

    if any(map(values, intents)):
        return [
            replace(intent, doubtful=values(intent)[-1])
            if circumstances.noisy and values(intent) and is_faint(intent)
            else intent
            for intent in intents
        ]
    # Words that neither model knows are about something else.
    is_unsure = sureness < _SURE_OF_A_COMMAND and not circumstances.noisy
    is_about_nothing = all(chooser.is_a_note(intent) and len(intent.arguments) == 2 for intent in intents)
    is_stray = is_unsure or (is_about_nothing and sureness < _SURE_OF_A_NOTE)
    was_faint = math.exp(best.transcript.log_probability) < _FAINT
    return [] if is_stray and was_faint and not circumstances.expects_answer else list(intents)
