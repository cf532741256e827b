"""Invented speakers: blends of Kokoro's voices, and HTS voices with other vocal tracts."""

from pathlib import Path

import numpy as np
import soxr

from training.speech.acoustics import Random
from training.speech.kokoro import Kokoro
from voice_agent.audio import RATE, Samples
from voice_agent.speech.synthesizer import OpenJTalk

TEST_VOICES = ("jm_kumo", "jf_gongitsune", "jf_tebukuro", "nitech_jp_atr503_m001")
_NATIVE = ("jf_alpha", "jf_nezumi")
_HELD_OUT_EVERY = 5


def _share_of[T](voices: list[T], *, held_out: bool) -> list[T]:
    """The weighing of transcripts must learn from voices that the adapter has not heard."""
    chosen = [voice for place, voice in enumerate(voices, 1) if (place % _HELD_OUT_EVERY == 0) == held_out]
    return chosen or voices


class KokoroSpeakers:
    def __init__(self, kokoro: Kokoro, *, held_out: bool) -> None:
        self._kokoro = kokoro
        self._foreign = _share_of([v for v in kokoro.voices if v not in TEST_VOICES + _NATIVE], held_out=held_out)
        self._men = [voice for voice in self._foreign if voice[1] == "m"]

    def __call__(self, text: str, rng: Random) -> Samples:
        """A share of a Japanese voice softens another's accent. Both of those are women's, so men are drawn more."""
        other = str(rng.choice(self._men if rng.random() < 0.3 else self._foreign))
        native = rng.uniform(0.6, 1) if rng.random() < 0.2 else rng.uniform(0.1, 0.55)
        blend = {str(rng.choice(_NATIVE)): native, other: 1 - native}
        return audible(self._kokoro.render(text, blend, rng.uniform(0.92, 1.25)))


class HtsSpeakers:
    def __init__(self, voices: list[Path], *, held_out: bool) -> None:
        self._voices = _share_of(sorted(str(v) for v in voices if v.stem not in TEST_VOICES), held_out=held_out)

    def __call__(self, text: str, rng: Random) -> Samples:
        """Resampling moves the formants, so one voice gives vocal tracts from a man's to a girl's."""
        warp = rng.uniform(0.74, 1.06)
        pitch = rng.normal(-3 + 42 * (warp - 1), 2.5) - 12 * np.log2(warp)
        wave = OpenJTalk(str(rng.choice(self._voices)), rng.uniform(0.95, 1.45) / warp, pitch).render(text)
        return audible(soxr.resample(wave, RATE * warp, RATE))


def audible(wave: Samples) -> Samples:
    loud = np.flatnonzero(np.abs(wave) > 0.01 * np.abs(wave).max(initial=0))
    return np.asarray(wave[loud[0] : loud[-1]] if len(loud) else wave, np.float32)
