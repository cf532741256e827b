"""From a clip to a decision: recognition, routing, and a second, careful pass where there is doubt."""

import math
import time
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from voice_agent.agent.arguments import Choice, Code, Integer, Kind, Length, Month, Text, Time
from voice_agent.agent.conversation import MAX_CHARACTERS, Conversation
from voice_agent.agent.examples import IGNORE
from voice_agent.agent.turn import Decision, Intent, Question
from voice_agent.attention import WakeWord
from voice_agent.audio import RATE, Samples, is_noisy
from voice_agent.speech.transcript import Recognizer, Transcript

# Probabilities of the whole transcript.
_CLEARLY_HEARD = 0.8
_HEARD_WELL_ENOUGH = 0.3  # for a command that stores no number
_LEAST_IN_QUIET, _LEAST_IN_NOISE = 0.02, 0.3  # for a value; in noise, Whisper leaves out the right reading
_SURE_OF_A_COMMAND = 0.75
_SURE_OF_A_VALUE = 0.65  # its share among the careful pass's readings
_IMPLAUSIBLE = 0.03  # how much less likely a reading is when the pack would question it
_NO_COMMAND, _NO_ANSWER = 0.3, 0.003  # the second, when a question has just been asked
_UNROUND = 0.15  # most lengths end in 0 or 5, and ミリ is often heard as a last 2
_LONGEST_MISHEARD_COMMAND = 3.2  # seconds; longer talk that asks for nothing gets no second pass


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
        return bool(self.question and self.question.argument not in self.question.intent.arguments)


class Understander:
    """Changes nothing, so it may run on speech that turns out not to be over."""

    def __init__(
        self, conversation: Conversation, recognizer: Recognizer, vocabulary: str, wake_word: str | None = None
    ) -> None:
        self._conversation, self._recognizer = conversation, recognizer
        self.wake_word = WakeWord(wake_word)
        self._vocabulary = self.wake_word.hint + vocabulary
        self._recognizing = 0.0

    def __call__(self, samples: Samples) -> Understanding:
        started, self._recognizing = time.perf_counter(), 0.0
        transcripts = self._recognize(samples)
        best = self._read(transcripts[0]) if transcripts else Understanding()
        if transcripts and self._is_in_doubt(best, transcripts[0], len(samples) / RATE):
            others = [t for t in self._recognize(samples, careful=True) if t.text != transcripts[0].text]
            readings = [(transcripts[0], best), *((other, self._read(other)) for other in others)]
            best = self._weigh(readings, noisy=is_noisy(samples))
        routing = time.perf_counter() - started - self._recognizing
        return replace(best, recognize_seconds=self._recognizing, route_seconds=routing)

    def settle(self, understanding: Understanding) -> Decision:
        """The last word on a provisional decision, now that the speech is over."""
        return self.wake_word.decide(understanding.heard, self._conversation, final=True)

    def _recognize(self, samples: Samples, *, careful: bool = False) -> Sequence[Transcript]:
        started = time.perf_counter()
        transcripts = self._recognizer.recognize(samples, self._vocabulary, careful=careful)
        self._recognizing += time.perf_counter() - started
        return transcripts

    def _read(self, transcript: Transcript) -> Understanding:
        text = transcript.text[:MAX_CHARACTERS]
        decision = self.wake_word.decide(text, self._conversation)
        dictates = any(type(kind) in (Code, Text) for i in decision.intents[-1:] for kind in self._kinds(i).values())
        question = self._conversation.would_ask(decision)
        asked = question and self._conversation.toolbox.tools[question.intent.tool].kinds.get(question.argument)
        return Understanding(text, decision, question, dictates, isinstance(asked, Choice))

    def _kinds(self, intent: Intent) -> dict[str, Kind | None]:
        tool = self._conversation.toolbox.tools[intent.tool]
        return {name: tool.kind(name, intent.arguments) for name in intent.arguments}

    def _numbers(self, intent: Intent) -> list[str]:
        """The arguments that would be stored at once, and that no language model can vouch for."""
        tool = self._conversation.toolbox.tools[intent.tool]
        if tool.effects.read_only or tool.effects.needs_approval:
            return []
        return [name for name, kind in self._kinds(intent).items() if isinstance(kind, Integer | Code | Month | Time)]

    def _unround_lengths(self, intent: Intent) -> int:
        lengths = (intent.arguments[name] for name, kind in self._kinds(intent).items() if isinstance(kind, Length))
        return sum(isinstance(length, int) and length % 5 != 0 for length in lengths)

    def _is_in_doubt(self, first: Understanding, transcript: Transcript, seconds: float) -> bool:
        decision, probability = first.decision, math.exp(transcript.log_probability)
        if any(map(self._numbers, decision.intents)):
            return (
                probability < _CLEARLY_HEARD
                or bool(first.question)
                or any(map(self._unround_lengths, decision.intents))
            )
        if decision.intents:
            return probability < _HEARD_WELL_ENOUGH and decision.confidence < _SURE_OF_A_COMMAND
        badly_heard = probability < (_CLEARLY_HEARD if self._expects_answer else _HEARD_WELL_ENOUGH)
        return badly_heard and seconds < _LONGEST_MISHEARD_COMMAND and not decision.answer

    @property
    def _expects_answer(self) -> bool:
        return self._conversation.awaits_answer and bool(self._conversation.state.question)

    def _weigh(self, readings: Sequence[tuple[Transcript, Understanding]], *, noisy: bool) -> Understanding:
        """Readings that lead to the same calls pool their evidence. A number without a clear lead is asked about."""
        evidence: dict[tuple[str, ...], float] = defaultdict(float)
        first_with: dict[tuple[str, ...], Understanding] = {}
        for transcript, reading in readings:
            decision = reading.decision
            idle = _NO_ANSWER if self._expects_answer and not decision.answer else _NO_COMMAND
            implausible = reading.question and not reading.trails_off
            prior = _IMPLAUSIBLE if implausible else 1 if decision.intents else idle
            prior *= _UNROUND ** sum(map(self._unround_lengths, decision.intents))
            meaning = tuple(map(self._essentials, decision.intents))
            evidence[meaning] += math.exp(transcript.log_probability) * prior * decision.confidence
            first_with.setdefault(meaning, reading)
        likeliest = max(evidence, key=evidence.__getitem__)
        best, least = first_with[likeliest], _LEAST_IN_NOISE if noisy else _LEAST_IN_QUIET
        unsure = evidence[likeliest] < _HEARD_WELL_ENOUGH and best.decision.confidence < _SURE_OF_A_COMMAND
        if best.decision.intents and unsure and not noisy and not any(map(self._numbers, best.decision.intents)):
            # With no noise to blame, words that neither model knows are about something else.
            first_heard, _ = readings[0]
            return Understanding(first_heard.text, Decision(label=IGNORE))
        enough, intents = max(least, _SURE_OF_A_VALUE * sum(evidence.values())), []
        for intent in best.decision.intents:
            support = sum(weight for meaning, weight in evidence.items() if self._essentials(intent) in meaning)
            in_doubt = self._numbers(intent) if support < enough else []
            intents.append(replace(intent, doubtful=in_doubt[0]) if in_doubt else intent)
        if intents == list(best.decision.intents):
            return best
        return replace(best, decision=replace(best.decision, intents=intents, provisional=False))

    def _essentials(self, intent: Intent) -> str:
        """The call without its free text, which differs between any two readings."""
        kinds = self._kinds(intent)
        return repr((intent.tool, [item for item in intent.arguments.items() if not isinstance(kinds[item[0]], Text)]))
