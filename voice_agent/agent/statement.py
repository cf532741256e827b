"""For tools that take any name: what the router found in a clause, and the calls that the pack would make of it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from voice_agent.japanese.quantities import Quantity

Arguments = Mapping[str, Any]
Naming = Literal["topic", "remark", "value"]  # on its own, in a note, or with a value


class Said(NamedTuple):
    """An earlier call."""

    tool: str
    arguments: Arguments


@dataclass(frozen=True)
class Statement:
    """One clause, with its values bound to the words that name them."""

    words: str  # the whole clause
    names: Sequence[str] = ()  # the words for a thing or a measure, such as 窓の下端 and 床から
    place: str = ""
    quantities: Sequence[Quantity] = ()  # those that stand
    other_quantities: Sequence[Quantity] = ()  # such as the 700 of 700じゃなくて720
    codes: Sequence[str] = ()
    month: str | None = None
    value_words: str = ""  # what was said as a value, such as 在来
    is_negated: bool = False
    is_retracted: bool = False  # the rest of the clause corrects it
    text: str = ""  # words to keep as they are
    arguments: Arguments = field(default_factory=dict)  # those of other kinds, heard as any tool's are
    amends: Arguments | None = None  # the call that this corrects, completes or repeats with a change
    breath: Sequence[Said] = ()  # the calls made earlier in this utterance
    before: Sequence[Said] = ()  # those of the last few turns
    last_turn: Sequence[Said] = ()


@dataclass(frozen=True)
class Filing:
    """One way to take a statement. The rest is evidence for the ranker: 1 for yes, -1 for no, 0 for unknown."""

    calls: Sequence[Arguments]
    doubtful: str = ""  # an argument to confirm before use
    supersedes: bool = False  # the amended call must be taken back, since this one does not overwrite it
    carried: Naming | None = None  # how its subject was named, if that was earlier
    known: float = 0  # how much of the name is in the pack's vocabulary, from 0 to 1
    usual: int = 0  # such a thing has such a measure
    plausible: int = 0
    exists: int = 0  # something is stored under this name already
    awaited: int = 0  # it is on a checklist


# Changes nothing. No filing means that the tool can make nothing of the statement.
Filer = Callable[[Statement], Sequence[Filing]]
