"""Runs one case as a user would meet it, and finds the stage to blame for a miss."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import datetime
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING
from zoneinfo import ZoneInfo

from voice_agent.agent.conversation import Conversation
from voice_agent.agent.turn import Router, Turn
from voice_agent.agent.workplace import Workplace
from voice_agent.assistant import Assistant
from voice_agent.audio import Samples
from voice_agent.evaluation.cases import Case
from voice_agent.evaluation.conditions import Condition
from voice_agent.evaluation.scoring import Result, Stage, as_one_turn, mismatch, stores_wrong_value
from voice_agent.speech.synthesizer import Synthesizer

if TYPE_CHECKING:
    from voice_agent.evaluation.transcripts import CachedRecognizer

CASE_CLOCK = datetime(2027, 1, 12, 10, tzinfo=ZoneInfo("Asia/Tokyo"))
LONGEST_CLIP_SECONDS = 120
CLEAN = Condition()


class Runner:
    def __init__(self, assistant: Assistant, *, use_cache: bool = True, routers: Mapping[str, Router] = {}) -> None:
        """`routers` stand in for the assistant's own, by pack."""
        self.assistant, self._use_cache, self._routers = assistant, use_cache, routers
        self._recognizer = cache(self._cached_recognizer)

    def run(self, case: Case, condition: Condition = CLEAN, repeat: int = 1) -> Result:
        """A repeated case passes only if it passes every time."""
        results = [self._spoken(case, condition) if case.audio else self._typed(case) for _ in range(repeat)]
        worst = next((result for result in results if not result.passed), results[0])
        worst.unstable = len({result.passed for result in results}) > 1
        return worst

    def _typed(self, case: Case) -> Result:
        with self._conversation(case) as conversation:
            return self._score(case, conversation.say(case.text or ""))

    def _spoken(self, case: Case, condition: Condition) -> Result:
        recognizer = self._recognizer(str(case.pack))
        hits = recognizer.hits
        with self._conversation(case) as conversation:
            voice = _VoiceUnlessCached(self.assistant, recognizer)
            pipeline = self.assistant.pipeline(conversation, recognizer=recognizer, synthesizer=voice)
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

    def _score(self, case: Case, turn: Turn) -> Result:
        toolbox = self.assistant.load(str(case.pack))
        blame = mismatch(case, turn, toolbox)
        return Result(case=case, turn=turn, blame=blame, wrong_value=stores_wrong_value(case, turn, toolbox))

    @contextmanager
    def _conversation(self, case: Case) -> Iterator[Conversation]:
        settings, toolbox = self.assistant.settings, self.assistant.load(str(case.pack))
        with Workplace.scratch(settings.clock if settings.now else lambda: CASE_CLOCK) as workplace:
            router = self._routers.get(toolbox.name) or self.assistant.router(toolbox)
            conversation = Conversation(toolbox, router, workplace)
            for text in case.before:
                conversation.say(text)
            yield conversation

    def _cached_recognizer(self, pack: str) -> "CachedRecognizer":
        from voice_agent.evaluation.transcripts import CachedRecognizer

        assistant, toolbox = self.assistant, self.assistant.load(pack)
        identity, folder = assistant.recognizer_identity(toolbox), assistant.settings.cache / "evals"
        return CachedRecognizer(lambda: assistant.recognizer(toolbox), identity, folder, reuse=self._use_cache)


def case_audio(case: Case, condition: Condition) -> Samples:
    from voice_agent.audio.files import read_audio

    return condition.apply(read_audio(Path(str(case.audio)), LONGEST_CLIP_SECONDS))


class _VoiceUnlessCached(Synthesizer):
    """Nobody hears the reply. It is made only to be timed, and a cached run's timings are thrown away."""

    def __init__(self, assistant: Assistant, recognizer: "CachedRecognizer") -> None:
        self._assistant, self._recognizer, self._hits = assistant, recognizer, recognizer.hits

    def speak(self, text: str, pace: float = 1.0) -> Iterator[Samples]:
        return self._assistant.synthesizer.speak(text, pace) if self._recognizer.hits == self._hits else iter(())
