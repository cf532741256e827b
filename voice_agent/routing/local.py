"""The on-device router: splits an utterance, resolves corrections, picks tools and fills their arguments."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache

from voice_agent.agent.arguments import Text, ValueOf
from voice_agent.agent.examples import (
    AMEND,
    APPROVE,
    CORRECTION,
    DECLINE,
    HESITATE,
    IGNORE,
    LIKEWISE,
    NEW_COMMAND,
    REJECT,
)
from voice_agent.agent.pack import Toolbox
from voice_agent.agent.tool import Tool
from voice_agent.agent.turn import Decision, Intent, Question, Request
from voice_agent.japanese.phrase import PAUSE, Phrase, read
from voice_agent.routing.analysis import Analyzer
from voice_agent.routing.encoder import SentenceEncoder
from voice_agent.routing.features import bare_text, by_sound, by_spelling, is_spelled
from voice_agent.routing.model import ANSWER, OTHER, SPLIT, TOOL, Evidence, RouterModel, describe_call
from voice_agent.routing.slots import Segment, Slot, SlotFiller

SURE_OF_APPROVAL = 0.8
SURE_OF_REJECTION = 0.5
_MOST_SEGMENTS = 12
_SHORT_ANSWER = 10  # symbols


class LocalRouter:
    def __init__(self, toolbox: Toolbox, model: RouterModel, encoder: SentenceEncoder) -> None:
        self._tools, self._model = toolbox.tools, model
        self._analyze = Analyzer(toolbox)
        self._meaning = lru_cache(maxsize=64)(lambda text: encoder.embed([text])[0])

    def route(self, request: Request) -> Decision:
        phrase = read(request.text)
        if not phrase.sound.strip(PAUSE):
            return Decision(label=HESITATE)
        previous = self._previous(request)
        filler = SlotFiller(self._model, request)
        whole = self._segment(phrase, previous)
        if request.question and (decision := self._answer_question(request.question, whole, filler)):
            return decision
        if request.awaits_approval and (decision := self._read_approval(whole)):
            return decision
        return self._commands(whole, previous, filler)

    def _previous(self, request: Request) -> Intent | None:
        """The call that a correction or an ellipsis builds on."""
        if request.question:
            return request.question.intent
        calls = [call for turn in request.history[-2:] for call in turn.calls if call.tool in self._tools]
        return Intent(calls[-1].tool, calls[-1].arguments) if calls else None

    def _segment(self, phrase: Phrase, previous: Intent | None) -> Segment:
        analysis = self._analyze(phrase)
        facts = describe_call(previous.tool, [f"{k}={v}" for k, v in previous.arguments.items()]) if previous else []
        sound = by_sound(analysis, [fact for fact in facts if fact in self._model.contexts])
        spelling = by_spelling(analysis, sound, self._meaning(bare_text(analysis))) if is_spelled(analysis) else None
        evidence = Evidence(sound, spelling)
        return Segment(analysis, evidence, self._model.guess(TOOL, evidence))

    def _read_approval(self, whole: Segment) -> Decision | None:
        label, probability = self._model.guess(ANSWER, whole.evidence)
        if label == APPROVE and probability >= SURE_OF_APPROVAL:
            return Decision(answer="approve", confidence=probability)
        if label == REJECT and probability >= SURE_OF_REJECTION:
            return Decision(answer="reject", confidence=probability)
        return None if label == OTHER or whole.guess.label in self._tools else Decision(label=HESITATE)

    def _answer_question(self, question: Question, whole: Segment, filler: SlotFiller) -> Decision | None:
        intent, name = question.intent, question.argument
        tool, label = self._tools[intent.tool], whole.guess.label
        wants_text = isinstance(tool.kind(name, intent.arguments), Text)
        short = len(whole.analysis.sound) <= _SHORT_ANSWER
        if label == tool.name:
            given = filler.fill(tool, whole)
            is_answer = not any(key in whole.analysis.mentions for key in given.keys() - {name})
        else:
            is_answer = label == AMEND or (label not in self._tools and (short or wants_text))
            is_answer |= short and whole.guess.probability < 0.9
        approval = self._read_approval(whole)
        if is_answer and not (wants_text and approval and short):
            slot = filler.answer(tool, name, whole, intent.arguments)
            if slot:
                # Said twice, an unusual value is meant.
                repeated = slot.value == intent.arguments.get(name) and not intent.doubtful
                arguments = {**intent.arguments, name: slot.value}
                doubtful = name if slot.doubtful else ""
                return Decision([replace(intent, arguments=arguments, doubtful=doubtful, confirmed=repeated)])
        return approval

    def _commands(self, whole: Segment, previous: Intent | None, filler: SlotFiller) -> Decision:
        resolved: list[tuple[Intent, float]] = []
        groups = list(self._split(whole))
        before = previous
        if sum(map(len, groups)) > 1:
            for phrases in groups:
                segments = [self._segment(phrase, before) for phrase in phrases]
                if result := self._resolve(segments, before, filler):
                    if result[0].replaces_last and resolved:  # it corrects something said in this same breath
                        result = replace(result[0], replaces_last=resolved.pop()[0].replaces_last), result[1]
                    resolved.append(result)
                    before = result[0]
            # Pieces of talk to someone else can each look like a command, so they must outvote the whole.
            sure = min((probability for _, probability in resolved), default=0.0)
            if whole.guess.label in (IGNORE, DECLINE) and (len(resolved) < len(groups) or sure < whole.guess.probability):
                resolved = []
            elif len(resolved) == 1 and len(groups) > 1 and all(len(phrases) == 1 for phrases in groups):
                resolved = []
        if not resolved and (result := self._resolve([whole], previous, filler)):
            resolved = [result]
        if not resolved:
            label = whole.guess.label
            return Decision(label=IGNORE if label in (AMEND, LIKEWISE) else label, confidence=whole.guess.probability)
        intents = [intent for intent, _ in resolved]
        once = [intent for i, intent in enumerate(intents) if i == 0 or intent != intents[i - 1]]
        return Decision(once, confidence=min(probability for _, probability in resolved))

    def _split(self, whole: Segment) -> Iterator[list[Phrase]]:
        """Each command, as its attempts in order: a later attempt corrects the earlier ones."""
        analysis = whole.analysis
        places, margins = self._model.gap_margins(SPLIT, analysis.shape)
        marks = [mark for mark in (NEW_COMMAND, CORRECTION) if mark in margins]
        candidates = [
            (float(margins[mark][i] - margins[OTHER][i]), analysis.starts[gap], mark)
            for mark in marks
            for i, gap in enumerate(places[1:-1], 1)
            if analysis.phrase.starts_word(analysis.starts[gap])
        ]
        cuts: dict[int, str] = {}
        for margin, position, mark in sorted(candidates, reverse=True):
            if margin > -0.2 and len(cuts) < _MOST_SEGMENTS and all(abs(position - cut) > 3 for cut in cuts):
                cuts[position] = mark
        attempts: list[Phrase] = []
        start = 0
        for end, mark in [*sorted(cuts.items()), (len(analysis.phrase.sound), NEW_COMMAND)]:
            attempts.append(analysis.phrase.cut(start, end))
            start = end
            if mark == NEW_COMMAND:
                yield attempts
                attempts = []

    def _resolve(
        self, attempts: Sequence[Segment], previous: Intent | None, filler: SlotFiller
    ) -> tuple[Intent, float] | None:
        """The one call that a command's attempts add up to."""
        *earlier, last = attempts
        label, probability = last.guess
        if label in self._tools:
            tool = self._tools[label]
            slots = filler.fill(tool, last)
            if earlier:
                slots = self._complete(tool, slots, earlier, filler)
            intent = _intent(tool, slots)
            if earlier and previous and previous.tool == label and set(tool.required) - slots.keys():
                return self._vary(previous, last, filler, replaces=True) or (intent, probability)
            return intent, min([probability, *(slot.probability for slot in slots.values())])
        if earlier and (base := self._resolve(earlier, previous, filler)):
            varied = self._vary(base[0], last, filler, replaces=base[0].replaces_last)
            if varied and previous and set(self._tools[previous.tool].required) - varied[0].arguments.keys():
                return self._vary(previous, last, filler, replaces=True) or varied
            return varied  # with nothing new, the command was called off: 「次へ、いや、待って」
        if previous and label in (AMEND, LIKEWISE):
            return self._vary(previous, last, filler, replaces=label == AMEND)
        return None

    def _complete(
        self, tool: Tool, slots: dict[str, Slot], earlier: Sequence[Segment], filler: SlotFiller
    ) -> dict[str, Slot]:
        """What the last attempt leaves unsaid stands as it was first said."""
        last_named = set(slots)
        for segment in reversed(earlier):
            known = {name: slot.value for name, slot in slots.items()}
            slots = filler.fill(tool, segment, known if last_named else None) | slots
        return {name: slots[name] for name in tool.kinds if name in slots}

    def _vary(self, base: Intent, segment: Segment, filler: SlotFiller, *, replaces: bool) -> tuple[Intent, float] | None:
        """`base` again, with what the segment names changed."""
        tool = self._tools[base.tool]
        fragment = replace(segment, guess=segment.guess._replace(label=AMEND))
        changes = filler.fill(tool, fragment, base.arguments)
        if not changes:
            return None
        slots = {name: Slot(value, doubtful=name == base.doubtful) for name, value in base.arguments.items()} | changes
        values = {name: slot.value for name, slot in slots.items()}
        for name, kind in tool.kinds.items():
            retyped = isinstance(kind, ValueOf) and type(tool.kind(name, values)) is not type(tool.kind(name, base.arguments))
            if retyped and name not in changes:
                slots.pop(name, None)
        ordered = {name: slots[name] for name in tool.kinds if name in slots}
        return replace(_intent(tool, ordered), replaces_last=replaces), segment.guess.probability


def _intent(tool: Tool, slots: dict[str, Slot]) -> Intent:
    doubtful = next((name for name, slot in slots.items() if slot.doubtful), "")
    return Intent(tool.name, {name: slot.value for name, slot in slots.items()}, doubtful)
