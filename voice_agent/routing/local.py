"""The on-device router: reads an utterance as an answer, as commands, or as neither."""

from dataclasses import replace
from functools import lru_cache

from voice_agent.agent.arguments import Choice, Rows, Text
from voice_agent.agent.examples import AMEND, APPROVE, HESITATE, IGNORE, LIKEWISE, REJECT
from voice_agent.agent.pack import Toolbox
from voice_agent.agent.turn import Decision, Intent, Question, Request
from voice_agent.japanese.numbers import lone_number
from voice_agent.japanese.phrase import PAUSE, Phrase, read
from voice_agent.routing.analysis import Analyzer
from voice_agent.routing.commands import Resolver
from voice_agent.routing.encoder import SentenceEncoder
from voice_agent.routing.features import bare_text, by_sound, by_spelling, is_spelled
from voice_agent.routing.model import ANSWER, OTHER, TOOL, Evidence, RouterModel, describe_call
from voice_agent.routing.slots import Segment, SlotFiller
from voice_agent.routing.splitting import split

SURE_OF_APPROVAL = 0.8
SURE_OF_REJECTION = 0.5
_SURE_OF_A_FOLLOW_UP = 0.8
_SHORT_ANSWER = 10  # symbols


class LocalRouter:
    def __init__(self, toolbox: Toolbox, model: RouterModel, encoder: SentenceEncoder) -> None:
        self._tools, self._model = toolbox.spoken_tools, model
        self._analyze = Analyzer(toolbox)
        self._meaning = lru_cache(maxsize=64)(lambda text: encoder.embed([text])[0])

    def route(self, request: Request) -> Decision:
        phrase = read(request.text)
        if not phrase.sound.strip(PAUSE):
            return Decision(label=HESITATE)
        previous = self._previous(request)
        whole = self._segment(phrase, previous)
        return replace(self._decide(request, whole, previous), finished=self._model.finished(whole.analysis.shape))

    def _decide(self, request: Request, whole: Segment, previous: Intent | None) -> Decision:
        filler = SlotFiller(self._model, request)
        if request.question and (decision := self._answer_question(request.question, whole, filler)):
            return decision
        if request.awaits_approval:
            decision = self._answer_then_command(whole, previous, filler) or self._read_approval(whole)
            if decision:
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

    def _commands(self, whole: Segment, previous: Intent | None, filler: SlotFiller) -> Decision:
        groups = list(split(whole.analysis, self._model))
        commands = Resolver(self._tools, filler, self._segment).commands(whole, groups, previous)
        if commands:
            return Decision([c.intent for c in commands], confidence=min(c.probability for c in commands))
        label, probability = whole.guess
        return Decision(label=IGNORE if label in (AMEND, LIKEWISE, *self._tools) else label, confidence=probability)

    def _read_approval(self, whole: Segment) -> Decision | None:
        label, probability = self._model.guess(ANSWER, whole.evidence)
        if label == APPROVE and probability >= SURE_OF_APPROVAL:
            return Decision(answer="approve", confidence=probability)
        if label == REJECT and probability >= SURE_OF_REJECTION:
            return Decision(answer="reject", confidence=probability)
        return None if label == OTHER or whole.guess.label in self._tools else Decision(label=HESITATE)

    def _answer_then_command(self, whole: Segment, proposed: Intent | None, filler: SlotFiller) -> Decision | None:
        """「はい、それで。じゃあ次」. A command for the proposal's own tool amends it, and is no answer."""
        phrase = whole.analysis.phrase
        pauses = [i + 1 for i, symbol in enumerate(phrase.sound[:-4]) if symbol == PAUSE][:3]
        for cut in reversed(pauses):
            rest = self._segment(phrase.cut(cut, len(phrase.sound)), proposed)
            label, probability = rest.guess
            if label not in self._tools or probability < _SURE_OF_A_FOLLOW_UP or (proposed and label == proposed.tool):
                continue
            answer = self._read_approval(self._segment(phrase.cut(0, cut), proposed))
            if answer and answer.answer and self._model.guess(ANSWER, rest.evidence).label == OTHER:
                return replace(self._commands(rest, proposed, filler), answer=answer.answer)
        return None

    def _answer_question(self, question: Question, whole: Segment, filler: SlotFiller) -> Decision | None:
        intent, name = question.intent, question.argument
        tool, label = self._tools.get(intent.tool), whole.guess.label
        approval = self._read_approval(whole)
        if tool is None:
            return approval
        wants_text = isinstance(tool.kind(name, intent.arguments), Text | Rows)
        short = len(whole.analysis.sound) <= _SHORT_ANSWER
        if label == tool.name:
            said = {key for key, found in whole.analysis.mentions.items() if not short or any(m.exact for m in found)}
            named = filler.fill(tool, whole).keys() & said
            is_answer = not any(key in tool.required for key in named - {name})
        else:
            is_answer = label == AMEND or (label not in self._tools and (short or wants_text))
            is_answer |= (short and whole.guess.probability < 0.9) or lone_number(whole.analysis.phrase) is not None
        if not is_answer or (wants_text and approval and short):
            return approval
        slot = filler.answer(tool, name, whole, intent.arguments)
        # 「明日の3時」 answers more than was asked.
        more = filler.fill(tool, replace(whole, guess=whole.guess._replace(label=AMEND)), intent.arguments)
        details = {k: s.value for k, s in more.items() if k not in intent.arguments or k not in tool.required}
        if slot is None:
            only_details = details and not approval and not all(isinstance(tool.kinds[k], Choice) for k in details)
            return Decision([replace(intent, arguments={**intent.arguments, **details})]) if only_details else approval
        # Said twice, an unusual value is meant.
        repeated = slot.value == intent.arguments.get(name) and not intent.doubtful
        arguments = {**intent.arguments, **({} if wants_text else details), name: slot.value}
        return Decision(
            [replace(intent, arguments=arguments, doubtful=name if slot.doubtful else "", confirmed=repeated)]
        )
