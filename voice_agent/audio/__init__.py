"""Audio in and out: files, devices, voice activity and the end of a turn. Inside, all audio is 16 kHz mono."""

import numpy as np
from numpy.typing import NDArray

RATE = 16_000
FRAME = 512  # samples; what Silero takes at a time
Samples = NDArray[np.float32]


def silence(seconds: float) -> Samples:
    return np.zeros(round(seconds * RATE), np.float32)


def decibels(samples: Samples) -> float:
    """RMS level relative to full scale."""
    return float(10 * np.log10(np.mean(np.square(samples)) + 1e-10)) if len(samples) else -100.0


def is_noisy(utterance: Samples) -> bool:
    """Its quietest frames, which hold only the background, are within 25 dB of its loud ones."""
    levels = [decibels(utterance[start : start + FRAME]) for start in range(0, len(utterance), FRAME)]
    return bool(np.ptp(np.percentile(levels, [5, 90])) < 25)
