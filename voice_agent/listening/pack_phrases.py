"""The phrasebook for a toolbox: made from its examples and names at first use, and cached by their hash."""

import hashlib
import inspect
import sys
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from voice_agent.agent.examples import Example
from voice_agent.agent.pack import Toolbox
from voice_agent.models.cache import building, drop_old_builds, loading
from voice_agent.routing.analysis import choices
from voice_agent.speech import phonemes, phrasebook
from voice_agent.speech.phrasebook import Phrasebook, write_phrasebook

_OWN_SENTENCES = 3000  # a small pack's examples are repeated towards this many, lest the general ones drown them
_MOST_REPEATS = 8


def phrasebook_for(toolbox: Toolbox, examples: Sequence[Example], cache: Path) -> Phrasebook:
    names = {name for _, choice in choices(toolbox) for option in choice.options for name in option.names}
    names |= {term for pack in toolbox.packs.values() for terms in pack.terms.values() for term in terms}
    digest = hashlib.sha256("\n".join([*(example.text for example in examples), *sorted(names)]).encode())
    for module in (phonemes, phrasebook, sys.modules[__name__]):
        digest.update(Path(inspect.getfile(module)).read_bytes())
    folder = cache / "phrasebooks" / digest.hexdigest()[:20]
    if not folder.is_dir():
        with building(folder) as scratch:
            if scratch:
                print("Learning how the pack's words sound (once)…", file=sys.stderr)
                write_phrasebook(scratch, _counted(examples, names))
        drop_old_builds(folder.parent)
    with loading(folder):
        return Phrasebook(folder)


def _counted(examples: Sequence[Example], names: set[str]) -> Counter[str]:
    own = {example.plain for example in examples if not example.general}
    repeats = min(_MOST_REPEATS, 1 + _OWN_SENTENCES // len(own))
    sentences = Counter(dict.fromkeys((example.plain for example in examples if example.general), 1))
    return sentences + Counter(dict.fromkeys(sorted(own), repeats)) + Counter(dict.fromkeys(sorted(names), repeats + 1))
