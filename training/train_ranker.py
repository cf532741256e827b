"""Trains the ranker on what the router makes of held-out examples. Needs PyTorch; about 40 minutes on two cores.

python -m training.train_ranker OUT.npz READER_WITHOUT_FOLD_0.npz READER_WITHOUT_FOLD_1.npz
"""

import argparse
import math
import pickle
import random
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from zlib import crc32

from training import ranking, trades
from training.lessons import World
from training.oracle import Lesson

# A pack; whether it has only a few examples; and the share of its held-out scenes that is played.
_WORLDS = (
    ("survey", False, 1.2), ("showroom", False, 1.0), ("calendar", False, 1.0), ("forms", False, 0.5),
    ("files", False, 0.5), ("showroom", True, 0.25), ("calendar", True, 0.25),
)  # fmt: skip
_ROUNDS_OF_A_TRADE = 3


def play(pack: str, few: bool, share: float, fold: int, reader: Path, keep: Path | None) -> list[Lesson]:
    """A scene that is played twice is worded and led up to anew."""
    kept = keep and keep / f"{pack}-{few}-{fold}.pickle"
    if kept and kept.exists():
        return pickle.loads(kept.read_bytes())
    rng, world = random.Random(fold), World(pack, reader, fold, few=few)
    scenes = rng.sample(world.scenes, len(world.scenes)) * math.ceil(share)
    lessons = world.lessons(scenes[: round(share * len(world.scenes))], rng)
    kept and kept.write_bytes(pickle.dumps(lessons))
    return lessons


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    parser.add_argument("readers", type=Path, nargs="+", help="from train_reader --hold-out 0, then 1, and so on")
    parser.add_argument(
        "--keep", type=Path, metavar="DIR", help="keep the lessons here, and reuse those that are there"
    )
    parser.add_argument("--only-trades", action="store_true", help="a quick trial of the features for small packs")
    options = parser.parse_args()
    folds = list(enumerate(options.readers))
    jobs = [(*world, *fold) for world in _WORLDS * (not options.only_trades) for fold in folds]
    jobs += [(name, True, _ROUNDS_OF_A_TRADE, *folds[at % 2]) for at, name in enumerate(trades.NAMES)]
    with ProcessPoolExecutor(2) as pool:
        played = list(pool.map(partial(play, keep=options.keep), *zip(*jobs, strict=True)))
    checked: dict[str, list[Lesson]] = {}
    learnt = []
    for (pack, few, *_), lessons in zip(jobs, played, strict=True):
        name = "trades" if pack in trades.NAMES else pack + " (few examples)" * few
        for lesson in lessons:
            # A trade is checked whole, since a new pack is all unseen.
            is_checked = pack in trades.NAMES[::7] if name == "trades" else crc32(lesson.text.encode()) % 8 == 0
            (checked.setdefault(name, []) if is_checked else learnt).append(lesson)
    ranking.fit(learnt, options.out, hidden=80, members=4, epochs=20)
    for name, lessons in checked.items():
        print(name, len(lessons), ranking.calibration(lessons, options.out))


if __name__ == "__main__":
    main()
