"""The one path from samples to spoken turns. `listen`, `serve`, `replay` and `eval` differ only in source and sink.

Every decision is made on time counted in samples, so a replay repeats exactly and runs faster than life.
"""

import math
import sys
import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from voice_agent.agent.conversation import Conversation, UnsavedTurn
from voice_agent.agent.labels import HESITATE, STOP
from voice_agent.agent.turn import Decision, Turn
from voice_agent.audio import FRAME, RATE, Samples, silence
from voice_agent.audio.endpointer import FRAME_SECONDS, PAUSE_FRAMES, Clip, Endpointer, Framer
from voice_agent.audio.files import encode
from voice_agent.audio.vad import Vad
from voice_agent.listening.attention import interrupts, is_echo, is_echo_of_opening, is_faint_beside
from voice_agent.listening.head_start import EARLIEST, HeadStart
from voice_agent.listening.patience import AFTER_A_COMMAND, AFTER_A_SENTENCE, patience
from voice_agent.listening.stream_clock import StreamClock
from voice_agent.listening.understanding import Attempt, Understander, Understanding
from voice_agent.memory import release_freed_memory
from voice_agent.speech.voice import Voice

ONE_MOMENT = "少々お待ちください。"
LONGEST_UTTERANCE = 25.0
_LONGEST_SPECULATION = 10.0
_SPECULATION_INTERVAL = 0.4
_CAUGHT_UP = 0.1
_RELEASE_INTERVAL = 120
_SPEECH_AFTER_ECHO = RATE // 4


@dataclass
class _Pause:
    """What has been made of the utterance since the voice last stopped."""

    clip: Clip
    attempt: Attempt
    at_a_glance: Understanding | None
    in_full: Understanding | None = None


