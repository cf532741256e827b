"""Voice activity, one frame at a time."""

from typing import Protocol

import numpy as np

from voice_agent.audio import RATE, Samples


class Vad(Protocol):
    def probability(self, frame: Samples) -> float:
        """That the next `FRAME` samples are speech."""
        ...


class SileroVad:
    """Drives faster-whisper's Silero session directly: its wrapper resets the state at every call."""

    _FORGETS_AFTER = 40  # frames with no speech; in a long silence, its state goes deaf to a short 「はい」

    def __init__(self) -> None:
        from faster_whisper.vad import get_vad_model

        self._session = get_vad_model().session
        self._overlap = np.zeros(64, np.float32)
        self._forget()

    def _forget(self) -> None:
        self._state, self._quiet_frames = {name: np.zeros((1, 1, 128), np.float32) for name in "hc"}, 0

    def probability(self, frame: Samples) -> float:
        window = np.concatenate([self._overlap, frame])[None]
        probability, self._state["h"], self._state["c"] = self._session.run(None, {"input": window, **self._state})
        self._overlap = frame[-64:]
        self._quiet_frames = self._quiet_frames + 1 if probability.item() < 0.1 else 0
        if self._quiet_frames == self._FORGETS_AFTER:
            self._forget()
        return float(probability.item())


class WebRtcVad:
    """Lighter, but it takes steady noise for speech."""

    _SAMPLES = RATE * 30 // 1000  # it accepts only 10, 20 or 30 ms

    def __init__(self) -> None:
        import webrtcvad

        self._vad = webrtcvad.Vad(2)

    def probability(self, frame: Samples) -> float:
        pcm = (frame[-self._SAMPLES :].clip(-1, 1) * 32767).astype("<i2").tobytes()
        return float(self._vad.is_speech(pcm, RATE))
