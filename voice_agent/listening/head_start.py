"""Begins a reply before the turn is over, and takes it back if the person goes on. It stores nothing."""

import re
import time
from dataclasses import replace
from typing import NamedTuple

from voice_agent.agent.conversation import Conversation
from voice_agent.agent.turn import Decision
from voice_agent.audio.endpointer import Clip
from voice_agent.listening.patience import patience
from voice_agent.listening.understanding import Understanding
from voice_agent.speech.voice import Voice

EARLIEST = 0.19  # seconds of silence
_LONGEST_LEAD = 0.46  # seconds of a reply that may be heard before its turn is saved: a name, but no value
_SURE_ENOUGH_TO_BEGIN = 0.8
_OPENS_WITH_A_VALUE = re.compile(r"[^、。]{0,3}\d")
_TURNS_OFF_AFTER_AN_ECHO = 10


class Opening(NamedTuple):
    clip: Clip
    reply: str
    decision: Decision  # with the results of its look-ups
    seconds: dict[str, float]  # what each stage took until it sounded
    began_at: float  # by `time.perf_counter`


class HeadStart:
    def __init__(self, conversation: Conversation, voice: Voice, *, enabled: bool) -> None:
        self._conversation, self._voice, self._enabled = conversation, voice, enabled
        self._considered: Understanding | None = None
        self._turns_off = self.false_starts = 0
        self.opening: Opening | None = None
        self.withdrawn: Opening | None = None  # the last of this utterance

    @property
    def is_on(self) -> bool:
        return self._enabled and not self._turns_off

    def consider(self, understanding: Understanding, clip: Clip, quiet: float) -> None:
        """Begins the reply to it, once it is time; or stops one that it contradicts."""
        decision, opening = understanding.decision, self.opening
        if understanding is self._considered or self._has_begun_on(decision):
            return
        is_time = quiet >= max(EARLIEST, patience(understanding) - _LONGEST_LEAD)
        if not (opening or (self.is_on and is_time and understanding.sureness >= _SURE_ENOUGH_TO_BEGIN)):
            return
        self._considered, began = understanding, time.perf_counter()
        decision, reply = self._foreseen(understanding)
        if opening and self._voice.has_begun(reply):
            self.opening = opening._replace(decision=decision)
            return
        self.withdraw()
        if reply and is_time:
            foreseen, state = time.perf_counter(), self._conversation.state
            self._voice.open(reply, slower=state.slower, louder=state.louder)
            seconds = {"recognize": understanding.recognize_seconds, "route": understanding.route_seconds}
            seconds |= {"act": foreseen - began, "speak": time.perf_counter() - foreseen}
            self.opening = Opening(clip, reply, decision, seconds, time.perf_counter())

    def _foreseen(self, understanding: Understanding) -> tuple[Decision, str]:
        decision = understanding.decision
        if decision.answer == "approve" or decision.provisional or understanding.trails_off:
            return decision, ""
        decision, turn = self._conversation.foresee(understanding.heard, decision)
        changes = turn.outcome == "done" and not all(intent.result for intent in decision.intents)
        return decision, "" if changes and _OPENS_WITH_A_VALUE.match(turn.reply) else turn.reply

    def with_look_ups(self, decision: Decision) -> Decision:
        """So that a tool that has been asked already is not asked again."""
        known = self.opening.decision.intents if self.opening and self._has_begun_on(decision) else ()
        return replace(decision, intents=known) if any(intent.result for intent in known) else decision

    def _has_begun_on(self, decision: Decision) -> bool:
        def essence(of: Decision) -> object:
            return list(of.intents) or of.label, of.answer, of.provisional

        return self.opening is not None and essence(self.opening.decision) == essence(decision)

    def withdraw(self) -> None:
        if self.opening:
            self._voice.withdraw()
            self.opening, self.withdrawn = None, self.opening
            self.false_starts += 1

    def heard_itself(self) -> None:
        """The echo canceller needs a few seconds of speech to learn the room."""
        self._turns_off, self.withdrawn = _TURNS_OFF_AFTER_AN_ECHO, None

    def end_turn(self) -> None:
        self.withdraw()
        self._turns_off, self.withdrawn, self.false_starts = max(0, self._turns_off - 1), None, 0
