"""Trains the ranker on what the router makes of held-out examples. Needs PyTorch; about ten minutes on two cores.

python -m training.train_ranker OUT.npz READER_WITHOUT_FOLD_0.npz READER_WITHOUT_FOLD_1.npz
"""

import argparse
import pickle
import random
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from zlib import crc32

from training import ranking
from training.lessons import World
from training.oracle import Lesson

# A pack; whether it has only a few examples; and the share of its held-out scenes that is played.
_WORLDS = (
    ("survey", False, 1.2), ("showroom", False, 1.0), ("calendar", False, 1.0), ("forms", False, 0.5),
    ("files", False, 0.5), ("showroom", True, 0.25), ("calendar", True, 0.25),
)  # fmt: skip


def play(fold: int, reader: Path) -> list[list[Lesson]]:
    """A scene that is played twice is worded and led up to anew."""
    rng, played = random.Random(fold), []
    for pack, few, share in _WORLDS:
        world = World(pack, reader, fold, few=few)
        scenes = rng.sample(world.scenes, len(world.scenes)) * 2
        played.append(world.lessons(scenes[: round(share * len(world.scenes))], rng))
    return played


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    parser.add_argument("readers", type=Path, nargs="+", help="from train_reader --hold-out 0, then 1, and so on")
    parser.add_argument("--keep", type=Path, metavar="FILE", help="keep the lessons here, and reuse them if it exists")
    options = parser.parse_args()
    if options.keep and options.keep.exists():
        rounds = pickle.loads(options.keep.read_bytes())
    else:
        with ProcessPoolExecutor(2) as pool:
            folds = pool.map(play, range(len(options.readers)), options.readers)
            rounds = [[lesson for lessons in world for lesson in lessons] for world in zip(*folds, strict=True)]
        options.keep and options.keep.write_bytes(pickle.dumps(rounds))

    def is_checked(lesson: Lesson) -> bool:
        return crc32(lesson.text.encode()) % 8 == 0

    learnt = [lesson for lessons in rounds for lesson in lessons if not is_checked(lesson)]
    ranking.fit(learnt, options.out, hidden=64, members=4, epochs=30)
    for (pack, few, _), lessons in zip(_WORLDS, rounds, strict=True):
        print(
            pack,
            "(few examples)" * few,
            len(lessons),
            ranking.calibration(list(filter(is_checked, lessons)), options.out),
        )


if __name__ == "__main__":
    main()
