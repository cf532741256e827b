"""The one path from samples to spoken turns. `listen`, `serve`, `replay` and `eval` differ only in source and sink.

Every decision is made on time counted in samples, so a replay repeats exactly and runs faster than life.
"""

import sys
import time
from collections.abc import Iterable, Iterator
from dataclasses import replace

from voice_agent.agent.conversation import Conversation, UnsavedTurn
from voice_agent.agent.labels import HESITATE, STOP
from voice_agent.agent.turn import Decision, Turn
from voice_agent.audio import FRAME, RATE, Samples, silence
from voice_agent.audio.endpointer import FRAME_SECONDS, PAUSE_FRAMES, Clip, Endpointer, Framer
from voice_agent.audio.files import encode
from voice_agent.audio.vad import Vad
from voice_agent.listening.attention import interrupts, is_echo
from voice_agent.listening.patience import AFTER_A_COMMAND, patience
from voice_agent.listening.stream_clock import StreamClock
from voice_agent.listening.understanding import Understander, Understanding
from voice_agent.memory import release_freed_memory
from voice_agent.speech.voice import Voice

ONE_MOMENT = "少々お待ちください。"
LONGEST_UTTERANCE = 25.0
_LONGEST_SPECULATION = 10.0
_SPECULATION_INTERVAL = 0.4
_CAUGHT_UP = 0.1
_RELEASE_INTERVAL = 120
_SPEECH_AFTER_ECHO = RATE // 4


class Pipeline:
    def __init__(
        self,
        conversation: Conversation,
        vad: Vad,
        understander: Understander,
        voice: Voice,
        *,
        keep_audio: bool = False,
    ) -> None:
        self._conversation, self._understand, self.voice = conversation, understander, voice
        self._keep_audio = keep_audio
        self._endpointer = Endpointer(vad)
        self._framer = Framer()
        self.clock, self._speculated_at = StreamClock(), -_SPECULATION_INTERVAL
        self._understanding: Understanding | None = None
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
        self._endpointer.skip(seconds)
        self._understanding, self._conversation.clock = None, self.seconds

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

    def _advance(self) -> Turn | None:
        ears = self._endpointer
        if ears.silent_frames == 0:
            self._understanding = None
        endless = ears.length >= LONGEST_UTTERANCE
        if not endless and (not ears.has_speech or ears.silent_frames < PAUSE_FRAMES):
            return None
        quiet = ears.seconds - ears.ends_at
        if self._understanding is None:
            # Starting at the first pause hides recognition behind the wait, but must not put the queue behind.
            has_time = ears.length < _LONGEST_SPECULATION and ears.seconds > self._speculated_at + _SPECULATION_INTERVAL
            behind = self.clock.is_live and self.clock.since(ears.seconds) > _CAUGHT_UP
            if (behind or not has_time) and not endless and quiet < AFTER_A_COMMAND:
                return None
            self._speculated_at = ears.seconds
            self._understanding = self._interpret(ears.clip())
        if not endless and quiet < patience(self._understanding):
            return None
        understanding, clip = self._understanding, ears.clip()
        self._understanding, self.last_clip = None, clip
        ears.forget()
        return self._commit(understanding, clip) if understanding.heard else None

    def _interpret(self, clip: Clip) -> Understanding:
        self._conversation.clock = clip.ends_at
        understanding = self._understand(clip.samples)
        if not clip.over_reply:
            return understanding
        runs_on = len(clip.samples) - clip.over_reply > _SPEECH_AFTER_ECHO
        if is_echo(understanding.heard, self._conversation.state.last_reply):
            return self._understand(clip.samples[clip.over_reply :]) if runs_on else Understanding()
        if interrupts(understanding.decision) or runs_on:
            return understanding
        return replace(understanding, decision=Decision(label=HESITATE), question=None)

    def _commit(self, understanding: Understanding, clip: Clip) -> Turn:
        """Saves the turn, and then starts its reply."""
        decision, output = understanding.decision, self.voice.output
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
        acted = time.perf_counter()
        if turn.reply or decision.label == STOP:
            self.begin_reply(turn)
        latency = output.latency if output and turn.reply else 0.0
        parts = {
            "recognize": understanding.recognize_seconds,
            "route": understanding.route_seconds + settled - began,
            "act": acted - settled,
            "speak": time.perf_counter() - acted + latency,
        }
        turn.time(end_of_turn=max(0.0, self.clock.since(clip.ends_at) + latency - sum(parts.values())), **parts)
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
