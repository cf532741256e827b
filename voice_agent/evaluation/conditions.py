"""Puts a clip in a room, with noise."""

import zlib
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np

from voice_agent.audio import RATE, Samples
from voice_agent.audio.files import read_audio
from voice_agent.errors import UserError

_MARGIN = RATE  # of noise before and after, so that the VAD meets it as it would on site
_QUIET = 0.01  # of the peak; quieter ends of a clip do not count towards its level


@dataclass(frozen=True)
class Condition:
    room: Path | None = None
    noise: Path | None = None
    snr: float = 15.0  # dB, RMS of the reverberant speech over RMS of the noise

    def __str__(self) -> str:
        parts = [
            f"room {self.room.stem}" if self.room else "",
            f"{self.noise.stem} at {self.snr:g} dB" if self.noise else "",
        ]
        return ", ".join(filter(None, parts)) or "clean"

    def check(self) -> None:
        for path in filter(None, (self.room, self.noise)):
            _sound(path)

    def apply(self, clip: Samples) -> Samples:
        """The same clip always meets the same stretch of noise."""
        if not (self.room or self.noise) or not clip.any():
            return clip
        audible = np.flatnonzero(np.abs(clip) > _QUIET * np.abs(clip).max())
        spoken = slice(_MARGIN + audible[0], _MARGIN + audible[-1] + 1)
        mixed = np.pad(clip, _MARGIN)
        if self.room:
            from scipy.signal import fftconvolve

            impulse, level = _sound(self.room), _rms(mixed[spoken])
            mixed = fftconvolve(mixed, impulse[max(0, int(np.abs(impulse).argmax()) - 16) :])[: len(mixed)]
            mixed *= level / _rms(mixed[spoken])
        if self.noise:
            noise = _sound(self.noise)
            stretch = np.resize(np.roll(noise, -(zlib.crc32(clip.tobytes()) % len(noise))), len(mixed))
            mixed += stretch * _rms(mixed[spoken]) / _rms(stretch) * 10 ** (-self.snr / 20)
        return np.asarray(mixed / max(1.0, float(np.abs(mixed).max())), np.float32)


def _rms(samples: Samples) -> float:
    return float(np.sqrt(np.mean(samples**2))) + 1e-9


@lru_cache(maxsize=4)
def _sound(path: Path) -> Samples:
    samples = read_audio(path)
    if not samples.any():
        raise UserError(f"{path} is silent, so it cannot serve as a room or a noise.")
    return samples
