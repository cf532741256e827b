"""The bundled packs' examples, parted into those that the models learn from and those that the ranker learns from."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from zlib import crc32

from voice_agent.agent.examples import CONVERSATION, Example, read_blocks
from voice_agent.agent.pack import Toolbox
from voice_agent.routing.fitted import GENERAL_EXAMPLES

PACKS = ("survey", "showroom", "calendar", "forms", "files")
Scene = list[Example]  # consecutive turns
_FOLDS = 4


def toolbox_of(pack: str) -> Toolbox:
    return Toolbox.load(pack, Path(__file__).parent)  # a folder with no office's sheet or form in it


def scenes(toolbox: Toolbox) -> Iterator[Scene]:
    """A conversation stays whole; any other example is a scene of one turn."""
    files = [file for pack in toolbox.packs.values() for file in pack.example_files()]
    yield from ([example] for pack in toolbox.packs.values() for example in pack.declared_examples)
    for file in (*GENERAL_EXAMPLES, *files):
        for block in filter(None, read_blocks(file)):
            examples = [replace(example, general=file in GENERAL_EXAMPLES) for example in block]
            yield from [examples] if block[0].label == CONVERSATION else ([example] for example in examples)


def is_held_out(scene: Scene, fold: int | None) -> bool:
    """The ranker must see the other models' mistakes, so it learns from what they have not."""
    return crc32("".join(example.plain for example in scene).encode()) % _FOLDS == fold
