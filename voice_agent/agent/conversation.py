"""One conversation: it asks the router, has the answer carried out and saved, and remembers."""

import time
import uuid
from collections import deque
from contextlib import suppress
from copy import copy
from dataclasses import replace
from typing import Literal

from voice_agent.agent.carrying_out import TurnInProgress
from voice_agent.agent.context import Context
from voice_agent.agent.environment import Environment
from voice_agent.agent.executor import Executor
from voice_agent.agent.labels import IGNORE, UNMUTE
from voice_agent.agent.loop import deliberate
from voice_agent.agent.memory import Memory
from voice_agent.agent.pack import Toolbox
from voice_agent.agent.reply import Reply
from voice_agent.agent.turn import Decision, Intent, Question, Request, Router, Turn
from voice_agent.errors import UserError
from voice_agent.store.database import StorageError

HISTORY_TURNS = 8
ANSWER_SECONDS = 20
MAX_CHARACTERS = 500


class Conversation:
    def __init__(self, toolbox: Toolbox, router: Router, environment: Environment) -> None:
        self.toolbox, self.environment = toolbox, environment
        self.clock = 0.0  # seconds of audio so far; typing does not advance it
        self._router, self._log_entry, self._heard = router, 0, ""
        self._executor = Executor(toolbox, environment.database, self.context, environment.tool_timeout)
        self.start_afresh()

    def start_afresh(self) -> None:
        self.state = Memory()
        self._id, self._follows_side_talk = uuid.uuid4().hex, False
        self._history: deque[Turn] = deque(maxlen=HISTORY_TURNS)

    @property
    def awaits_answer(self) -> bool:
        return bool(self.state.proposal or self.state.question) and self.clock < self.state.answer_until

    def context(self, pack: str) -> Context:
        state = self.state
        card = state.proposal[-1].reply.card if state.proposal else {}
        context = self.environment.context(pack)
        return replace(
            context,
            focus=state.focus,
            states=state.states,
            last_reply=state.last_reply,
            heard=self._heard,
            proposal=card,
        )

    def say(self, text: str, *, despite_mute: bool = False) -> Turn:
        """A typed utterance. `despite_mute` obeys it while the microphone stays muted."""
        started, stays_muted = time.perf_counter(), despite_mute and self.state.muted
        self.state.muted &= not despite_mute
        try:
            decision = self.decide(text, final=True)
            routed, stays_muted = time.perf_counter(), stays_muted and decision.label != UNMUTE
            turn = self.act(text, decision)
        finally:
            self.state.muted |= stays_muted
        turn.time(route=routed - started, act=time.perf_counter() - routed)
        self.log_timings(turn)
        self.tidy_log()
        return turn

    def decide(self, text: str, *, final: bool = False) -> Decision:
        """Changes nothing. Until the speech is `final`, nothing leaves the device either."""
        if len(text) > MAX_CHARACTERS:
            raise UserError(f"An utterance has at most {MAX_CHARACTERS} characters; this one has {len(text)}.")
        state = self.state
        with self.environment.database.reading():
            screen = self._executor.screen()
            request = Request(
                text,
                self.environment.now(),
                tuple(self._history),
                screen,
                state.focus,
                state.question if self.awaits_answer else None,
                proposal=[result.intent for result in state.proposal if self.awaits_answer and not state.question],
                follows_side_talk=self._follows_side_talk,
                final=final and not state.muted,
            )
            decision = deliberate(self._router, request, self._executor, self.toolbox)
        return Decision(label=IGNORE) if state.muted and decision.label != UNMUTE else decision

    def would_ask(self, decision: Decision) -> Question | None:
        """The question that acting on the decision would raise. Changes nothing."""
        intents = [self.state.as_correction(intent, self.environment.records()) for intent in decision.intents]
        try:
            return next((result.question for result in self._executor.rehearse(intents) if result.question), None)
        except StorageError:
            return None  # acting will report it

    def foresee(self, heard: str, decision: Decision) -> tuple[Decision, Turn]:
        """The turn that acting would give, and the decision with its look-ups made. Changes nothing."""
        executor, unknown = self._executor, Turn(heard=heard, outcome="ignored")
        effects = [self.toolbox.tools[intent.tool].effects for intent in decision.intents]
        state, self.state, said_before = self.state, copy(self.state), self._heard
        self._heard, looks_up = self._with_the_question(heard, decision), any(each.read_only for each in effects)
        try:
            with self.environment.database.transaction(keep=False):
                if looks_up:  # only one that stands alone, and that stays on the device
                    intent, is_alone = decision.intents[0], len(effects) == 1 and not decision.answer
                    result = executor.try_after([], intent) if is_alone and not effects[0].open_world else None
                    if result is None or result.error == "parameter":
                        return decision, unknown
                    decision = replace(decision, intents=[replace(intent, result=result)])
                progress = TurnInProgress(self.toolbox, executor.rehearsing(), self.environment.records(), self.state)
                return decision, progress.to(heard, self._if_awaited(decision))
        except StorageError:
            return decision, unknown  # acting will report it
        finally:
            self.state, self._heard = state, said_before

    def act(self, heard: str, decision: Decision, audio: bytes | None = None) -> Turn:
        """The turn's changes and its log entry commit together, before the reply is returned."""
        before, database = copy(self.state), self.environment.database
        self._heard, decision = self._with_the_question(heard, decision), self._if_awaited(decision)
        try:
            with database.transaction():
                progress = TurnInProgress(self.toolbox, self._executor, self.environment.records(), self.state)
                turn = progress.to(heard, decision)
                logged, notes = turn.model_copy(), [*decision.notes, *progress.notes]
                if before.muted and self.state.muted:
                    logged.heard = ""
                if decision.touched and self._holds_typed_text(decision):
                    logged.reply, notes = "", []
                    logged.calls = [call.model_copy(update={"arguments": {}}) for call in turn.calls]
                audio = None if before.muted else audio
                self._log_entry = self.environment.log.add(
                    self._id, self.toolbox.name, logged.model_dump(), notes, audio
                )
        except StorageError as error:
            self.state, self._log_entry = before, 0
            raise UnsavedTurn(str(error), heard, decision) from error
        if self.state.proposal is not before.proposal or self.state.question is not before.question:
            self.state.card = uuid.uuid4().hex
        if progress.asked:
            self.state.answer_until = self.clock + ANSWER_SECONDS
        self._follows_side_talk = turn.outcome == "ignored"
        if progress.ends_conversation:
            self.start_afresh()
        elif turn.outcome != "ignored" and turn.reply:
            self._history.append(turn)
            self.state.last_turn = turn
        return turn

    def _holds_typed_text(self, decision: Decision) -> bool:
        """What was typed into a form on the screen, such as a note or a phone number, is no part of the log."""
        tools = self.toolbox.tools
        return any(i.tool not in tools or tools[i.tool].holds_text(i.arguments) for i in decision.intents)

    def _with_the_question(self, heard: str, decision: Decision) -> str:
        """An answer means nothing without the words that raised the question."""
        answers = self.state.question and (decision.answer or any(intent.answers for intent in decision.intents))
        return f"{self._heard} / {heard}"[-MAX_CHARACTERS:] if answers else heard

    def _if_awaited(self, decision: Decision) -> Decision:
        return decision if self.awaits_answer or decision.touched else replace(decision, answer=None)

    def tap(self, intent: Intent) -> Turn:
        """A call made by touch."""
        return self.act("", Decision([intent], touched=True))

    def tap_answer(self, answer: Literal["approve", "reject"], card: str) -> Turn:
        """`card` names the proposal or question that the button belonged to, lest it settle a later one."""
        if not card or card != self.state.card:
            return Turn(heard="", outcome="ignored")
        if self.state.question:
            self.state.answer_until = self.clock + ANSWER_SECONDS
        return self.act("", Decision(answer=answer, touched=not self.state.question))

    def announce(self, reply: Reply) -> Turn:
        """Something that the assistant says unasked."""
        turn = Turn(heard="", outcome="done", reply=reply.text)
        self.state.take_in(reply)
        self.state.last_turn = turn
        return turn

    def reply_lasted(self, turn: Turn, seconds: float) -> None:
        """The time to answer runs from the end of the question."""
        if turn.reply.endswith("？") and self.awaits_answer:
            self.state.answer_until += seconds

    def log_timings(self, turn: Turn) -> None:
        with suppress(StorageError):  # the turn itself is saved, and the next one will report the fault
            if self._log_entry:
                self.environment.log.amend(self._log_entry, turn.model_dump(include={"timings_ms", "false_starts"}))

    def tidy_log(self) -> None:
        """Lets old entries expire. A conversation that runs for hours calls this when nobody is waiting."""
        self.environment.tidy()


class UnsavedTurn(StorageError):
    """Carries the turn to speak, so that a listener can say so and go on."""

    def __init__(self, message: str, heard: str, decision: Decision) -> None:
        super().__init__(message)
        wanted = bool(decision.intents or decision.answer)
        reply = "保存できませんでした。" if wanted else ""
        self.turn = Turn(heard=heard, outcome="failed" if wanted else "ignored", reply=reply)
