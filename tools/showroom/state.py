"""What a kiosk remembers of the visitor in front of it."""

import datetime as dt
from collections.abc import Sequence
from dataclasses import dataclass

from voice_agent.api import Context


@dataclass(frozen=True)
class Stage:
    """What fills the screen."""

    models: Sequence[str] = ()
    as_table: bool = False
    place: str = ""
    fact: str = ""


@dataclass(frozen=True)
class Hold:
    start: dt.datetime | None = None  # of the slot that awaits contact details
    when: str = ""


@dataclass(frozen=True)
class Calling:
    id: str = ""


def is_waiting(context: Context) -> bool:
    return bool(context.state(Hold).start or context.state(Calling).id)
