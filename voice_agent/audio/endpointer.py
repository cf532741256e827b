"""Gathers frames into an utterance, and counts the silence after it. When it has ended is the pipeline's call."""

from collections import deque
from dataclasses import dataclass

import numpy as np

from voice_agent.audio import FRAME, RATE, Samples, decibels, silence
from voice_agent.audio.vad import Vad

FRAME_SECONDS = FRAME / RATE
PAUSE_FRAMES = 3  # this much silence closes a clip, so the clip is the same whenever it is recognized
_PRE_ROLL_FRAMES = 12
_LONGEST_GAP_FRAMES = 14  # a longer pause inside an utterance is shortened to this
_FEWEST_VOICED_FRAMES = 3
_STARTS, _CONTINUES = 0.5, 0.3
_AUDIBLE_DB = 30  # below the utterance's peak; the VAD stays on a little after the voice has gone


@dataclass(frozen=True)
class Clip:
    samples: Samples
    ends_at: float  # the last sample of speech, in seconds since the stream began
    over_reply: int  # how many of its first samples the assistant was speaking over


class Framer:
    """Cuts blocks of any length into the VAD's frames."""

    def __init__(self) -> None:
        self.rest = silence(0)

    def cut(self, samples: Samples) -> list[Samples]:
        samples = np.concatenate([self.rest, samples])
        whole = len(samples) // FRAME * FRAME
        self.rest = samples[whole:]
        return list(samples[:whole].reshape(-1, FRAME))


class Endpointer:
    def __init__(self, vad: Vad) -> None:
        self._vad = vad
        self._pre_roll: deque[Samples] = deque(maxlen=_PRE_ROLL_FRAMES)
        self._frames: list[Samples] = []
        self._voiced = self._over_reply = 0
        self._peak, self.ends_at = -100.0, 0.0
        self.silent_frames = 0
        self.seconds = 0.0

    @property
    def has_speech(self) -> bool:
        return self._voiced >= _FEWEST_VOICED_FRAMES

    @property
    def length(self) -> float:
        return len(self._frames) * FRAME_SECONDS

    def push(self, frame: Samples, over_reply: bool = False) -> None:
        self.seconds += FRAME_SECONDS
        if self._vad.probability(frame) >= (_CONTINUES if self._frames and not self.silent_frames else _STARTS):
            if self.silent_frames > _LONGEST_GAP_FRAMES or not self._frames:
                dropped = self.silent_frames - _LONGEST_GAP_FRAMES if self._frames else _PRE_ROLL_FRAMES
                self._frames += list(self._pre_roll)[-dropped:]
            self._frames.append(frame)
            self._voiced, self.silent_frames = self._voiced + 1, 0
            level = decibels(frame)
            self._peak = max(self._peak, level)
            if level > self._peak - _AUDIBLE_DB:
                self.ends_at = self.seconds
            if over_reply:
                self._over_reply = len(self._frames) * FRAME
        elif self._frames:
            self.silent_frames += 1
            if self.silent_frames <= _LONGEST_GAP_FRAMES:
                self._frames.append(frame)
            elif not self.has_speech:  # a click or a knock
                self.forget()
        self._pre_roll.append(frame)

    def go_back_to(self, clip: Clip) -> None:
        """What came after an earlier clip of this utterance was no speech."""
        self._frames = self._frames[: len(clip.samples) // FRAME]
        self.ends_at, self._over_reply, self.silent_frames = clip.ends_at, clip.over_reply, PAUSE_FRAMES

    def clip(self) -> Clip:
        surplus = max(0, min(self.silent_frames, _LONGEST_GAP_FRAMES) - PAUSE_FRAMES)
        return Clip(np.concatenate(self._frames[: len(self._frames) - surplus]), self.ends_at, self._over_reply)

    def forget(self) -> None:
        while len(self._pre_roll) > self.silent_frames:  # none of this utterance may begin the next
            self._pre_roll.popleft()
        self._frames, self._peak = [], -100.0
        self._voiced = self._over_reply = self.silent_frames = 0
