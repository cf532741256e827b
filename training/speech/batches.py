"""Endless batches of training clips, each clip with another vocal tract, room and noise every time."""

import random
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np
import soxr

from training.speech.acoustics import Random, in_some_place, noise
from training.speech.clips import Clip
from training.speech.scripts import in_turn
from voice_agent.audio import RATE, Samples
from voice_agent.speech.phoneme_head import STATE_SAMPLES
from voice_agent.speech.phonemes import ENDS, GOES_ON, PHONEMES, phonemes

_BATCH_SAMPLES = 11 * RATE
_SORTED_TOGETHER = 300


class Lesson(NamedTuple):
    samples: Samples
    text: str
    phonemes: list[int]
    states: np.ndarray


def batches(shares: Mapping[Path, float], seed: int) -> Iterator[list[Lesson]]:
    """`shares` is how often each folder's clips are drawn. Clips of like length go together, so little is padding."""
    order, rng = random.Random(seed), np.random.default_rng(seed)
    files = {folder: in_turn(sorted(folder.glob("*.npz")), order) for folder in shares}
    while True:
        folders = order.choices(list(shares), list(shares.values()), k=_SORTED_TOGETHER)
        clips = [Clip.load(next(files[folder])) for folder in folders]
        lessons = [_lesson(clip, [other.samples for other in order.sample(clips, 5)], rng) for clip in clips]
        made: list[list[Lesson]] = [[]]
        for lesson in sorted(lessons, key=lambda lesson: len(lesson.samples)):
            if len(made[-1]) * len(lesson.samples) > _BATCH_SAMPLES - len(lesson.samples) / 2:
                made.append([])
            made[-1].append(lesson)
        yield from order.sample(made, len(made))


def _lesson(clip: Clip, babblers: list[Samples], rng: Random) -> Lesson:
    if rng.random() < 0.015:  # noise alone has an empty transcript
        return Lesson(noise(int(rng.uniform(0.6, 2.5) * RATE), rng, babblers), "", [], clip.states[:0])
    beginnings, mark = clip.beginnings(), ENDS
    if beginnings and rng.random() < 0.4:
        clip, mark = beginnings[rng.integers(len(beginnings))], GOES_ON
    samples, states = clip.samples, clip.states
    if len(states) and rng.random() < 0.6:
        warp = rng.uniform(0.88, 1.14)
        samples = soxr.resample(samples, RATE * warp, RATE)
        states = states[np.minimum(np.arange(len(samples) // STATE_SAMPLES) * warp + 0.5, len(states) - 1).astype(int)]
    return Lesson(
        in_some_place(samples, rng, babblers), clip.text, [*phonemes(clip.kana), PHONEMES.index(mark)], states
    )
