"""The microphone and the speaker, each at its own native rate, with the speaker's echo cancelled."""

import queue
import time
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from types import ModuleType
from typing import Any, NamedTuple

import numpy as np
import soxr

from voice_agent.audio import RATE, Samples
from voice_agent.errors import UserError

INSTALL_PORTAUDIO = (
    "Install PortAudio (Debian or Ubuntu: sudo apt install libportaudio2; Fedora: sudo dnf install portaudio)."
)
_BLOCK_SECONDS = 0.02
_ECHO_TAIL_SECONDS = 0.35  # the room and the sound server go on after the last sample has left
_CANCELLER_FRAME = RATE // 100
_STALLED_SECONDS = 3


class DeviceLost(UserError):
    """It was working, and may come back."""


class Block(NamedTuple):
    samples: Samples
    captured_at: float  # time.perf_counter() at its last sample
    over_reply: bool


def sounddevice() -> ModuleType:
    try:
        import sounddevice as module
    except OSError as error:
        raise UserError(f"No sound devices: {error}. {INSTALL_PORTAUDIO}") from error
    return module  # type: ignore[no-any-return]


def rescan() -> None:
    """PortAudio lists the devices only when it starts. No stream may be open."""
    sd = sounddevice()
    with suppress(sd.PortAudioError):
        sd._terminate()
    with suppress(sd.PortAudioError):
        sd._initialize()


def _open(kind: str, device: str | None, callback: Any) -> Any:
    sd = sounddevice()
    which = int(device) if device and device.isdigit() else device
    try:
        rate = sd.query_devices(which, kind)["default_samplerate"]
        stream = sd.InputStream if kind == "input" else sd.OutputStream
        return stream(rate, round(rate * _BLOCK_SECONDS), which, 1, "float32", "low", callback=callback)
    except (sd.PortAudioError, ValueError) as error:
        name = "microphone" if kind == "input" else "speaker"
        raise UserError(f"No {name} found ({error}). `voice-agent doctor` lists the devices.") from error


class Speaker:
    can_be_stopped = True

    def __init__(self, device: str | None) -> None:
        self._pending: deque[Samples] = deque()
        self._playing: Samples = np.zeros(0, np.float32)
        self._cut = False
        self.sounded_at = float("-inf")
        self.played: deque[Samples] = deque(maxlen=500)  # what the echo canceller must subtract
        self._stream = _open("output", device, self._fill)
        self.rate, self.latency = self._stream.samplerate, self._stream.latency
        self._stream.start()

    @property
    def active(self) -> bool:
        return bool(self._stream.active)

    def play(self, samples: Samples) -> None:
        self._pending.append(soxr.resample(samples, RATE, self.rate))

    def stop(self) -> None:
        self._pending.clear()
        self._cut = True

    def wait(self) -> None:
        while self.active and (self._pending or len(self._playing)):
            time.sleep(_BLOCK_SECONDS)

    def close(self) -> None:
        self._stream.close()

    def _fill(self, out: Any, frames: int, *_: object) -> None:
        if self._cut:
            self._playing, self._cut = self._playing[:0], False
        while len(self._playing) < frames and self._pending:
            self._playing = np.concatenate([self._playing, self._pending.popleft()])
        block, self._playing = self._playing[:frames], self._playing[frames:]
        if len(block):
            self.sounded_at = time.perf_counter() + self.latency
        out[:, 0] = np.pad(block, (0, frames - len(block)))
        self.played.append(out[:, 0].copy())


class Microphone:
    """With `barge_in` off, it is deaf while the speaker sounds."""

    def __init__(self, device: str | None, barge_in: bool = True) -> None:
        self._blocks: queue.Queue[tuple[Samples, list[Samples], float, bool]] = queue.Queue()
        self._barge_in = barge_in
        self._speaker: Speaker | None = None
        self._stream = _open("input", device, self._take)

    def close(self) -> None:
        self._stream.close()

    def blocks(self, speaker: Speaker | None = None) -> Iterator[Block]:
        self._speaker = speaker
        near = soxr.ResampleStream(self._stream.samplerate, RATE, 1, quality="LQ")
        canceller = _EchoCanceller(speaker.rate) if speaker and self._barge_in else None
        if speaker:
            speaker.played.clear()
        self._stream.start()
        while True:
            try:
                samples, played, captured_at, over_reply = self._blocks.get(timeout=_STALLED_SECONDS)
            except queue.Empty:
                raise DeviceLost("The microphone stopped.") from None
            if speaker and not speaker.active:
                raise DeviceLost("The speaker stopped.")
            samples = near.resample_chunk(samples)
            if canceller:
                samples = canceller.clean(samples, played, over_reply)
            elif over_reply:
                samples = np.zeros_like(samples)
            yield Block(samples, captured_at, over_reply)

    def _take(self, samples: Any, *_: object) -> None:
        now, speaker = time.perf_counter() - self._stream.latency, self._speaker
        played = [speaker.played.popleft() for _ in range(len(speaker.played))] if speaker else []
        over_reply = bool(speaker and now < speaker.sounded_at + _ECHO_TAIL_SECONDS)
        self._blocks.put((samples[:, 0].copy(), played, now, over_reply))


class _EchoCanceller:
    _LONGEST_LEAD = RATE // 5  # of queued reference; any more and it would reach the canceller after its echo

    def __init__(self, speaker_rate: float) -> None:
        from pywebrtc_audio import AudioProcessor

        self._processor = AudioProcessor(sample_rate=RATE, echo_cancellation=True)
        self._resampler = soxr.ResampleStream(speaker_rate, RATE, 1, quality="LQ")
        self._near = self._far = np.zeros(0, np.float32)

    def clean(self, samples: Samples, played: list[Samples], over_reply: bool) -> Samples:
        self._near = np.concatenate([self._near, samples])
        self._far = np.concatenate([self._far, *map(self._resampler.resample_chunk, played)])
        size = len(self._near) // _CANCELLER_FRAME * _CANCELLER_FRAME
        if not over_reply and not self._far.any():
            self._far = self._far[-(size + self._LONGEST_LEAD) :]  # the two clocks drift; catch up in silence
        near, self._near = self._near[:size], self._near[size:]
        far, self._far = self._far[:size], self._far[size:]
        if not size:
            return near
        cleaned: Samples = self._processor.process(near, np.pad(far, (0, size - len(far))))
        return cleaned if over_reply else near  # it colours speech, so use it only where there is echo
