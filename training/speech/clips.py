"""Clean training clips on disk, one file each, so that an interrupted run goes on where it was."""

import json
import random
from collections.abc import Callable
from functools import cache
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
from faster_whisper.vad import VadOptions, get_speech_timestamps

from training.speech.acoustics import Random, as_a_clip
from training.speech.scripts import as_written, lines
from voice_agent.audio import RATE, Samples
from voice_agent.audio.files import read_audio
from voice_agent.japanese.speakable import speakable
from voice_agent.settings import Settings
from voice_agent.speech.phoneme_head import STATE_SAMPLES
from voice_agent.speech.phonemes import pronounced
from voice_agent.speech.recognizer import WhisperRecognizer

_HELD_OUT_EVERY = 12
_LONGEST_RECORDING = 12 * RATE
_SHORTEST_PAUSE = 4  # states


class Clip(NamedTuple):
    samples: Samples
    text: str
    kana: str
    pack: str
    states: np.ndarray  # what the plain encoder makes of it; empty if it is not to be imitated

    @classmethod
    def load(cls, path: Path) -> Clip:
        with np.load(path) as file:
            return cls(np.float32(file["samples"]), *(str(file[name]) for name in cls._fields[1:4]), file["states"])

    def save(self, path: Path) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.with_suffix(".partial").open("wb") as file:
            np.savez(file, **self._replace(samples=np.float16(self.samples))._asdict())
        path.with_suffix(".partial").rename(path)

    def beginnings(self) -> list[Clip]:
        """The clip up to each pause, if its longest silences are clearly those of its commas."""
        frames = self.samples[: len(self.samples) // STATE_SAMPLES * STATE_SAMPLES].reshape(-1, STATE_SAMPLES).std(1)
        loud = np.flatnonzero(frames > 0.03 * frames.max())
        texts, sounds = self.text.split("、"), self.kana.strip("、").split("、")
        gaps = np.diff(loud)
        longest, commas = np.argsort(-gaps), len(texts) - 1
        pauses = loud[np.sort(longest[:commas])] + _SHORTEST_PAUSE + 1
        if not commas or len(sounds) != len(texts):
            return []
        if gaps[longest[commas - 1]] < max(_SHORTEST_PAUSE + 1, 1.3 * gaps[longest[commas]]):
            return []
        return [
            Clip(
                self.samples[: end * STATE_SAMPLES],
                "、".join(texts[:n]),
                "".join(sounds[:n]),
                self.pack,
                self.states[:end],
            )
            for n, end in enumerate(pauses, 1)
        ]


def synthesize(
    folder: Path, speak: Callable[[str, Random], Samples], numbers: range, pack: str | None, *, imitated: bool
) -> None:
    script = islice(lines(random.Random(folder.name), pack), numbers.start, numbers.stop, numbers.step)
    for number, line in zip(numbers, script, strict=True):
        if not (path := folder / f"{number}.npz").exists():
            rng = np.random.default_rng([number, *folder.name.encode()])
            samples = as_a_clip(speak(line.spoken, rng), rng)
            states = _plain_states(samples) if imitated else np.zeros((0, 0), np.float16)
            Clip(samples, line.written, pronounced(line.spoken), line.pack, states).save(path)


def add_recordings(folder: Path, held_out: Path, listing: Path, share: slice) -> None:
    """`listing` has a line of JSON for each clip, with its "audio" and "text", as `record` writes."""
    rows = [row for line in listing.read_text(encoding="utf-8").splitlines() if "audio" in (row := json.loads(line))]
    for number, row in list(enumerate(rows, 1))[share]:
        path = (folder if number % _HELD_OUT_EVERY else held_out) / f"{Path(row['audio']).stem}.npz"
        if not path.exists():
            samples = read_audio(listing.parent / row["audio"])
            spans = get_speech_timestamps(samples, VadOptions(speech_pad_ms=150))
            if spans and spans[-1]["end"] - spans[0]["start"] < _LONGEST_RECORDING:
                samples = samples[spans[0]["start"] : spans[-1]["end"]]
                kana = pronounced(speakable(row["text"]))
                Clip(samples, as_written(row["text"]), kana, row.get("pack", "survey"), _plain_states(samples)).save(
                    path
                )


@cache
def _plain_whisper() -> WhisperRecognizer:
    return WhisperRecognizer("small", Settings().cache, threads=1)


def _plain_states(samples: Samples) -> np.ndarray:
    states = _plain_whisper().encode(samples, max(3.5, len(samples) / RATE + 1.2))
    return np.float16(np.array(states)[0, : len(samples) // STATE_SAMPLES])
