"""Synthetic speech for tests."""

from functools import cache

import numpy as np
import soundfile
import soxr

from voice_agent.audio import RATE, silence
from voice_agent.speech.synthesizer import OpenJTalk

_voice = cache(OpenJTalk)


def speech(*parts):
    """Text is spoken, with no silence around it; a number is that many seconds of silence."""
    return np.concatenate([_spoken(part) if isinstance(part, str) else silence(part) for part in parts])


def _spoken(text):
    samples = 0.7 * _voice().render(text)
    audible = np.flatnonzero(np.abs(samples) > 0.005)
    return samples[audible[0] : audible[-1]]


def save(path, samples, rate=RATE):
    soundfile.write(path, soxr.resample(samples, RATE, rate), rate)
    return path
