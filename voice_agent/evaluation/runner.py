"""Runs one case as a user would meet it, and finds the stage to blame for a miss."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import datetime
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING
from zoneinfo import ZoneInfo

import numpy as np

from voice_agent.agent.conversation import Conversation
from voice_agent.agent.environment import Environment
from voice_agent.agent.pack import Stored
from voice_agent.agent.turn import Router, Turn
from voice_agent.audio import Samples, silence
from voice_agent.errors import UserError
from voice_agent.evaluation.cases import Case
from voice_agent.evaluation.conditions import Condition
from voice_agent.evaluation.scoring import (
    Stage,
    Verdict,
    as_one_turn,
    made_calls,
    mismatch,
    stores_its_numbers,
    stores_wrong_value,
)
from voice_agent.evaluation.visits import Line
from voice_agent.japanese.speakable import speakable
from voice_agent.runtime import Runtime
from voice_agent.speech.synthesizer import Narrator

if TYPE_CHECKING:
    from voice_agent.evaluation.transcripts import CachedRecognizer
    from voice_agent.listening.pipeline import Pipeline

CASE_CLOCK = datetime(2027, 1, 12, 10, tzinfo=ZoneInfo("Asia/Tokyo"))
LONGEST_CLIP_SECONDS = 120
CLEAN = Condition()


class Runner:
    def __init__(self, runtime: Runtime, *, use_cache: bool = True, routers: Mapping[str, Router] = {}) -> None:
        """`routers` stand in for the assistant's own, by pack."""
        self.runtime, self._use_cache, self._routers = runtime, use_cache, routers
        self._recognizer = cache(self._cached_recognizer)

    def run(self, case: Case, condition: Condition = CLEAN, repeat: int = 1) -> Verdict:
        """A repeated case passes only if it passes every time."""
        results = [self._spoken(case, condition) if case.audio else self._typed(case) for _ in range(repeat)]
        worst = next((result for result in results if not result.passed), results[0])
        worst.unstable = len({result.passed for result in results}) > 1
        return worst

    def visit(
        self, script: Sequence[Line], pack: str, condition: Condition, *, typed: bool, speak: bool
    ) -> tuple[list[Turn], Sequence[Stored]]:
        """One turn for each line, and what they leave stored. With `speak`, a line that has no clip is synthesized."""
        scorable = {name: each.stored for name, each in self.runtime.load(pack).packs.items() if each.stored}
        if not scorable:
            raise UserError(f"The pack {pack} has no `stored`, so its whole visits cannot be scored.")
        with self._conversation(Case(id="visit", pack=pack)) as conversation:
            pipeline, turns = None, []
            for line in script:
                if typed or not (line.audio or speak):
                    turns.append(conversation.say(line.say))
                    continue
                pipeline = pipeline or self._pipeline(conversation, pack)
                clip = read_clip(line.audio) if line.audio else self._said_aloud(line.say)
                turns.append(as_one_turn(list(pipeline.replay([condition.apply(clip)]))))
            return turns, [item for name, stored in scorable.items() for item in stored(conversation.context(name))]

    def _said_aloud(self, text: str) -> Samples:
        return np.concatenate([silence(0.3), 0.7 * self.runtime.narrator.render(speakable(text))])

    def _pipeline(self, conversation: Conversation, pack: str) -> Pipeline:
        recognizer = self._recognizer(pack)
        voice = _VoiceUnlessCached(self.runtime, recognizer)
        return self.runtime.pipeline(conversation, recognizer=recognizer, narrator=voice)

    def _typed(self, case: Case) -> Verdict:
        with self._conversation(case) as conversation:
            return self._score(case, conversation.say(case.text or ""))

    def _spoken(self, case: Case, condition: Condition) -> Verdict:
        recognizer = self._recognizer(str(case.pack))
        hits = recognizer.hits
        with self._conversation(case) as conversation:
            pipeline = self._pipeline(conversation, str(case.pack))
            turns = list(pipeline.replay([case_audio(case, condition)]))
        result = self._score(case, as_one_turn(turns))
        result.timed = bool(turns) and recognizer.hits == hits
        if not result.passed:
            result.blame = self._blame(case, turns, heard_speech=pipeline.last_clip is not None) or result.blame
        return result

    def _blame(self, case: Case, turns: list[Turn], *, heard_speech: bool) -> Stage | None:
        """Hearing is at fault only if the router is right about the written text."""
        if case.text and (typed := self._typed(case)).blame:
            return typed.blame
        if not heard_speech or len(turns) > 1:
            return "vad"
        return "recognition" if case.text or not turns else None

    def _score(self, case: Case, turn: Turn) -> Verdict:
        toolbox = self.runtime.load(str(case.pack))
        blame = mismatch(case, turn, toolbox)
        called, is_wrong = [call.tool for call in made_calls(turn, toolbox)], stores_wrong_value(case, turn, toolbox)
        stored = stores_its_numbers(case, turn, toolbox)
        return Verdict(
            case=case, turn=turn, blame=blame, tools_called=called, wrong_value=is_wrong, numbers_stored=stored
        )

    @contextmanager
    def _conversation(self, case: Case) -> Iterator[Conversation]:
        settings, toolbox = self.runtime.settings, self.runtime.load(str(case.pack))
        with Environment.scratch(settings.clock if settings.now else lambda: CASE_CLOCK) as environment:
            router = self._routers.get(toolbox.name) or self.runtime.router(toolbox)
            conversation = Conversation(toolbox, router, environment)
            for text in case.before:
                conversation.say(text)
            yield conversation

    def _cached_recognizer(self, pack: str) -> CachedRecognizer:
        from voice_agent.evaluation.transcripts import CachedRecognizer

        runtime, toolbox = self.runtime, self.runtime.load(pack)
        identity, folder = runtime.recognizer_identity(toolbox), runtime.settings.cache / "evals"
        return CachedRecognizer(lambda: runtime.recognizer(toolbox), identity, folder, reuse=self._use_cache)


def read_clip(file: str) -> Samples:
    from voice_agent.audio.files import read_audio

    return read_audio(Path(file), LONGEST_CLIP_SECONDS)


def case_audio(case: Case, condition: Condition) -> Samples:
    return condition.apply(read_clip(str(case.audio)))


class _VoiceUnlessCached(Narrator):
    """Nobody hears the reply. It is made only to be timed, and a cached run's timings are thrown away."""

    def __init__(self, runtime: Runtime, recognizer: CachedRecognizer) -> None:
        self._runtime, self._recognizer, self._hits = runtime, recognizer, recognizer.hits

    def speak(self, text: str, pace: float = 1.0) -> Iterator[Samples]:
        return self._runtime.narrator.speak(text, pace) if self._recognizer.hits == self._hits else iter(())
