"""Everything a pack needs. See docs/packs.md."""

from voice_agent.agent.arguments import (
    Choice,
    Code,
    Date,
    Days,
    Integer,
    Kind,
    Length,
    Minutes,
    Month,
    Named,
    Option,
    Rows,
    Structured,
    Text,
    Time,
    Utterance,
    ValueOf,
    Yen,
)
from voice_agent.agent.examples import Example
from voice_agent.agent.pack import Export, Pack, Web
from voice_agent.agent.tool import (
    PROPOSED,
    READ_ONLY,
    UNDOABLE,
    Ask,
    Context,
    Effects,
    Impossible,
    Reply,
    RowRules,
    Screen,
)
from voice_agent.errors import UserError
from voice_agent.japanese.codes import find_code, plain_code
from voice_agent.japanese.dates import WEEKDAYS, find_moments, spoken_date, spoken_minutes, spoken_time
from voice_agent.japanese.names import Names
from voice_agent.japanese.numbers import find_numbers
from voice_agent.japanese.phrase import read, sound_of
from voice_agent.japanese.quantities import find_yen
from voice_agent.japanese.speakable import yen
from voice_agent.store.records import Records
from voice_agent.text import decode, read_bytes, read_text

__all__ = [
    "PROPOSED", "READ_ONLY", "UNDOABLE", "WEEKDAYS", "Ask", "Choice", "Code", "Context", "Date", "Days", "Effects",
    "Example", "Export", "Impossible", "Integer", "Kind", "Length", "Minutes", "Month", "Named", "Names", "Option",
    "Pack", "Records", "Reply", "RowRules", "Rows", "Screen", "Structured", "Text", "Time", "UserError", "Utterance",
    "ValueOf", "Web", "Yen", "decode", "find_code", "find_moments", "find_numbers", "find_yen", "plain_code", "read",
    "read_bytes", "read_text", "sound_of", "spoken_date", "spoken_minutes", "spoken_time", "yen",
]  # fmt: skip
