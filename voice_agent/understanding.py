"""From a clip to a decision: recognition, routing, and a second, careful pass where there is doubt."""

import time
from dataclasses import dataclass, field, replace

from voice_agent.agent.conversation import MAX_CHARACTERS, Conversation
from voice_agent.agent.turn import Decision, Question
from voice_agent.attention import WakeWord
from voice_agent.audio import Samples
from voice_agent.speech.transcript import Recognizer, Transcript


@dataclass(frozen=True)
class Understanding:
    heard: str = ""
    decision: Decision = field(default_factory=Decision)
    question: Question | None = None  # what acting on it would ask
    recognize_seconds: float = 0.0
    route_seconds: float = 0.0

    @property
    def trails_off(self) -> bool:
        """The command lacks something that may yet be said."""
        return bool(self.question and self.question.argument not in self.question.intent.arguments)


class Understander:
    """Changes nothing, so it may run on speech that turns out not to be over."""

    def __init__(self, conversation: Conversation, recognizer: Recognizer, wake_word: WakeWord) -> None:
        self._conversation, self._recognizer, self._wake_word = conversation, recognizer, wake_word
        self._vocabulary = wake_word.hint + conversation.toolbox.vocabulary

    def __call__(self, samples: Samples) -> Understanding:
        started = time.perf_counter()
        transcripts = self._recognizer.recognize(samples, self._vocabulary)
        recognized = time.perf_counter()
        best = self._read(transcripts[0]) if transcripts else Understanding()
        return replace(best, recognize_seconds=recognized - started, route_seconds=time.perf_counter() - recognized)

    def _read(self, transcript: Transcript) -> Understanding:
        text = transcript.text[:MAX_CHARACTERS]
        decision = self._wake_word.decide(text, self._conversation)
        return Understanding(text, decision, self._conversation.would_ask(decision))
