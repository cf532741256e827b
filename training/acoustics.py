"""Invented speakers, rooms and noises. No measured room or recorded noise is used, so those stay fair tests."""

import numpy as np
import soxr
from scipy.signal import fftconvolve

from voice_agent.audio import RATE, Samples
from voice_agent.speech.synthesizer import OpenJTalk

Random = np.random.Generator


def speak(text: str, voice: str, rng: Random) -> Samples:
    """Resampling moves the formants, so one voice gives vocal tracts from a man's to a girl's."""
    warp = rng.uniform(0.76, 1.08)
    pitch = rng.normal(-3 + 42 * (warp - 1), 2.5) - 12 * np.log2(warp)
    wave = OpenJTalk(voice, rng.uniform(0.9, 1.35) / warp, pitch).render(text)
    wave = soxr.resample(wave, RATE * warp, RATE)
    audible = np.flatnonzero(np.abs(wave) > 0.02 * np.abs(wave).max(initial=0))
    return np.asarray(wave[audible[0] : audible[-1]] if len(audible) else wave, np.float32)


def _coloured(signal: Samples, rng: Random, spread: float, tilt: float = 0.0) -> Samples:
    """Through a random smooth filter, `spread` dB rough, with `tilt` dB from the lowest band to the highest."""
    spectrum = np.fft.rfft(signal)
    bands = np.log1p(np.linspace(0, 60, len(spectrum)))
    gains = np.interp(bands, np.linspace(0, bands[-1], 10), rng.normal(0, spread, 10) + np.linspace(0, tilt, 10))
    return np.fft.irfft(spectrum * 10 ** (gains / 20), len(signal)).astype(np.float32)


def _white(length: int, rng: Random) -> Samples:
    return rng.standard_normal(length, np.float32)


def _room(rng: Random) -> Samples:
    reverberation = rng.uniform(0.15, 1.1)
    seconds = np.arange(int(reverberation * RATE)) / RATE
    tail = _coloured(_white(len(seconds), rng), rng, 3, rng.uniform(-14, 4)) * 10 ** (-3 * seconds / reverberation)
    tail[: rng.integers(20, 120)] = 0
    tail *= 10 ** (rng.uniform(-7, 11) / 20) / np.linalg.norm(tail)
    tail[0] = 1
    return np.asarray(tail, np.float32)


def noise(length: int, rng: Random, voices: list[Samples]) -> Samples:
    if voices and rng.random() < 0.15:  # babble; reversed, so that it holds no words to learn
        return np.sum([np.roll(np.resize(v[::-1], length), rng.integers(length)) / v.std() for v in voices], axis=0)
    flutter = np.interp(np.arange(length), np.linspace(0, length, 40), rng.normal(0, rng.uniform(0, 0.3), 40))
    return np.asarray(_coloured(_white(length, rng), rng, 4, rng.uniform(-28, 14)) * np.exp(flutter), np.float32)


def as_a_clip(speech: Samples, rng: Random) -> Samples:
    """Through some microphone in a quiet room, with the margins that the endpointer leaves."""
    clip = np.pad(_coloured(speech, rng, 3), (int(rng.uniform(0.1, 0.42) * RATE), int(rng.uniform(0.1, 0.35) * RATE)))
    return _mixed(clip, noise(len(clip), rng, []), rng.uniform(35, 80))


def in_some_place(clip: Samples, rng: Random, voices: list[Samples]) -> Samples:
    if rng.random() < 0.2:
        return clip
    if rng.random() < 0.8:
        clip = fftconvolve(clip, _room(rng))[: len(clip)]
    return _mixed(clip, noise(len(clip), rng, voices), rng.uniform(6, 26))


def _mixed(speech: Samples, background: Samples, snr: float) -> Samples:
    return np.asarray(speech + background * speech.std() / background.std() * 10 ** (-snr / 20), np.float32)
