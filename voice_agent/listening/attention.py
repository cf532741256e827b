"""Whether speech is for the assistant to act on: the wake word, and talk over its own reply."""

import numpy as np
from rapidfuzz import fuzz

from voice_agent.agent.conversation import Conversation
from voice_agent.agent.labels import ATTEND, IGNORE, MUTE, STOP
from voice_agent.agent.turn import Decision
from voice_agent.audio import Samples
from voice_agent.japanese.names import Names
from voice_agent.japanese.phrase import PAUSE, read, sound_of, unvoiced

FOLLOW_UP_SECONDS = 15
_WAKE_WORD_WITHIN = 8  # kana from the start, which leaves room for a filler
_LONGEST_ECHO_OF_AN_OPENING = 4  # kana
_FAINT = 0.2  # of the peak
_SURE_ENOUGH_TO_INTERRUPT = 0.8


class WakeWord:
    """Matched by sound, so it needs no spaces around it and any spelling will do."""

    def __init__(self, word: str | None) -> None:
        self.hint = f"{word}、" if word else ""
        self._names = Names([(word, word)]) if word else None
        self._awake_until = 0.0

    def decide(self, text: str, conversation: Conversation, *, final: bool = False) -> Decision:
        if self._names is None:
            return conversation.decide(text, final=final)
        phrase = read(text)
        called = next((m for m in self._names.find(phrase) if m.start <= _WAKE_WORD_WITHIN), None)
        if called is None:
            awake = conversation.clock < self._awake_until or conversation.awaits_answer
            return conversation.decide(text, final=final) if awake else Decision(label=IGNORE)
        rest = phrase.cut(called.end, len(phrase.sound))
        if len(rest.sound.replace(PAUSE, "")) < 2 and not conversation.state.muted:
            return Decision(label=ATTEND)
        return conversation.decide(rest.text.lstrip("、。 ,"), final=final)

    def stay_awake(self, reply_ends_at: float) -> None:
        self._awake_until = reply_ends_at + FOLLOW_UP_SECONDS


def is_echo(heard: str, reply: str) -> bool:
    """What the canceller left of the assistant's own voice."""
    sound, own = unvoiced(sound_of(heard)), unvoiced(sound_of(reply))
    if len(sound) <= 3:
        return sound in own
    return fuzz.partial_ratio(sound, own) >= 70


def is_echo_of_opening(heard: str, reply: str) -> bool:
    """Nothing, or no more than the few sounds that were played before the reply was stopped."""
    return not heard or (len(sound_of(heard)) <= _LONGEST_ECHO_OF_AN_OPENING and is_echo(heard, reply[:6]))


def is_faint_beside(sound: Samples, speech: Samples) -> bool:
    """What a canceller lets through is far quieter than the person, and too garbled to know by its words."""
    return bool(np.abs(sound).max() < _FAINT * np.abs(speech).max())


def interrupts(decision: Decision) -> bool:
    """A command or a "stop" cuts the reply. A murmur does not, and nobody approves what they have not heard out."""
    wanted = decision.intents or decision.label in (STOP, MUTE, ATTEND) or decision.answer == "reject"
    return bool(wanted) and decision.answer != "approve" and decision.confidence >= _SURE_ENOUGH_TO_INTERRUPT
