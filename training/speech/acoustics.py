"""Invented microphones, rooms and noises. No measured room or recorded noise is used, so those stay fair tests."""

import numpy as np
from scipy.signal import fftconvolve

from voice_agent.audio import RATE, Samples

Random = np.random.Generator


def _coloured(signal: Samples, rng: Random, spread: float, tilt: float = 0.0) -> Samples:
    """Through a random smooth filter, `spread` dB rough, with `tilt` dB from the lowest band to the highest."""
    spectrum = np.fft.rfft(signal)
    bands = np.log1p(np.linspace(0, 60, len(spectrum)))
    gains = np.interp(bands, np.linspace(0, bands[-1], 10), rng.normal(0, spread, 10) + np.linspace(0, tilt, 10))
    return np.fft.irfft(spectrum * 10 ** (gains / 20), len(signal)).astype(np.float32)


def _white(length: int, rng: Random) -> Samples:
    return rng.standard_normal(length, np.float32)


def _room(rng: Random, reverberation: float) -> Samples:
    seconds = np.arange(int(reverberation * RATE)) / RATE
    tail = _coloured(_white(len(seconds), rng), rng, 3, rng.uniform(-14, 4)) * 10 ** (-3 * seconds / reverberation)
    tail[: rng.integers(20, 120)] = 0
    tail *= 10 ** (rng.uniform(-7, 11) / 20) / np.linalg.norm(tail)
    tail[0] = 1
    return np.asarray(tail, np.float32)


def noise(length: int, rng: Random, voices: list[Samples]) -> Samples:
    if voices and rng.random() < 0.15:  # babble; reversed, so that it holds no words to learn
        return np.sum([np.roll(np.resize(v[::-1], length), rng.integers(length)) / v.std() for v in voices], axis=0)
    return _fluttering(length, rng, rng.uniform(-28, 14))


def _fluttering(length: int, rng: Random, tilt: float) -> Samples:
    flutter = np.interp(np.arange(length), np.linspace(0, length, 40), rng.normal(0, rng.uniform(0, 0.3), 40))
    return np.asarray(_coloured(_white(length, rng), rng, 4, tilt) * np.exp(flutter), np.float32)


def as_a_clip(speech: Samples, rng: Random) -> Samples:
    """Through some microphone in a quiet room, with the margins that the endpointer leaves."""
    clip = np.pad(_coloured(speech, rng, 3), (int(rng.uniform(0.06, 0.36) * RATE), int(rng.uniform(0.08, 0.22) * RATE)))
    return _mixed(clip, noise(len(clip), rng, []), rng.uniform(35, 80))


def in_some_place(clip: Samples, rng: Random, voices: list[Samples]) -> Samples:
    kind = rng.random()
    if kind < 0.18:
        return clip
    if kind < 0.68:  # beside running water, whose hiss hides the consonants of a dull voice
        clip = _reverberant(_coloured(clip, rng, 1, rng.uniform(-14, 2)), rng, rng.uniform(0.2, 0.8))
        return _mixed(clip, _fluttering(len(clip), rng, rng.uniform(-8, 12)), rng.uniform(10, 23))
    if rng.random() < 0.7:
        clip = _reverberant(clip, rng, rng.uniform(0.15, 1.1))
    return _mixed(clip, noise(len(clip), rng, voices), rng.uniform(8, 28))


def _reverberant(clip: Samples, rng: Random, reverberation: float) -> Samples:
    """The VAD hears a little of the reverberation out."""
    return fftconvolve(clip, _room(rng, reverberation))[: len(clip) + rng.integers(RATE // 6)]


def _mixed(speech: Samples, background: Samples, snr: float) -> Samples:
    return np.asarray(speech + background * speech.std() / background.std() * 10 ** (-snr / 20), np.float32)
