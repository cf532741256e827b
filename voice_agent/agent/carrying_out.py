"""What one decision leads to: calls run at once, a proposal, a question, or the settling of one."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from voice_agent.agent.executor import Executor
from voice_agent.agent.labels import APPROVE, ATTEND, DECLINE, HESITATE, MUTE, REJECT, STOP, UNCLEAR, UNFINISHED, UNMUTE
from voice_agent.agent.memory import Memory
from voice_agent.agent.pack import Toolbox
from voice_agent.agent.reply import Signal
from voice_agent.agent.tool import Rejected
from voice_agent.agent.turn import Call, Decision, Intent, Outcome, Question, Result, Turn
from voice_agent.agent.wording import ASK_APPROVAL, described
from voice_agent.store.records import Records

UNANSWERED = "The pack had no answer."
_OUTCOMES: dict[str, Outcome] = {"incomplete": "asked", "proposed": "proposed", "failed": "failed", "done": "done"}


class _Undone(Exception):
    """One of a proposal's calls failed, so none stands."""


class TurnInProgress:
    """Lives for one turn, inside its transaction."""

    def __init__(self, toolbox: Toolbox, executor: Executor, records: Records, state: Memory) -> None:
        self._toolbox, self._executor, self._records, self._state = toolbox, executor, records, state
        self._step = self._records.journal.new_step()
        self._calls: list[Call] = []
        self._sentences: list[str] = []
        self._follow_ups: list[Intent] = []
        self._outcome: Outcome | None = None
        self._open_question: Question | None = None
        self.notes: list[str] = []
        self.asked = self.ends_conversation = self._is_private = self._is_untrusted = False
        self._at_fault = ""

    def to(self, heard: str, decision: Decision) -> Turn:
        state, intents = self._state, list(decision.intents)
        is_answer = bool(decision.answer or any(intent.answers for intent in intents) or decision.label == UNCLEAR)
        decision, intents = self._withdrawing(decision, intents)
        if state.question and any(intent.answers for intent in intents):
            intents += state.question.deferred
        if decision.answer and state.question and not decision.touched:
            intents = self._settle_question(state.question, decision.answer) + intents
        elif decision.answer and state.proposal:
            self._settle_proposal(decision.answer)
        if intents:
            if state.question and state.question.deferred and not is_answer:
                self._sentences.append("先ほどの続きは、行っていません。")
            self._carry_out(intents)
        elif not self._sentences:
            self._respond_without_tools(decision.label)
        statuses = {call.status for call in self._calls}
        return Turn(
            heard=heard,
            outcome=self._outcome or next((_OUTCOMES[s] for s in _OUTCOMES if s in statuses), "ignored"),
            reply="".join(self._sentences),
            calls=self._calls,
            confidence=round(decision.confidence, 3),
            tokens=decision.tokens,
            at_fault=self._at_fault,
            private=self._is_private or is_answer or decision.touched,
            untrusted=self._is_untrusted,
        )

    def _withdrawing(self, decision: Decision, intents: list[Intent]) -> tuple[Decision, list[Intent]]:
        """「今のなし」 takes back what is waiting for an answer, and not the change before it as well."""
        tools, state = self._toolbox.tools, self._state
        others = [intent for intent in intents if not (intent.tool in tools and tools[intent.tool].effects.undoes)]
        if others == intents or not (state.proposal or state.question) or decision.answer == APPROVE:
            return decision, intents
        if state.question:
            state.question, state.answer_until = None, 0.0
            self._say("done", "やめておきます。")
            return replace(decision, answer=None), others
        return replace(decision, answer="reject"), others

    def _add(self, result: Result, call: Call | None = None) -> None:
        self._calls.append(call or result.call)
        self._hear_out(result)

    def _hear_out(self, result: Result) -> None:
        self._sentences.append(result.reply.text)
        self.notes += [result.trace] if result.trace else []
        self.notes += [UNANSWERED] * (Signal.UNANSWERED in result.reply.signals)
        self._state.take_in(result.reply)
        self.ends_conversation |= Signal.ENDS_CONVERSATION in result.reply.signals
        self._note_whose_words(result)

    def _note_whose_words(self, result: Result) -> None:
        """A repeated reply is as private, and as untrusted, as it was the first time."""
        repeated = self._state.last_turn if (Signal.REPEATS in result.reply.signals) else None
        tool = self._toolbox.tools.get(result.intent.tool)
        self._is_private |= bool((tool and tool.reach != "any") or (repeated and repeated.private))
        self._is_untrusted |= (Signal.UNTRUSTED in result.reply.signals) or bool(repeated and repeated.untrusted)
        self._at_fault = self._at_fault or result.at_fault

    def _say(self, outcome: Outcome, sentence: str) -> None:
        self._outcome = outcome
        self._sentences.append(sentence)

    def _respond_without_tools(self, label: str) -> None:
        state = self._state
        if label == DECLINE:
            self._say("declined", self._toolbox.refusal)
            state.question, state.answer_until = None, 0.0
        elif label == UNFINISHED:
            self._say("failed", "最後までできませんでした。何も変えていません。")
        elif label in (MUTE, UNMUTE):
            state.muted, state.answer_until = label == MUTE, 0.0
            self._say("done", "聞き取りを止めます。" if label == MUTE else "はい、聞いています。")
        elif label == UNCLEAR and (state.question or state.proposal):
            again = state.question.text if state.question else self._proposal_text() + ASK_APPROVAL
            self._say("asked", again if state.question else f"はいか、いいえで、お答えください。{again}")
            self.asked = True
        elif label == ATTEND:
            self._say("asked", "はい、どうぞ。")
        elif label not in (HESITATE, STOP):
            state.answer_until = 0.0

    def _proposal_text(self) -> str:
        return "".join(proposal_text(result, self._toolbox) for result in self._state.proposal)

    def _settle_question(self, question: Question, answer: str) -> list[Intent]:
        if question.offer and answer == APPROVE:
            return [Intent(question.offer.tool, approved=True), question.intent, *question.deferred]
        if question.offer:
            self._state.question, self._state.answer_until = None, 0.0
            self._say("done", question.offer.otherwise)
            return []
        known = {name: value for name, value in question.intent.arguments.items() if name != question.argument}
        if question.suggestion is None or (answer == REJECT and not question.intent.arguments.get(question.argument)):
            self._state.question, self._state.answer_until = None, 0.0
            self._say("done", "わかりました。")
            return list(question.deferred)
        if answer == APPROVE:
            known[question.argument] = question.suggestion
        return [replace(question.intent, arguments=known, doubtful="", confirmed=answer == APPROVE), *question.deferred]

    def _settle_proposal(self, answer: str) -> None:
        proposal, self._state.proposal = self._state.proposal, ()
        intents = [result.intent for result in proposal]
        self._state.question, self._state.last_entry = None, 0
        if answer == REJECT:
            self._calls.append(Call(tool=REJECT))
            self._sentences.append("やめておきます。")
        elif _effects(self._executor.rehearse(intents)) != _effects(proposal):
            self._calls.append(Call(tool=APPROVE, status="failed"))
            self._sentences.append("内容が変わったので、出し直します。")
            self._propose(intents)
        else:
            self._apply(intents)

    def _apply(self, intents: Sequence[Intent]) -> None:
        results: list[Result] = []
        with suppress(_Undone), self._records.all_or_nothing():
            for intent in intents:
                results.append(self._executor.run(intent, self._step))
                if results[-1].status != "done":
                    # What happened outside the database cannot be rolled back, so it is still told.
                    results = [r for r in results if r is results[-1] or not r.changes]
                    raise _Undone
        self._calls.append(Call(tool=APPROVE, status="done" if results[-1].status == "done" else "failed"))
        for result, following in zip(results, [*results[1:], None], strict=True):
            # Of two changes to one thing, such as a total, only the later reply is still true.
            is_outdated = following and result.reply.change and result.reply.change == following.reply.change
            self._hear_out(replace(result, reply=replace(result.reply, text="")) if is_outdated else result)

    def _checked(self, intents: Sequence[Intent]) -> list[Intent]:
        checked = []
        for intent in intents:
            try:
                self._executor.check(intent)
            except Rejected as reason:
                self._at_fault = self._at_fault or reason.argument
                self.notes.append(f"Rejected {intent.tool} {dict(intent.arguments)}: {reason}")
                self._sentences += [reason.told] * (reason.told not in self._sentences)
                if reason.rest is None:
                    continue
                intent = replace(intent, arguments=reason.rest)
            checked.append(self._state.as_correction(intent, self._records))
        self._outcome = self._outcome if checked else "failed"
        return checked

    def _carry_out(self, intents: Sequence[Intent]) -> None:
        state, checked = self._state, self._checked(intents)
        if state.question:
            state.answer_until = 0.0  # or a late "yes" to the question would approve an older proposal
        if state.proposal and not all(self._toolbox.tools[intent.tool].effects.read_only for intent in checked):
            self._sentences.append("先ほどの提案は取り下げます。")
            state.proposal = ()
        self._open_question, state.question = state.question, None
        first_call = len(self._calls)
        places = []
        for place, intent in enumerate(checked):
            if self._executor.needs_approval(intent):
                places.append(place)
            elif not state.question:
                self._run_now(intent)
            else:
                self._run_after_question(intent, state.question)
        if places:
            at_once = len(self._calls)
            self._propose([checked[place] for place in places])
            for place, call in zip(places, [self._calls.pop(at_once) for _ in places], strict=True):
                self._calls.insert(first_call + place, call)  # `calls` keeps the order in which they were said
        if self._follow_ups and not (state.question or places):
            self._propose(
                [result.intent for result in self._executor.rehearse(self._follow_ups) if result.status == "done"]
            )
        if state.question:
            self.asked = True  # a "yes" now answers the question; a proposal stays for a tap

    def _run_now(self, intent: Intent) -> None:
        result = self._executor.run(intent, self._step)
        self._add(result)
        if (said := result.reply.follow_up) and Intent(*said) not in self._follow_ups:
            self._follow_ups.append(Intent(*said))
        self._state.question = self._open_question if (Signal.REPEATS in result.reply.signals) else result.question
        self.asked |= (Signal.REPEATS in result.reply.signals) and result.reply.text.endswith(ASK_APPROVAL)
        self._state.last_entry = self._records.journal.latest_entry() if result.changes else 0

    def _run_after_question(self, intent: Intent, question: Question) -> None:
        """One question at a time, said last. More of the same tool go ahead; others wait for the answer."""
        asking = self._sentences.pop()
        may_go_ahead = (
            intent.tool == question.intent.tool
            and not question.offer
            and not self._toolbox.tools[intent.tool].place_in(question.intent.arguments)  # the rest may be meant there
            and all(other.tool == intent.tool for other in question.deferred)
        )
        if may_go_ahead and self._executor.rehearse([intent])[0].status == "done":
            self._run_now(intent)
        else:
            self._calls.append(Call(tool=intent.tool, arguments=dict(intent.arguments), status="incomplete"))
            question = replace(question, deferred=[*question.deferred, intent])
        self._state.question = question
        self._sentences.append(asking)

    def _propose(self, intents: Sequence[Intent]) -> None:
        state, proposal = self._state, []
        for result in self._executor.rehearse(intents):
            if result.status != "done":
                self._add(result)
                state.question = state.question or result.question
                continue
            self._calls.append(replace(result, status="proposed").call)
            self._sentences.append(proposal_text(result, self._toolbox))
            self._note_whose_words(result)
            state.focus = {**state.focus, **result.reply.focus}
            proposal.append(result)
        state.last_entry *= intents[0] in self._follow_ups if intents else 1  # the value can still be corrected
        if proposal:
            state.proposal, state.question = proposal, None
            self._sentences.append(ASK_APPROVAL)
            self.asked = True


def proposal_text(result: Result, toolbox: Toolbox) -> str:
    return result.reply.proposal or f"{described(toolbox.tools[result.intent.tool], result.intent.arguments)}。"


def _effects(results: Sequence[Result]) -> list[object]:
    """What was read out, and the data that it would overwrite."""
    return [(r.status, r.reply.proposal, [change._replace(after=None) for change in r.changes]) for r in results]
