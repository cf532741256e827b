"""Says cases in synthetic voices, and writes the clips with a case file for them.

python audio_samples/render.py OUT CASES... --voices VOICE.htsvoice... [--count N]
"""

import argparse
import itertools
import json
import random
from pathlib import Path

import numpy as np

from voice_agent.audio import silence
from voice_agent.audio.files import encode
from voice_agent.japanese.speakable import speakable
from voice_agent.speech.synthesizer import OpenJTalk

SPEEDS = (0.9, 1.0, 1.15, 1.3)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    parser.add_argument("cases", nargs="+", type=Path)
    parser.add_argument("--voices", nargs="+", type=Path, required=True)
    parser.add_argument("--count", type=int, help="a seeded sample of this many (default: all)")
    options = parser.parse_args()
    cases = [json.loads(line) for file in options.cases for line in file.read_text(encoding="utf-8").splitlines()]
    rng = random.Random(0)
    cases = sorted(rng.sample(cases, options.count or len(cases)), key=lambda case: case["id"])
    engines = {voice.stem: OpenJTalk(str(voice)) for voice in options.voices}
    (options.out / "clips").mkdir(parents=True, exist_ok=True)
    with (options.out / "cases.jsonl").open("w", encoding="utf-8") as listing:
        for case, speaker in zip(cases, itertools.cycle(voice.stem for voice in options.voices)):
            speed, audio = rng.choice(SPEEDS), f"clips/{case['id']}.flac"
            samples = 0.7 * engines[speaker].render(speakable(case["text"]), speed)
            audible = np.flatnonzero(np.abs(samples) > 0.002)
            clip = np.concatenate([silence(0.2), samples[audible[0] : audible[-1]], silence(0.2)])
            (options.out / audio).write_bytes(encode(clip))
            said = {"id": f"{case['id']}-spoken", "audio": audio, "speaker": speaker, "speed": speed}
            print(json.dumps(case | said | {"origin": "synthetic"}, ensure_ascii=False), file=listing)


if __name__ == "__main__":
    main()
