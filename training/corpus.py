"""The bundled packs' examples, parted into those that the models learn from and those that the ranker learns from."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path
from zlib import crc32

from training import trades
from voice_agent.agent.examples import Example, read_blocks
from voice_agent.agent.labels import CONVERSATION
from voice_agent.agent.pack import Toolbox
from voice_agent.routing.fitted import GENERAL_EXAMPLES

PACKS = ("survey", "showroom", "calendar", "forms", "files")
Scene = list[Example]  # consecutive turns
_FOLDS = 4


@cache
def toolbox_of(pack: str) -> Toolbox:
    if pack in trades.NAMES:
        return Toolbox([trades.pack_of(pack)])
    return Toolbox.load(pack, Path(__file__).parent)  # a folder with no office's sheet or form in it


def scenes(pack: str) -> Iterator[Scene]:
    """A conversation stays whole; any other example is a scene of one turn."""
    packs = toolbox_of(pack).packs.values()
    yield from ([example] for each in packs for example in each.declared_examples)
    for file in (*GENERAL_EXAMPLES, *(file for each in packs for file in each.example_files())):
        yield from scenes_in(file)
    yield from scenes_in(trades.speech_of(pack)) if pack in trades.NAMES else ()


def scenes_in(file: Path) -> Iterator[Scene]:
    for block in filter(None, read_blocks(file)):
        examples = [replace(example, general=file in GENERAL_EXAMPLES) for example in block]
        yield from [examples] if block[0].label == CONVERSATION else ([example] for example in examples)


def is_held_out(pack: str, scene: Scene, fold: int | None) -> bool:
    """The ranker must see the other models' mistakes, so it learns from what they have not: of a trade, all of it."""
    if pack in trades.NAMES:
        return trades.NAMES.index(pack) % 2 == fold
    return crc32("".join(example.plain for example in scene).encode()) % _FOLDS == fold


def is_general_held_out(example: Example, fold: int) -> bool:
    return example.general and is_held_out(PACKS[0], [example], fold)
