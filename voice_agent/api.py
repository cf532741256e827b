"""Everything a pack needs. See docs/packs.md."""

from voice_agent.agent.arguments import (
    Choice,
    Code,
    Date,
    Days,
    Integer,
    Kind,
    Label,
    Length,
    Minutes,
    Month,
    Named,
    Option,
    Place,
    Real,
    Rows,
    Structured,
    Text,
    Time,
    Utterance,
    ValueOf,
    Yen,
)
from voice_agent.agent.context import Context
from voice_agent.agent.examples import Example
from voice_agent.agent.pack import Export, Pack, Stored, Web
from voice_agent.agent.reply import Reply, Signal
from voice_agent.agent.statement import Filer, Filing, Naming, Said, Statement
from voice_agent.agent.tool import PROPOSED, READ_ONLY, UNDOABLE, Ask, Effects, Impossible, Offer, RowRules, Screen
from voice_agent.errors import UserError, explain, first_fault
from voice_agent.japanese.codes import find_code, plain_code
from voice_agent.japanese.lexicon import Lexicon
from voice_agent.japanese.moments import find_moments
from voice_agent.japanese.names import Names
from voice_agent.japanese.numbers import find_numbers
from voice_agent.japanese.phrase import read, sound_of
from voice_agent.japanese.quantities import COUNT, MILLIMETRES, YEN, Quantity, find_yen
from voice_agent.japanese.speakable import yen
from voice_agent.japanese.spoken import WEEKDAYS, spoken_date, spoken_minutes, spoken_time
from voice_agent.speech import BUNDLED_ADAPTER
from voice_agent.store.records import Records
from voice_agent.text import decode, read_bytes, read_text

__all__ = [
    "BUNDLED_ADAPTER", "COUNT", "MILLIMETRES", "PROPOSED", "READ_ONLY", "UNDOABLE", "WEEKDAYS", "YEN", "Ask", "Choice",
    "Code", "Context", "Date", "Days", "Effects", "Example", "Export", "Filer", "Filing", "Impossible", "Integer",
    "Kind", "Label", "Length", "Lexicon", "Minutes", "Month", "Named", "Names", "Naming", "Offer", "Option", "Pack",
    "Place", "Quantity", "Real", "Records", "Reply", "RowRules", "Rows", "Said", "Screen", "Signal", "Statement",
    "Stored", "Structured", "Text", "Time", "UserError", "Utterance", "ValueOf", "Web", "Yen", "decode", "explain",
    "find_code", "find_moments", "find_numbers", "find_yen", "first_fault", "plain_code", "read", "read_bytes",
    "read_text", "sound_of", "spoken_date", "spoken_minutes", "spoken_time", "yen",
]  # fmt: skip
