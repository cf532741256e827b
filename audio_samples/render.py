"""Says cases, or whole visits, in synthetic voices, and writes the clips with files that `eval` takes.

python -m audio_samples.render OUT FILE... --voices VOICE.htsvoice... VOICE.bin... [--count N]

A .bin file is one of Kokoro's voices. The voices take turns: by the case, or by the visit.
"""

import argparse
import itertools
import json
import random
from collections.abc import Callable
from functools import cache
from pathlib import Path

import numpy as np

from training.speech.kokoro import Kokoro
from voice_agent.audio import Samples, silence
from voice_agent.audio.files import encode
from voice_agent.evaluation.visits import is_visit
from voice_agent.japanese.speakable import speakable
from voice_agent.speech.synthesizer import OpenJTalk

SPEEDS = (0.9, 1.0, 1.15, 1.3)


@cache
def speaker(voice: Path) -> Callable[[str, float], Samples]:
    if voice.suffix == ".htsvoice":
        return OpenJTalk(str(voice)).render
    kokoro = Kokoro(voice.parent)
    return lambda text, speed: kokoro.render(text, {voice.stem: 1}, speed)


def write_clip(file: Path, text: str, voice: Path, speed: float) -> None:
    """A clip that is there already is kept, so a stopped run goes on."""
    if not file.exists():
        samples = speaker(voice)(speakable(text), speed)
        samples *= 0.7 / max(1.0, np.abs(samples).max())
        audible = np.flatnonzero(np.abs(samples) > 0.002)
        file.write_bytes(encode(np.concatenate([silence(0.2), samples[audible[0] : audible[-1]], silence(0.2)])))


def rows_of(file: Path) -> list[dict]:
    return [json.loads(line) for line in file.read_text(encoding="utf-8").splitlines() if line.strip()]


def write_rows(file: Path, rows: list[dict]) -> None:
    file.write_text("".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows), encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("out", type=Path)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--voices", nargs="+", type=Path, required=True)
    parser.add_argument("--count", type=int, help="a seeded sample of this many cases (default: all)")
    options, rng = parser.parse_args(), random.Random(0)
    voices, visits = itertools.cycle(options.voices), list(filter(is_visit, options.files))
    (options.out / "clips").mkdir(parents=True, exist_ok=True)
    for file, voice in zip(visits, voices, strict=False):
        lines = [row | {"audio": f"clips/{file.stem}-{number}.flac"} for number, row in enumerate(rows_of(file), 1)]
        for line in lines:
            write_clip(options.out / line["audio"], line["say"], voice, rng.choice(SPEEDS))
        write_rows(options.out / file.name, lines)
    cases, spoken = [case for file in options.files if file not in visits for case in rows_of(file)], []
    cases = sorted(rng.sample(cases, options.count or len(cases)), key=lambda case: case["id"])
    for case, voice in zip(cases, voices, strict=False):
        speed, audio = rng.choice(SPEEDS), f"clips/{case['id']}.flac"
        write_clip(options.out / audio, case["text"], voice, speed)
        said = {"id": f"{case['id']}-spoken", "audio": audio, "speaker": voice.stem, "speed": speed}
        spoken.append(case | said | {"origin": "synthetic"})
    if spoken:
        write_rows(options.out / "cases.jsonl", spoken)


if __name__ == "__main__":
    main()
