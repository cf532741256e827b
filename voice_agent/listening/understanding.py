"""From a clip to a decision: a glance at its phonemes, the decoder's transcript, and a second pass where in doubt."""

import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cached_property

from voice_agent.agent.arguments import Choice, Code, Text
from voice_agent.agent.conversation import MAX_CHARACTERS, Conversation
from voice_agent.agent.turn import Decision, Question
from voice_agent.audio import RATE, Samples, is_noisy
from voice_agent.listening.attention import WakeWord
from voice_agent.listening.hearing import HEARING_WEIGHTS, Circumstances, Hearing, weigh
from voice_agent.listening.versions import Version, versions
from voice_agent.routing.ranker import Ranker
from voice_agent.speech.figures import Sounding, sounded_out
from voice_agent.speech.lattice import Lattice
from voice_agent.speech.phrasebook import Phrasebook
from voice_agent.speech.transcript import ScoringRecognizer, Transcript

# These spend time, and decide nothing.
_SURE_WITHOUT_A_SECOND_PASS = 0.8
_LONGEST_MISHEARD_COMMAND = 3.2  # seconds; longer talk that stores no value gets no second pass


@dataclass(frozen=True)
class Understanding:
    heard: str = ""
    decision: Decision = field(default_factory=Decision)
    question: Question | None = None  # what acting on it would ask
    sureness: float = 0.0  # that this is what was said
    goes_on: float = 0.0  # that more is coming, by the tone of voice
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
    def __init__(
        self,
        conversation: Conversation,
        recognizer: ScoringRecognizer,
        phrasebook: Callable[[], Phrasebook],
        vocabulary: str,
        wake_word: str | None = None,
    ) -> None:
        self.conversation, self.recognizer, self.phrasebook = conversation, recognizer, phrasebook
        self.wake_word = WakeWord(wake_word)
        self.vocabulary = self.wake_word.hint + vocabulary
        self.rank = Ranker(HEARING_WEIGHTS)

    def __call__(self, samples: Samples) -> Attempt:
        return Attempt(self, samples)

    def settle(self, understanding: Understanding) -> Decision:
        """The last word on a provisional decision, now that the speech is over."""
        return self.wake_word.decide(understanding.heard, self.conversation, final=True)


class Attempt:
    """On one clip. It changes nothing, so it may run on speech that turns out not to be over."""

    def __init__(self, understander: Understander, samples: Samples) -> None:
        self._understander, self._samples = understander, samples
        self._conversation = understander.conversation
        self._read: dict[str, tuple[Decision, Question | None]] = {}
        self._spent = self._routing = 0.0
        self._transcripts: dict[Transcript, Sounding | None] = {}

    def at_a_glance(self) -> Understanding:
        """From the phonemes alone: good enough to begin a reply, but never to act on."""
        return self._timed(self.hearings_at_a_glance)

    def in_full(self) -> Understanding:
        first = self._timed(self.hearings)
        tools = self._conversation.toolbox.tools
        stores = any(tools[intent.tool].stored_at_once(intent.arguments) for intent in first.decision.intents)
        is_worth_it = stores or len(self._samples) / RATE < _LONGEST_MISHEARD_COMMAND
        is_unchecked = stores and self._lattice is None
        if first.heard and (is_unchecked or (is_worth_it and first.sureness < _SURE_WITHOUT_A_SECOND_PASS)):
            return self._timed(lambda: self.hearings(careful=True))
        return first

    def hearings_at_a_glance(self) -> list[Hearing]:
        return self._routed(versions(self._by_sound, None, with_rivals=False) if self._by_sound else ())

    def hearings(self, *, careful: bool = False) -> list[Hearing]:
        """Of this pass and those before it."""
        lattice, understander = self._lattice, self._understander
        if lattice and not self._by_sound:  # where the head hears no phoneme, the decoder would invent words
            return []
        for transcript in understander.recognizer.recognize(self._samples, understander.vocabulary, careful=careful):
            if all(transcript.text != known.text for known in self._transcripts):
                self._transcripts[transcript] = sounded_out(transcript.text, lattice) if lattice else None
        if not (lattice and self._transcripts):
            return self._routed(Version(transcript.text, transcript) for transcript in self._transcripts)
        by_sound = [(None, self._by_sound), (None, self._search(careful=True) if careful else None)]
        sources = [(its, decoded) for decoded, its in (*self._transcripts.items(), *by_sound) if its]
        nearest = max(sounding.score for sounding, _ in sources)
        made: dict[tuple[str, bool], Version] = {}
        for place, (sounding, decoded) in enumerate(sources):
            for version in versions(sounding, decoded, with_rivals=not place or sounding.score == nearest):
                made.setdefault((version.text, decoded is None), version)
        return self._routed(made.values())

    @cached_property
    def circumstances(self) -> Circumstances:
        blur = self._lattice.blur if self._lattice else 0.0
        return Circumstances(len(self._samples) / RATE, is_noisy(self._samples), self._conversation.awaits_answer, blur)

    @cached_property
    def _lattice(self) -> Lattice | None:
        scores = self._understander.recognizer.sounds(self._samples)
        return None if scores is None else Lattice(scores)

    @cached_property
    def _by_sound(self) -> Sounding | None:
        return self._search(careful=False)

    def _search(self, *, careful: bool) -> Sounding | None:
        text = self._lattice and self._understander.phrasebook().listen(self._lattice, careful=careful)
        return sounded_out(text, self._lattice) if text and self._lattice else None

    def _routed(self, every: Iterable[Version]) -> list[Hearing]:
        phrasebook = self._understander.phrasebook
        every = [each if each.decoded else each._replace(text=phrasebook().spell(each.text)) for each in every]
        started = time.perf_counter()
        for text in {version.text for version in every} - self._read.keys():
            decision = self._understander.wake_word.decide(text[:MAX_CHARACTERS], self._conversation)
            self._read[text] = decision, self._conversation.would_ask(decision)
        self._routing += time.perf_counter() - started
        return [Hearing(version, *self._read[version.text]) for version in every]

    def _timed(self, listen: Callable[[], list[Hearing]]) -> Understanding:
        started, toolbox = time.perf_counter(), self._conversation.toolbox
        hearings = listen()
        self._spent += time.perf_counter() - started
        if not hearings:
            return Understanding(recognize_seconds=self._spent)
        (version, decision, question), sureness = weigh(hearings, self.circumstances, toolbox, self._understander.rank)
        tools = toolbox.tools
        kinds = [tools[i.tool].kind(name, i.arguments) for i in decision.intents[-1:] for name in i.arguments]
        return Understanding(
            version.text[:MAX_CHARACTERS],
            decision,
            question,
            sureness,
            goes_on=self._lattice.goes_on if self._lattice else 0.0,
            dictates=any(type(kind) in (Code, Text) for kind in kinds),
            lacks_a_choice=isinstance(question and tools[question.intent.tool].kinds.get(question.argument), Choice),
            recognize_seconds=self._spent - self._routing,
            route_seconds=self._routing,
        )
