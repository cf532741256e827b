"""One device's conversation, on a thread of its own. It outlives the connection, so a page can come back to it."""

import queue
import sys
import threading
import time
import traceback
from collections import deque
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import soxr

from voice_agent.agent.carrying_out import proposal_text
from voice_agent.agent.conversation import Conversation, UnsavedTurn
from voice_agent.agent.executor import SYSTEM_ERROR
from voice_agent.agent.labels import MUTE, UNMUTE
from voice_agent.agent.reply import Reply
from voice_agent.agent.turn import Decision, Intent, Turn
from voice_agent.audio import RATE, Samples
from voice_agent.errors import UserError
from voice_agent.runtime import Runtime
from voice_agent.speech.transcript import ScoringRecognizer
from voice_agent.store.database import StorageError
from voice_agent.web.messages import Activity, Answer, Command, Message, MicrophoneOpened, Mute, Say, Tap
from voice_agent.web.site import Site

OVERLOADED = "混み合っています。少し待って、もう一度お願いします。"
LONGEST_BACKLOG = 6.0  # seconds of unheard audio
_TICK = 0.2
_PHOTO_SECONDS = 3  # under the database's lock timeout, since the turn holds the lock meanwhile
_PATIENCE_WHILE_WAITING = 3  # times the idle limit, for a visitor who is typing or waiting for staff
_LOST_AUDIO = 1.0
_MUTED = "seats.muted"

Send = Callable[[dict[str, Any] | bytes], None]


class Audio(NamedTuple):
    pcm: bytes
    over_reply: bool
    received_at: float


