"""What a conversation remembers outside the database."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from voice_agent.agent.reply import Reply, Signal
from voice_agent.agent.turn import Intent, Question, Result, Turn
from voice_agent.store.records import Records


@dataclass
class Memory:
    """Fields are replaced, never changed in place."""

    proposal: Sequence[Result] = ()  # the rehearsed calls that await approval
    question: Question | None = None
    card: str = ""  # names the proposal and question as they stand
    answer_until: float = 0.0  # on the conversation's clock; 0 once talk to someone else has closed the window
    focus: Mapping[str, Any] = field(default_factory=dict)
    states: Mapping[type, object] = field(default_factory=dict)  # the packs' own
    last_turn: Turn | None = None  # the last that had a reply
    last_entry: int = 0  # the journal entry of the previous turn's last call, if that changed anything
    muted: bool = False
    slower: bool = False
    louder: bool = False

    @property
    def last_reply(self) -> str:
        return self.last_turn.reply if self.last_turn else ""

    def as_correction(self, intent: Intent, records: Records) -> Intent:
        """A correction takes back only this conversation's previous call, and only if that changed anything."""
        return replace(
            intent, replaces_last=intent.replaces_last and 0 < self.last_entry == records.journal.latest_entry()
        )

    def take_in(self, reply: Reply) -> None:
        self.focus = {**self.focus, **reply.focus}
        self.states = {**self.states, **{type(state): state for state in reply.states}}
        self.slower |= Signal.SLOWER in reply.signals
        self.louder |= Signal.LOUDER in reply.signals
