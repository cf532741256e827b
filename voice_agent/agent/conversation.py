"""One conversation: what a decision leads to, who may approve it, and what is remembered."""

import time
import uuid
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from copy import copy
from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from voice_agent.agent.examples import APPROVE, ATTEND, DECLINE, HESITATE, IGNORE, MUTE, REJECT, STOP, UNMUTE
from voice_agent.agent.executor import Executor, Result
from voice_agent.agent.pack import Toolbox
from voice_agent.agent.tool import Context, Rejected
from voice_agent.agent.turn import Call, Decision, Intent, Outcome, Question, Request, Router, Turn
from voice_agent.errors import UserError
from voice_agent.store.database import Database, StorageError
from voice_agent.store.log import TurnLog
from voice_agent.store.records import Records

HISTORY_TURNS = 8
ANSWER_SECONDS = 20
MAX_CHARACTERS = 500
ASK_APPROVAL = "よろしいですか？"
_OUTCOMES: dict[str, Outcome] = {"incomplete": "asked", "proposed": "proposed", "failed": "failed", "done": "done"}


@dataclass
class State:
    """All that a conversation remembers outside the database. Fields are replaced, never changed in place."""

    proposal: Sequence[Result] = ()  # the rehearsed calls that await approval
    question: Question | None = None
    answer_until: float = 0.0  # on the conversation's clock; 0 once talk to someone else has closed the window
    focus: Mapping[str, Any] = field(default_factory=dict)
    last_reply: str = ""
    last_entry: int = 0  # the journal entry of the previous turn's last call, if that changed anything
    muted: bool = False


@dataclass
class _Draft:
    """The turn being built."""

    calls: list[Call] = field(default_factory=list)
    sentences: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    outcome: Outcome | None = None

    def add(self, result: Result) -> None:
        self.calls.append(result.call)
        self.sentences.append(result.reply.text)
        if result.trace:
            self.notes.append(result.trace)

    def turn(self, heard: str, confidence: float) -> Turn:
        statuses = {call.status for call in self.calls}
        outcome = self.outcome or next((_OUTCOMES[s] for s in _OUTCOMES if s in statuses), "ignored")
        reply = "".join(self.sentences)
        return Turn(heard=heard, outcome=outcome, reply=reply, calls=self.calls, confidence=round(confidence, 3))


@dataclass(frozen=True)
class Workplace:
    """Where a conversation keeps things, and what time it is there."""

    database: Database
    log: TurnLog
    folder: Path
    now: Callable[[], datetime]
    pack_settings: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)

    @classmethod
    @contextmanager
    def scratch(cls, now: Callable[[], datetime], *, on_disk: bool = False) -> Iterator["Workplace"]:
        """Data that is gone afterwards."""
        with TemporaryDirectory() as folder, closing(Database(Path(folder) if on_disk else None)) as database:
            yield cls(database, TurnLog(database), Path(folder), now)


