"""From a clip to a decision: recognition, routing, and a second, careful pass where there is doubt."""

import math
import time
from dataclasses import dataclass, field

from voice_agent.agent.arguments import Choice, Code, Text
from voice_agent.agent.conversation import MAX_CHARACTERS, Conversation
from voice_agent.agent.turn import Decision, Question
from voice_agent.audio import RATE, Samples, is_noisy
from voice_agent.listening.attention import WakeWord
from voice_agent.listening.hearing import HEARING_WEIGHTS, Circumstances, Hearing, weigh
from voice_agent.routing.ranker import Ranker
from voice_agent.speech.transcript import ScoringRecognizer, Transcript

# These spend time, and decide nothing.
_SURE_WITHOUT_A_SECOND_PASS = 0.9
_CLEARLY_HEARD = 0.8  # the probability of a transcript; below it, a value always gets a second pass
_LONGEST_MISHEARD_COMMAND = 3.2  # seconds; longer talk that stores no value gets no second pass


@dataclass(frozen=True)
class Understanding:
    heard: str = ""
    decision: Decision = field(default_factory=Decision)
    question: Question | None = None  # what acting on it would ask
    dictates: bool = False  # it ends in a model number or free text, which people say in pieces
    lacks_a_choice: bool = False  # rather than a value, which takes time to measure
    recognize_seconds: float = 0.0
    route_seconds: float = 0.0

    @property
    def trails_off(self) -> bool:
        """The command lacks something that may yet be said."""
        return bool(
            self.question and not self.question.offer and self.question.argument not in self.question.intent.arguments
        )


class Understander:
    """Changes nothing, so it may run on speech that turns out not to be over."""

    def __init__(
        self, conversation: Conversation, recognizer: ScoringRecognizer, vocabulary: str, wake_word: str | None = None
    ) -> None:
        self._conversation, self._recognizer = conversation, recognizer
        self.wake_word = WakeWord(wake_word)
        self._vocabulary = self.wake_word.hint + vocabulary
        self._rank = Ranker(HEARING_WEIGHTS)
        self._recognizing = 0.0

    def __call__(self, samples: Samples) -> Understanding:
        started, self._recognizing = time.perf_counter(), 0.0
        best = self._hear(samples)
        if best is None:
            return Understanding(recognize_seconds=self._recognizing)
        tools, question = self._conversation.toolbox.tools, best.question
        kinds = [tools[i.tool].kind(name, i.arguments) for i in best.decision.intents[-1:] for name in i.arguments]
        return Understanding(
            best.transcript.text[:MAX_CHARACTERS],
            best.decision,
            question,
            dictates=any(type(kind) in (Code, Text) for kind in kinds),
            lacks_a_choice=isinstance(question and tools[question.intent.tool].kinds.get(question.argument), Choice),
            recognize_seconds=self._recognizing,
            route_seconds=time.perf_counter() - started - self._recognizing,
        )

    def settle(self, understanding: Understanding) -> Decision:
        """The last word on a provisional decision, now that the speech is over."""
        return self.wake_word.decide(understanding.heard, self._conversation, final=True)

    def _hear(self, samples: Samples) -> Hearing | None:
        conversation, toolbox = self._conversation, self._conversation.toolbox
        hearings = list(map(self._read, self._recognize(samples)[:1]))
        if not hearings:
            return None
        circumstances = Circumstances(len(samples) / RATE, is_noisy(samples), conversation.awaits_answer)
        best, probability = weigh(hearings, circumstances, toolbox, self._rank)
        stores = any(toolbox.tools[intent.tool].stored_at_once(intent.arguments) for intent in best.decision.intents)
        is_unclear = stores and math.exp(best.transcript.log_probability) < _CLEARLY_HEARD
        is_worth_it = stores or circumstances.seconds < _LONGEST_MISHEARD_COMMAND
        if not (is_unclear or (is_worth_it and probability < _SURE_WITHOUT_A_SECOND_PASS)):
            return best
        others = (other for other in self._recognize(samples, careful=True) if other.text != best.transcript.text)
        return weigh([*hearings, *map(self._read, others)], circumstances, toolbox, self._rank)[0]

    def _recognize(self, samples: Samples, *, careful: bool = False) -> list[Transcript]:
        started = time.perf_counter()
        transcripts = list(self._recognizer.recognize(samples, self._vocabulary, careful=careful))
        self._recognizing += time.perf_counter() - started
        return transcripts

    def _read(self, transcript: Transcript) -> Hearing:
        decision = self.wake_word.decide(transcript.text[:MAX_CHARACTERS], self._conversation)
        return Hearing(transcript, decision, self._conversation.would_ask(decision))