class Pipeline:
    def __init__(
        self,
        conversation: Conversation,
        vad: Vad,
        understander: Understander,
        voice: Voice,
        *,
        keep_audio: bool = False,
        starts_early: bool = True,
    ) -> None:
        self._conversation, self._understand, self.voice = conversation, understander, voice
        self._keep_audio = keep_audio
        self._endpointer = Endpointer(vad)
        self._framer = Framer()
        self.clock, self._speculated_at = StreamClock(), -_SPECULATION_INTERVAL
        self._pause: _Pause | None = None
        self._head_start = HeadStart(conversation, voice, enabled=starts_early)
        self._released_at = 0.0
        self.last_clip: Clip | None = None

    @property
    def hears_speech(self) -> bool:
        return self._endpointer.has_speech

    @property
    def status(self) -> str:
        """Thinking begins a frame early, since no status can be told while the models run."""
        if not self.hears_speech:
            return "listening"
        return "thinking" if self._endpointer.silent_frames >= PAUSE_FRAMES - 1 else "hearing"

    @property
    def seconds(self) -> float:
        return self._endpointer.seconds

    def skip(self, seconds: float) -> None:
        """Audio was lost. Half an utterance is no command, and the time to answer runs on."""
        self._forget()
        self._endpointer.seconds += seconds
        self._conversation.clock = self.seconds

    def replay(self, blocks: Iterable[Samples], *, realtime: bool = False) -> Iterator[Turn]:
        """A recording, and as much silence after it as its last turn needs."""
        started, seconds = time.perf_counter(), 0.0
        self.clock.skip_idle_time()
        for block in self._then_silence(blocks):
            for start in range(0, len(block), FRAME):
                piece = block[start : start + FRAME]
                seconds += len(piece) / RATE
                if realtime:
                    time.sleep(max(0.0, started + seconds - time.perf_counter()))
                yield from self.feed(piece, started + seconds if realtime else None)

    def _then_silence(self, blocks: Iterable[Samples]) -> Iterator[Samples]:
        yield from blocks
        yield silence(0.2)
        while self.hears_speech:
            yield silence(FRAME_SECONDS)

    def feed(self, samples: Samples, captured_at: float | None = None, over_reply: bool = False) -> Iterator[Turn]:
        """`captured_at` is when a live block ended, by `time.perf_counter`."""
        self.clock.captured(captured_at, self.seconds + (len(self._framer.rest) + len(samples)) / RATE)
        for frame in self._framer.cut(samples):
            self._endpointer.push(frame, over_reply)
            self.clock.reached(self.seconds)
            if turn := self._advance():
                yield turn
                self.finish_reply()
                self._conversation.log_timings(turn)
            elif self.seconds > self._released_at + _RELEASE_INTERVAL and not self.hears_speech:
                self._released_at = self.seconds
                release_freed_memory()
        if self.clock.is_live and not self._endpointer.length and self.clock.since(self.seconds) < _CAUGHT_UP:
            self.voice.use_idle_time()

    def _advance(self) -> Turn | None:
        ears, head_start = self._endpointer, self._head_start
        if ears.silent_frames == 0:
            self._pause = None
            head_start.withdraw()
        endless = ears.length >= LONGEST_UTTERANCE
        if not endless and (not ears.has_speech or ears.silent_frames < PAUSE_FRAMES):
            return None
        quiet = math.inf if endless else ears.seconds - ears.ends_at
        pause = self._pause = self._pause or self._speculate(quiet)
        if pause is None:
            return None
        if pause.in_full is None:
            if pause.at_a_glance:
                head_start.consider(pause.at_a_glance, pause.clip, quiet)
                if quiet < (AFTER_A_SENTENCE if head_start.opening else EARLIEST):
                    return None  # speech that has resumed meanwhile is seen first
            pause.in_full = self._interpret(pause)
        if quiet < patience(pause.in_full):
            head_start.consider(pause.in_full, pause.clip, quiet)
            return None
        self.last_clip = pause.clip
        turn = self._commit(pause.in_full, pause.clip) if pause.in_full.heard else None
        self._forget()
        return turn

    def _forget(self) -> None:
        self._head_start.end_turn()
        self._endpointer.forget()
        self._pause = None

    def _speculate(self, quiet: float) -> _Pause | None:
        """Starting at the first pause hides recognition behind the wait, but must not put the queue behind."""
        ears = self._endpointer
        has_time = ears.length < _LONGEST_SPECULATION and ears.seconds > self._speculated_at + _SPECULATION_INTERVAL
        behind = self.clock.is_live and self.clock.since(ears.seconds) > _CAUGHT_UP
        if (behind or not has_time) and quiet < AFTER_A_COMMAND:
            return None
        self._speculated_at = ears.seconds
        clip = self._without_own_opening()
        self._conversation.clock, attempt = clip.ends_at, self._understand(clip.samples)
        guess = attempt.at_a_glance() if self._head_start.is_on and not clip.over_reply else None
        return _Pause(clip, attempt, guess if guess and guess.heard else None)

    def _without_own_opening(self) -> Clip:
        """What cut an opening short may have been its echo, and no more of the person's sentence."""
        clip, opening = self._endpointer.clip(), self._head_start.withdrawn
        if opening is None:
            return clip
        said, resumed = np.split(clip.samples, [len(opening.clip.samples)])
        is_under_it = clip.over_reply > len(said) and not _runs_on(clip)
        if is_under_it and (
            is_faint_beside(resumed, said)
            or is_echo_of_opening(self._understand(resumed).in_full().heard, opening.reply)
        ):
            self._endpointer.go_back_to(opening.clip)
            self._head_start.heard_itself()
            return opening.clip
        return replace(clip, over_reply=opening.clip.over_reply)

    def _interpret(self, pause: _Pause) -> Understanding:
        clip, understanding = pause.clip, pause.attempt.in_full()
        if not clip.over_reply:
            return understanding
        runs_on = _runs_on(clip)
        if is_echo(understanding.heard, self._conversation.state.last_reply):
            return self._understand(clip.samples[clip.over_reply :]).in_full() if runs_on else Understanding()
        if interrupts(understanding.decision) or runs_on:
            return understanding
        return replace(understanding, decision=Decision(label=HESITATE), question=None)

    def _commit(self, understanding: Understanding, clip: Clip) -> Turn:
        """Saves the turn, and then says its reply, or the rest of it."""
        decision, output = self._head_start.with_look_ups(understanding.decision), self.voice.output
        began = time.perf_counter()
        if decision.provisional:
            self._begin(ONE_MOMENT)
            decision = self._understand.settle(understanding)
        settled = time.perf_counter()
        try:
            audio = encode(clip.samples) if self._keep_audio else None
            turn = self._conversation.act(understanding.heard, decision, audio)
        except UnsavedTurn as error:
            if output is None:
                raise
            print(error, file=sys.stderr)
            turn = error.turn
        acted, opening = time.perf_counter(), self._head_start.opening
        opening = opening if self.voice.has_begun(turn.reply) else None
        turn.false_starts = self._head_start.false_starts + (opening is not self._head_start.opening)
        if turn.reply or decision.label == STOP:
            self._head_start.opening = None
            self.begin_reply(turn)
        now, latency = time.perf_counter(), output.latency if output and turn.reply else 0.0
        parts = {
            "recognize": understanding.recognize_seconds,
            "route": understanding.route_seconds + settled - began,
            "act": acted - settled,
            "speak": now - acted,
        }
        parts, ahead = (opening.seconds, now - opening.began_at) if opening else (parts, 0.0)
        waited = self.clock.since(clip.ends_at) - ahead - sum(parts.values())
        turn.time(**parts | {"end_of_turn": max(0.0, waited), "speak": parts["speak"] + latency})
        return turn

    def begin_reply(self, turn: Turn) -> float:
        """Also for a turn that was typed or tapped. Returns about how many seconds the reply lasts."""
        seconds = self._begin(turn.reply)
        if turn.reply:
            conversation = self._conversation
            conversation.reply_lasted(turn, max(0.0, self.seconds - conversation.clock) + seconds)
            self._understand.wake_word.stay_awake(self.seconds + seconds)
        return seconds

    def finish_reply(self) -> None:
        self.voice.finish()

    def _begin(self, text: str) -> float:
        state = self._conversation.state
        return self.voice.begin(text, slower=state.slower, louder=state.louder)


def _runs_on(clip: Clip) -> bool:
    """Past the end of the reply that it was said over."""
    return len(clip.samples) - clip.over_reply > _SPEECH_AFTER_ECHO