class Conversation:
    def __init__(self, toolbox: Toolbox, router: Router, workplace: Workplace) -> None:
        self.toolbox, self.workplace = toolbox, workplace
        self.state = State()
        self.clock = 0.0  # seconds of audio so far; typing does not advance it
        self.log_entry = 0
        self._router = router
        self._id = uuid.uuid4().hex
        self._history: deque[Turn] = deque(maxlen=HISTORY_TURNS)
        self._records = Records(workplace.database)
        self._executor = Executor(toolbox, workplace.database, self._records, self._context)

    @property
    def awaits_answer(self) -> bool:
        return bool(self.state.proposal or self.state.question) and self.clock < self.state.answer_until

    def say(self, text: str) -> Turn:
        """A typed utterance."""
        started = time.perf_counter()
        decision = self.decide(text)
        routed = time.perf_counter()
        turn = self.act(text, decision)
        turn.time(route=routed - started, act=time.perf_counter() - routed)
        self.log_timings(turn)
        self.tidy_log()
        return turn

    def decide(self, text: str) -> Decision:
        """Changes nothing."""
        if len(text) > MAX_CHARACTERS:
            raise UserError(f"An utterance has at most {MAX_CHARACTERS} characters; this one has {len(text)}.")
        request = Request(
            text,
            self.workplace.now(),
            tuple(self._history),
            self._executor.screen(),
            self.state.focus,
            self.state.question if self.awaits_answer else None,
            awaits_approval=self.awaits_answer and bool(self.state.proposal),
        )
        decision = self._router.route(request)
        return Decision(label=IGNORE) if self.state.muted and decision.label != UNMUTE else decision

    def would_ask(self, decision: Decision) -> Question | None:
        """The question that acting on the decision would raise. Changes nothing."""
        intents = self._checked(decision.intents, [])
        try:
            return next((result.question for result in self._executor.rehearse(intents) if result.question), None)
        except StorageError:
            return None  # acting will report it

    def act(self, heard: str, decision: Decision, audio: bytes | None = None) -> Turn:
        """The turn's changes and its log entry commit together, before the reply is returned."""
        before = copy(self.state)
        draft = _Draft()
        try:
            with self.workplace.database.transaction():
                self._respond(decision, draft)
                turn = draft.turn(heard, decision.confidence)
                logged = turn.model_dump() | ({"heard": ""} if before.muted and self.state.muted else {})
                audio = None if before.muted else audio
                self.log_entry = self.workplace.log.add(self._id, self.toolbox.name, logged, draft.notes, audio)
        except StorageError as error:
            self.state, self.log_entry = before, 0
            raise UnsavedTurn(str(error), heard, decision) from error
        if turn.outcome != "ignored" and turn.reply:
            self._history.append(turn)
            self.state.last_reply = turn.reply
        return turn

    def reply_lasted(self, turn: Turn, seconds: float) -> None:
        """The time to answer runs from the end of the question."""
        if turn.reply.endswith("？") and self.awaits_answer:
            self.state.answer_until += seconds

    def log_timings(self, turn: Turn) -> None:
        with suppress(StorageError):  # the turn itself is saved, and the next one will report the fault
            self.workplace.log.set_timings(self.log_entry, turn.timings_ms)

    def tidy_log(self) -> None:
        """Lets old entries expire. A conversation that runs for hours calls this when nobody is waiting."""
        with suppress(StorageError):
            self.workplace.log.expire()

    def _context(self, pack: str) -> Context:
        place, state = self.workplace, self.state
        settings = place.pack_settings.get(pack, {})
        return Context(self._records, place.now(), place.folder, state.focus, state.last_reply, settings=settings)

    def _respond(self, decision: Decision, draft: _Draft) -> None:
        state = self.state
        step = self._records.latest_entry() + 1
        intents = list(decision.intents)
        if decision.answer and self.awaits_answer:
            if state.question:
                intents = self._settle_question(state.question, decision.answer, draft) + intents
            else:
                self._settle_proposal(decision.answer, step, draft)
        if intents:
            self._carry_out(intents, step, draft)
        elif not draft.sentences:
            self._respond_without_tools(decision.label, draft)
        if draft.sentences and draft.sentences[-1].endswith("？"):
            state.answer_until = self.clock + ANSWER_SECONDS

    def _respond_without_tools(self, label: str, draft: _Draft) -> None:
        if label == DECLINE:
            draft.outcome = "declined"
            draft.sentences.append(self.toolbox.refusal)
            self.state.question = None
        elif label in (MUTE, UNMUTE):
            self.state.muted, self.state.answer_until = label == MUTE, 0.0
            draft.outcome = "done"
            draft.sentences.append("聞き取りを止めます。" if label == MUTE else "はい、聞いています。")
        elif label == ATTEND:
            draft.outcome = "asked"
            draft.sentences.append("はい、どうぞ。")
        elif label not in (HESITATE, STOP):
            self.state.answer_until = 0.0

    def _settle_question(self, question: Question, answer: str, draft: _Draft) -> list[Intent]:
        known = {name: value for name, value in question.intent.arguments.items() if name != question.argument}
        if question.suggestion is None:
            self.state.question, draft.outcome = None, "done"
            draft.sentences.append("わかりました。")
            return []
        if answer == APPROVE:
            known[question.argument] = question.suggestion
        return [replace(question.intent, arguments=known, doubtful="", confirmed=answer == APPROVE)]

    def _settle_proposal(self, answer: str, step: int, draft: _Draft) -> None:
        proposal, self.state.proposal = self.state.proposal, ()
        intents = [result.intent for result in proposal]
        if answer == REJECT:
            draft.calls.append(Call(tool=REJECT))
            draft.sentences.append("やめておきます。")
        elif _effects(self._executor.rehearse(intents)) != _effects(proposal):
            draft.calls.append(Call(tool=APPROVE, status="failed"))
            draft.sentences.append("内容が変わったので、出し直します。")
            self._propose(intents, draft)
        else:
            results = [self._executor.run(intent, step) for intent in intents]
            applied = all(result.status == "done" for result in results)
            draft.calls.append(Call(tool=APPROVE, status="done" if applied else "failed"))
            draft.sentences += [result.reply.text for result in results]
            draft.notes += [result.trace for result in results if result.trace]
            self.state.last_entry = 0

    def _checked(self, intents: Sequence[Intent], notes: list[str]) -> list[Intent]:
        checked = []
        for intent in intents:
            try:
                self._executor.tool(intent)
            except Rejected as reason:
                notes.append(f"Rejected {intent.tool} {dict(intent.arguments)}: {reason}")
                continue
            # A correction takes back only this conversation's previous call, and only if that changed anything.
            replaces = intent.replaces_last and 0 < self.state.last_entry == self._records.latest_entry()
            checked.append(replace(intent, replaces_last=replaces))
        return checked

    def _carry_out(self, intents: Sequence[Intent], step: int, draft: _Draft) -> None:
        state = self.state
        checked = self._checked(intents, draft.notes)
        if len(checked) < len(intents):
            draft.sentences.append("受け付けられない内容がありました。")
            draft.outcome = None if checked else "failed"
        effects = [self.toolbox.tools[intent.tool].effects for intent in checked]
        if state.proposal and not all(effect.read_only for effect in effects):
            draft.sentences.append("先ほどの提案は取り下げます。")
            state.proposal = ()
        state.question = None
        first_call = len(draft.calls)
        places = []
        for place, (intent, effect) in enumerate(zip(checked, effects, strict=True)):
            if effect.needs_approval:
                places.append(place)
            elif not state.question:
                self._run_now(intent, step, draft)
            else:
                self._run_after_question(intent, step, draft)
        if places:
            at_once = len(draft.calls)
            self._propose([checked[place] for place in places], draft)
            for place, call in zip(places, [draft.calls.pop(at_once) for _ in places], strict=True):
                draft.calls.insert(first_call + place, call)  # `calls` keeps the order in which they were said

    def _run_now(self, intent: Intent, step: int, draft: _Draft) -> None:
        result = self._executor.run(intent, step)
        draft.add(result)
        self.state.question = result.question
        self.state.last_entry = self._records.latest_entry() if result.changes else 0
        if result.status == "done":
            self.state.focus = {**self.state.focus, **result.reply.focus}

    def _run_after_question(self, intent: Intent, step: int, draft: _Draft) -> None:
        """One question at a time, said last. More of the same tool go ahead; others might change its meaning."""
        question, asking = self.state.question, draft.sentences.pop()
        assert question
        if intent.tool == question.intent.tool and self._executor.rehearse([intent])[0].status == "done":
            self._run_now(intent, step, draft)
        else:
            draft.calls.append(Call(tool=intent.tool, arguments=dict(intent.arguments), status="incomplete"))
            draft.sentences.append("続きは、あとでもう一度お願いします。")
        self.state.question = question
        draft.sentences.append(asking)

    def _propose(self, intents: Sequence[Intent], draft: _Draft) -> None:
        state = self.state
        proposal = []
        for result in self._executor.rehearse(intents):
            tool = self.toolbox.tools[result.intent.tool]
            if result.status != "done":
                draft.add(result)
                state.question = state.question or result.question
                continue
            values = tool.spoken(result.intent.arguments)
            text = result.reply.proposal or f"{tool.description}{f'、{values}' if values else ''}。"
            draft.add(replace(result, status="proposed", reply=replace(result.reply, text=text)))
            state.focus = {**state.focus, **result.reply.focus}
            proposal.append(result)
        state.last_entry = 0
        if proposal:
            state.proposal, state.question = proposal, None
            draft.sentences.append(ASK_APPROVAL)


class UnsavedTurn(StorageError):
    """Carries the turn to speak, so that a listener can say so and go on."""

    def __init__(self, message: str, heard: str, decision: Decision) -> None:
        super().__init__(message)
        wanted = bool(decision.intents or decision.answer)
        reply = "保存できませんでした。" if wanted else ""
        self.turn = Turn(heard=heard, outcome="failed" if wanted else "ignored", reply=reply)


def _effects(results: Sequence[Result]) -> list[object]:
    return [(result.status, result.reply.proposal, list(result.changes)) for result in results]
