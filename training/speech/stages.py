"""Makes the speech adapter, with its phoneme head, and then the weighing of what it hears.

Each stage keeps its work in --work, so the same command goes on from where it was stopped.
"""

import argparse
import os
import warnings
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import partial
from pathlib import Path

from training import corpus
from training.oracle import Lesson
from training.speech import clips
from training.speech.calibrating import Calibration
from training.speech.kokoro import Kokoro
from training.speech.speakers import HtsSpeakers, KokoroSpeakers
from voice_agent.runtime import Runtime
from voice_agent.settings import Settings

_SHARES = {"kokoro": 0.46, "hts": 0.36, "recorded": 0.18}  # of the clips drawn
_CLIPS, _HELD_OUT_CLIPS = {"kokoro": 1700, "hts": 3000}, {"kokoro": 500, "hts": 200}
_STEPS = 1500
_PLACES = 1  # in which each held-out clip is heard


def make_clips(options: argparse.Namespace, cores: int, core: int) -> None:
    work, kokoro = options.work, Kokoro(options.kokoro_voices, options.work / "kokoro.onnx")
    for held_out, counts in ((False, _CLIPS), (True, _HELD_OUT_CLIPS)):
        speakers = {"kokoro": KokoroSpeakers(kokoro, held_out=held_out)}
        speakers |= {"hts": HtsSpeakers(options.hts_voices, held_out=held_out)}
        for name, speak in speakers.items():
            folder, numbers = (
                work / f"{name}{'-held-out' * held_out}",
                range(core, _scaled(counts[name], options), cores),
            )
            clips.synthesize(folder, speak, numbers, options.pack, imitated=name == "kokoro" and not held_out)
    for listing in options.recordings:
        clips.add_recordings(work / "recorded", work / "recorded-held-out", listing, slice(core, None, cores))


def fit_adapter(options: argparse.Namespace) -> None:
    from training.speech.fitting import Fitting

    warnings.filterwarnings("ignore", "torch.quantize_per")
    fitting = Fitting({folder: share for name, share in _SHARES.items() if (folder := options.work / name).is_dir()})
    fitting.run(_scaled(_STEPS, options), options.work / "checkpoint.pt")
    fitting.whisper.save(options.adapter)


def gather_lessons(options: argparse.Namespace, cores: int, core: int) -> list[Lesson]:
    packs = [replace(corpus.toolbox_of(name).packs[name], speech_adapter=options.adapter) for name in corpus.PACKS]
    files = sorted(options.work.glob("*-held-out/*.npz"))
    calibration = Calibration(Runtime(Settings(router="local", threads=1, data=options.work), packs), files)
    return [
        lesson for file in files[core::cores] for place in range(_PLACES) for lesson in calibration.lessons(file, place)
    ]


def _scaled(count: int, options: argparse.Namespace) -> int:
    return max(1, round(count * options.scale))


def main() -> None:
    parser = argparse.ArgumentParser("python -m training.speech", description=__doc__)
    parser.add_argument("adapter", type=Path, help="the .npz file to write")
    parser.add_argument("--hearing", type=Path, help="also write the weighing's weights there")
    parser.add_argument("--work", type=Path, required=True, help="a folder with 3 GB free")
    parser.add_argument("--kokoro-voices", type=Path, required=True, help="the folder of kokoro-js's NAME.bin files")
    parser.add_argument("--hts-voices", type=Path, nargs="+", required=True, help=".htsvoice files")
    parser.add_argument("--recordings", type=Path, nargs="+", default=[], help="lists of clips, as `record` writes")
    parser.add_argument("--pack", help="an installed pack of one's own, whose examples are also said")
    parser.add_argument("--scale", type=float, default=1.0, help="of the numbers of clips and steps")
    options, cores = parser.parse_args(), os.process_cpu_count() or 1
    options.work.mkdir(parents=True, exist_ok=True)
    if not (options.work / "kokoro.onnx").exists():
        Kokoro(options.kokoro_voices).quantize(options.work / "kokoro.onnx")
    os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"
    with ProcessPoolExecutor(cores, max_tasks_per_child=1) as workers:
        list(workers.map(partial(make_clips, options, cores), range(cores)))
        workers.submit(fit_adapter, options).result()
        if options.hearing:
            from training import ranking

            shares = workers.map(partial(gather_lessons, options, cores), range(cores))
            lessons = [lesson for share in shares for lesson in share]
            ranking.fit(lessons, options.hearing, hidden=16, members=4, epochs=20)
            print(ranking.calibration(lessons, options.hearing))
