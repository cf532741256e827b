"""The router for a toolbox: fitted at first use, and cached by the hash of all that it was fitted from."""

import hashlib
import sys
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path

import numpy as np

from voice_agent.agent.examples import Example, read_examples
from voice_agent.agent.pack import Toolbox
from voice_agent.japanese.phrase import sound_of
from voice_agent.models.cache import building, drop_old_builds, loading, newest_builds
from voice_agent.routing.encoder import SentenceEncoder
from voice_agent.routing.linear import Floats
from voice_agent.routing.local import LocalRouter
from voice_agent.routing.model import RouterModel
from voice_agent.routing.ranker import Ranker
from voice_agent.routing.reader import Reader

_HERE = Path(__file__).parent
GENERAL_EXAMPLES = sorted((_HERE / "examples").glob("*.txt"))
_FITTING = (
    "analysis",
    "augment",
    "binding",
    "encoder",
    "features",
    "habits",
    "likeness",
    "linear",
    "model",
    "training",
)  # the code that a fit runs
_ROUTERS_REUSED, _MEANINGS = 3, "meanings.npz"
_QUICK_TO_FIT = 1000  # examples


def training_examples(toolbox: Toolbox) -> list[Example]:
    """The general examples, and the packs' own with their tools' descriptions."""
    general = [replace(example, general=True) for file in GENERAL_EXAMPLES for example in read_examples(file)]
    own = [Example(tool.description, tool.name) for tool in toolbox.spoken_tools.values()]
    own += [example for pack in toolbox.packs.values() for example in pack.examples()]
    for example in own:
        toolbox.check_example(example)
    return [*general, *own]


class Fitter:
    """Lessons overrule the packs' examples. A small pack is fitted anew with them, and a large one is nudged."""

    def __init__(self, toolbox: Toolbox, encoder: SentenceEncoder, cache: Path) -> None:
        self._toolbox, self._encoder, self._cache = toolbox, encoder, cache
        self.examples = training_examples(toolbox)

    @cached_property
    def _untaught(self) -> RouterModel:
        return fitted_model(self._toolbox, self.examples, self._encoder, self._cache)

    def router(self, lessons: Sequence[Example] = ()) -> LocalRouter:
        toolbox, embed = self._toolbox, self._encoder.embed
        for lesson in lessons:
            toolbox.check_example(lesson)
        if lessons and sum(not example.general for example in self.examples) < _QUICK_TO_FIT:
            overruled = {(sound_of(lesson.plain), lesson.after): lesson for lesson in lessons}
            kept = [each for each in self.examples if (sound_of(each.plain), each.after) not in overruled]
            model = fitted_model(toolbox, [*kept, *overruled.values()], self._encoder, self._cache)
        else:
            model = self._untaught
        if lessons:
            from voice_agent.routing.nudging import taught

            model = taught(model, toolbox, lessons, embed)
        return LocalRouter(toolbox, model, embed, Reader(), Ranker())


def fitted_model(toolbox: Toolbox, examples: Sequence[Example], encoder: SentenceEncoder, cache: Path) -> RouterModel:
    tools = [(tool.kinds, tool.required) for tool in toolbox.spoken_tools.values()]
    digest = hashlib.sha256(repr((examples, tools, [pack.terms for pack in toolbox.packs.values()])).encode())
    for source in sorted([*(_HERE / f"{name}.py" for name in _FITTING), *(_HERE.parent / "japanese").glob("*.py")]):
        digest.update(source.read_bytes())
    folder = cache / "routers" / digest.hexdigest()[:20]
    if not folder.is_dir():
        with building(folder) as scratch:
            if scratch:
                from voice_agent.routing.training import fit

                print(f"Fitting the router to {len(examples):,} examples (once)…", file=sys.stderr)
                meanings = _Meanings(encoder, folder.parent)
                fit(toolbox, examples, meanings).save(scratch)
                meanings.save(scratch)
        drop_old_builds(folder.parent)
    with loading(folder):
        return RouterModel.load(folder)


class _Meanings:
    """Reuses the latest routers' embeddings, which are half of a fit's time."""

    def __init__(self, encoder: SentenceEncoder, routers: Path) -> None:
        self._encoder = encoder
        self._known: dict[str, Floats] = {}
        self._used: dict[str, Floats] = {}
        for folder in newest_builds(routers)[:_ROUTERS_REUSED]:
            with loading(folder), np.load(folder / _MEANINGS) as earlier:
                self._known |= zip(earlier["texts"].tolist(), earlier["vectors"], strict=True)

    def __call__(self, texts: Sequence[str]) -> Floats:
        if new := [text for text in dict.fromkeys(texts) if text not in self._known]:
            self._known |= zip(new, self._encoder.embed(new).astype(np.float16), strict=True)
        self._used |= {text: self._known[text] for text in texts}
        return np.stack([self._known[text] for text in texts]).astype(np.float32)

    def save(self, folder: Path) -> None:
        np.savez(folder / _MEANINGS, texts=np.array(list(self._used)), vectors=np.stack(list(self._used.values())))