class Seat:
    """It is also its pipeline's output."""

    latency, can_be_stopped = 0.0, True

    def __init__(self, name: str, site: Site, runtime: Runtime, recognizer: ScoringRecognizer) -> None:
        self._site, self._idle_limit = site, runtime.settings.kiosk_idle
        environment = replace(runtime.environment(), seat=name, camera=self._photograph)
        self._conversation = Conversation(site.toolbox, runtime.router(site.toolbox), environment)
        self._mute_key, self._shown_version = f"{site.name}/{name}", 0
        with environment.database.reading():
            self._conversation.state.muted = self._was_muted = bool(environment.records().get(_MUTED, self._mute_key))
        self._pipeline = runtime.pipeline(self._conversation, self, recognizer=recognizer)
        self._inbox: queue.SimpleQueue[Audio | Message | None] = queue.SimpleQueue()
        self._photos: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        self._send: Send | None = None
        self._resampler: Any = None
        self._done: deque[str] = deque(maxlen=200)
        self._last_turn: Turn | None = None
        self._shown: dict[str, Any] = {}
        self._status = self._obeying = ""
        self._active_until = self._polled_at = 0.0
        self._heard_at = time.perf_counter()
        self.left_at: float | None = None
        threading.Thread(target=self._work, daemon=True).start()

    def attach(self, send: Send) -> None:
        """A newer connection takes over."""
        self._tell({"type": "replaced"})
        self._send, self._shown, self._status, self.left_at = send, {}, "", None
        self.post(Activity(type="activity"))

    def detach(self, send: Send) -> None:
        if self._send is send:
            self._send, self.left_at = None, time.monotonic()

    def post(self, message: Audio | Message) -> None:
        self._inbox.put(message)

    def deliver_photo(self, jpeg: bytes | None) -> None:
        if self._photos.empty():
            self._photos.put(jpeg)

    def close(self) -> None:
        self._inbox.put(None)

    def play(self, samples: Samples) -> None:
        self._active_until = max(self._active_until, time.monotonic()) + len(samples) / RATE
        self._tell((samples.clip(-1, 1) * 32767).astype("<i2").tobytes())

    def stop(self) -> None:
        self._active_until = time.monotonic()
        self._tell({"type": "stop"})

    def _tell(self, message: dict[str, Any] | bytes) -> None:
        if send := self._send:
            send(message)

    def _photograph(self) -> bytes | None:
        photos = self._photos = queue.SimpleQueue()
        self._tell({"type": "photo"})
        with suppress(queue.Empty):
            return photos.get(timeout=_PHOTO_SECONDS)
        return None

    def _work(self) -> None:
        with closing(self._conversation.environment.database):
            while True:
                try:
                    message = self._inbox.get(timeout=_TICK)
                except queue.Empty:
                    self._guarded(self._poll)
                    continue
                if message is None:
                    return
                self._guarded(self._handle, message)
                if time.monotonic() > self._polled_at + _TICK and not self._pipeline.hears_speech:
                    self._guarded(self._poll)

    def _guarded(self, work: Callable[..., None], *arguments: Any) -> None:
        """Whatever goes wrong, the person is told and the seat goes on."""
        try:
            work(*arguments)
        except Exception as error:
            print(error if isinstance(error, UserError) else traceback.format_exc(), file=sys.stderr)
            self._pipeline.skip(0)
            if arguments:  # a failed poll would otherwise speak twice a second
                failed = Turn(heard="", outcome="failed", reply=SYSTEM_ERROR)
                self._guarded(partial(self._speak, error.turn if isinstance(error, UnsavedTurn) else failed))

    def _handle(self, message: Audio | Message) -> None:
        if isinstance(message, Audio):
            self._hear(message)
        elif isinstance(message, MicrophoneOpened):
            self._resampler = soxr.ResampleStream(message.rate, RATE, 1, quality="LQ")
            self._pipeline.skip(0)
        elif isinstance(message, Activity):
            self._active_until = max(self._active_until, time.monotonic())
            self._show()
        else:
            self._tell({"type": "received", "id": message.id})
            if message.id not in self._done:
                self._done.append(message.id)
                self._conversation.clock = self._pipeline.seconds
                self._obeying = message.id
                self._speak(self._obey(message))

    def _hear(self, audio: Audio) -> None:
        gap, self._heard_at = audio.received_at - self._heard_at, max(self._heard_at, audio.received_at)
        if self._resampler is None or gap < 0:
            return
        if time.perf_counter() - audio.received_at > LONGEST_BACKLOG:
            self._heard_at = time.perf_counter()  # everything queued until now is dropped
            self._pipeline.skip(LONGEST_BACKLOG)
            self._speak(Turn(heard="", outcome="failed", reply=OVERLOADED))
            return
        if gap > _LOST_AUDIO and not self._pipeline.hears_speech:
            self._pipeline.skip(gap)
        samples = self._resampler.resample_chunk(np.frombuffer(audio.pcm, "<i2").astype(np.float32) / 32768)
        for turn in self._pipeline.feed(samples, audio.received_at, audio.over_reply):
            self._report(turn)
        if self._pipeline.status != self._status:
            self._status = self._pipeline.status
            self._tell({"type": "status", "status": self._status})

    def _obey(self, command: Command) -> Turn:
        conversation = self._conversation
        match command:
            case Say():
                return conversation.say(command.text, despite_mute=True)
            case Answer():
                return conversation.tap_answer(command.answer, command.card)
            case Mute():
                return conversation.act("", Decision(label=MUTE if command.muted else UNMUTE))
            case Tap() if command.tool not in self._site.web.staff_tools:
                return conversation.tap(Intent(command.tool, command.arguments))
        return Turn(heard="", outcome="failed", reply="その操作は、できません。")

    def _speak(self, turn: Turn) -> None:
        if turn.reply:
            self._pipeline.begin_reply(turn)
        self._report(turn)
        self._pipeline.finish_reply()

    def _report(self, turn: Turn) -> None:
        if turn.outcome == "ignored" and self._site.is_kiosk:
            turn = turn.model_copy(update={"heard": ""})  # what a couple said to each other is not for the big screen
        self._tell({"type": "turn", "turn": turn.model_dump(mode="json"), "id": self._obeying})
        self._obeying = ""
        if turn.reply:
            self._last_turn = turn if self._conversation.state.last_reply else None
        self._show()

    def _remember_mute(self) -> None:
        """A restart must not open a microphone that someone has closed."""
        muted, environment = self._conversation.state.muted, self._conversation.environment
        if muted != self._was_muted:
            with suppress(StorageError), environment.database.transaction():
                environment.records().load(_MUTED, [(self._mute_key, muted or None)])
                self._was_muted = muted

    def _poll(self) -> None:
        self._polled_at = time.monotonic()
        conversation, web = self._conversation, self._site.web
        if self._site.is_kiosk and (conversation.state.last_reply or self._last_turn):
            waiting = web.is_waiting(conversation.context(self._site.name))
            if self._polled_at > self._active_until + self._idle_limit * (_PATIENCE_WHILE_WAITING if waiting else 1):
                conversation.start_afresh()
                self._last_turn = None
                self._show()
        if self._send and web.announce:
            with conversation.environment.database.reading():
                reply: Reply | None = web.announce(conversation.context(self._site.name))
            if reply:
                self._speak(conversation.announce(reply))
        # Another device may have changed the data, or the manager what a kiosk's welcome shows.
        is_welcoming = self._site.is_kiosk and not conversation.state.last_reply
        if self._send and (is_welcoming or conversation.environment.database.version != self._shown_version):
            self._show()

    def _show(self) -> None:
        conversation, state = self._conversation, self._conversation.state
        self._remember_mute()
        with conversation.environment.database.reading():
            self._shown_version = conversation.environment.database.version
            view = self._site.web.view(conversation.context(self._site.name))
        proposal = state.proposal and {
            "text": "".join(proposal_text(result, conversation.toolbox) for result in state.proposal),
            **state.proposal[-1].reply.card,
        }
        screen = {
            "type": "screen",
            "view": view,
            "card": state.card,
            "proposal": None if state.question else proposal or None,  # a tap would answer the question
            "question": state.question
            and {
                "tool": state.question.intent.tool,
                "argument": state.question.argument,
                "yes_or_no": state.question.suggestion is not None,
            },
            "turn": self._last_turn and self._last_turn.model_dump(include={"heard", "reply", "outcome"}),
            "muted": state.muted,
            "large": state.louder,
        }
        if screen != self._shown:
            self._shown = screen
            self._tell(screen)
