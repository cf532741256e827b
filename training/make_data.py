"""Synthesizes clean training speech, and stores it with the plain encoder's states for it.

python -m training.make_data OUT VOICE.htsvoice... [--seed N]; run one for each core, with different seeds.
"""

import argparse
import random
from itertools import islice
from pathlib import Path

import numpy as np

from training import acoustics
from training.scripts import lines
from voice_agent.agent.pack import Toolbox
from voice_agent.audio import RATE
from voice_agent.settings import Settings
from voice_agent.speech.recognizer import WhisperRecognizer, tight_window


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    parser.add_argument("voices", nargs="+")
    parser.add_argument("--pack", default="survey")
    parser.add_argument("--count", type=int, default=3000)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    options.out.mkdir(parents=True, exist_ok=True)
    whisper = WhisperRecognizer("small", Settings().cache, threads=1)
    rng = np.random.default_rng(options.seed)
    script = lines(Toolbox.load(options.pack, Settings().data), random.Random(options.seed))
    for index, line in enumerate(islice(script, options.count)):
        if rng.random() < 0.025:  # noise alone has an empty transcript
            clip, text = acoustics.noise(int(rng.uniform(0.6, 2.5) * RATE), rng, []), ""
        else:
            speech = acoustics.speak(line.spoken, str(rng.choice(options.voices)), rng)
            clip, text = acoustics.as_a_clip(speech, rng), line.written
        states = np.array(whisper.encode(clip, tight_window(clip)))[0].astype(np.float16)
        np.savez(options.out / f"{options.seed}-{index}.npz", samples=clip, states=states, text=text)


if __name__ == "__main__":
    main()
