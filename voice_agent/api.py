"""Everything a pack needs. See docs/packs.md."""

from voice_agent.agent.arguments import (
    Choice,
    Code,
    Integer,
    Length,
    Named,
    Option,
    Text,
    Utterance,
    ValueOf,
    Yen,
)
from voice_agent.agent.examples import Example
from voice_agent.agent.pack import Pack
from voice_agent.agent.tool import READ_ONLY, UNDOABLE, Ask, Context, Effects, Impossible, Reply, Screen
from voice_agent.japanese.codes import find_code, plain_code
from voice_agent.japanese.names import Names
from voice_agent.japanese.numbers import find_numbers
from voice_agent.japanese.phrase import read, sound_of
from voice_agent.japanese.speakable import yen
from voice_agent.store.records import Records

__all__ = [
    "READ_ONLY", "UNDOABLE", "Ask", "Choice", "Code", "Context", "Effects", "Example", "Impossible", "Integer",
    "Length", "Named", "Names", "Option", "Pack", "Records", "Reply", "Screen", "Text", "Utterance", "ValueOf", "Yen",
    "find_code", "find_numbers", "plain_code", "read", "sound_of", "yen",
]  # fmt: skip
