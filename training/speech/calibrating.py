"""Trains the weighing of a clip's versions, on what the adapted model makes of voices that it has never heard."""

import functools
import re
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import numpy as np

from training import corpus
from training.oracle import Lesson
from training.speech.acoustics import in_some_place
from training.speech.clips import Clip
from voice_agent.agent.conversation import Conversation
from voice_agent.agent.environment import Environment
from voice_agent.agent.pack import Toolbox
from voice_agent.agent.turn import Decision, Intent
from voice_agent.evaluation.runner import CASE_CLOCK
from voice_agent.evaluation.transcripts import CachedRecognizer
from voice_agent.listening.hearing import Hearing, evidence
from voice_agent.listening.pack_phrases import phrasebook_for
from voice_agent.listening.understanding import Attempt, Understander
from voice_agent.routing.choosing import Chooser
from voice_agent.routing.fitted import training_examples
from voice_agent.runtime import Runtime
from voice_agent.speech.phrasebook import Phrasebook

_IMPLAUSIBLE_KEPT = 0.3  # people say such a value far less often than the scripts do
_OWN_WORDING = 6  # characters; anyone may say a shorter sentence
_BLURRED, _WITH_A_SECOND_PASS = 0.15, (0.1, 0.6)  # the share of clear clips, and of blurred ones
_ASKS_FOR_A_NUMBER = Intent("record", {"field": "棚の幅"})


class Calibration:
    def __init__(self, runtime: Runtime, files: Sequence[Path]) -> None:
        self._said = {frame for file in files if len(frame := _frame(Clip.load(file).text)) >= _OWN_WORDING}
        self._phrasebook = functools.cache(self._phrasebook_without_them)
        self._runtime, toolbox = runtime, runtime.load(corpus.PACKS[0])
        identity, cache = runtime.recognizer_identity(toolbox), runtime.settings.cache / "training"
        self._recognizer = CachedRecognizer(lambda: runtime.recognizer(toolbox), identity, cache)

    def _phrasebook_without_them(self, toolbox: Toolbox) -> Phrasebook:
        """The clips say the packs' examples. A phrasebook that knew them by heart would be trusted too much."""
        examples = training_examples(toolbox)
        others = [e for e in examples if self._said.isdisjoint(_frame(each.plain) for each in (e, *e.pieces))]
        return phrasebook_for(toolbox, others, self._runtime.settings.cache)

    @contextmanager
    def attempt(self, clip: Clip, rng: np.random.Generator) -> Iterator[tuple[Conversation, Attempt]]:
        """Other trades' lines are said to the survey, for which they are side talk."""
        runtime = self._runtime
        toolbox = runtime.load(clip.pack if clip.pack in corpus.PACKS else corpus.PACKS[0])
        with Environment.scratch(lambda: CASE_CLOCK) as environment:
            conversation = Conversation(toolbox, runtime.router(toolbox), environment)
            if toolbox.name == corpus.PACKS[0] and re.fullmatch(r"\d+(ミリ|センチ|です)?", clip.text):
                conversation.tap(_ASKS_FOR_A_NUMBER)
            understand = Understander(conversation, self._recognizer, lambda: self._phrasebook(toolbox), "")
            yield conversation, understand(in_some_place(clip.samples, rng, []))

    def lessons(self, file: Path, seed: int) -> list[Lesson]:
        """The right meaning is that of the words as they were written. One lesson for each way of listening."""
        clip, rng = Clip.load(file), np.random.default_rng([seed, *file.name.encode()])
        with self.attempt(clip, rng) as (conversation, attempt):
            truth, chooser = conversation.decide(clip.text), Chooser(conversation.toolbox.tools)
            asked = conversation.would_ask(truth)
            if asked and asked.argument in asked.intent.arguments and rng.random() > _IMPLAUSIBLE_KEPT:
                return []
            ways = [attempt.hearings_at_a_glance(), attempt.hearings()]
            if rng.random() < _WITH_A_SECOND_PASS[attempt.circumstances.blur > _BLURRED]:
                ways += [careful := attempt.hearings(careful=True), _by_the_decoder(careful)]
            made = []
            for hearings in filter(None, [*ways, _by_the_decoder(ways[1])]):
                has_a_head = hearings[0].version.misfit is not None
                circumstances = attempt.circumstances._replace(blur=attempt.circumstances.blur * has_a_head)
                rows = [[row] for row in evidence(hearings, circumstances, conversation.toolbox)]
                gist = _opening if hearings is ways[0] else lambda decision: decision
                right = [chooser.mean_the_same(gist(hearing.decision), gist(truth)) for hearing in hearings]
                made.append(Lesson(clip.text, rows, [*right, not any(right)]))
            return made


def _frame(text: str) -> str:
    return re.sub(r"[\W0-9A-Z]", "", unicodedata.normalize("NFKC", text))


def _opening(decision: Decision) -> Decision:
    """A glance only begins the reply, which opens with the first call's names."""
    named = [
        replace(intent, arguments={name: value for name, value in intent.arguments.items() if isinstance(value, str)})
        for intent in decision.intents[:1]
    ]
    return replace(decision, intents=named)


def _by_the_decoder(hearings: Sequence[Hearing]) -> list[Hearing]:
    """As a Whisper with no phoneme head would give them."""
    return [
        hearing._replace(version=version._replace(misfit=None, figures_share=1.0))
        for hearing in hearings
        if (version := hearing.version).decoded and version.decoded.text == version.text
    ]
