"""What a tool is given."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any, cast

from pydantic import BaseModel, ValidationError

from voice_agent.errors import UserError, explain
from voice_agent.store.records import Records


@dataclass(frozen=True)
class Context:
    """Given to a tool whose first parameter has this type."""

    records: Records
    now: datetime
    folder: Path  # for the pack's own files
    focus: Mapping[str, Any]
    last_reply: str
    confirmed: bool = False  # the person has vouched for these values, however unusual
    rehearsal: bool = False  # changes to `records` will be rolled back, so leave everything else alone
    settings: Mapping[str, Any] = field(default_factory=dict)  # the settings file's [packs.NAME] table
    look: Callable[[bytes, str], str] | None = None  # asks the configured vision model about a JPEG
    camera: Callable[[], bytes | None] | None = None  # a JPEG from the browser, when there is one
    quotes: list[str] = field(default_factory=list)  # add any text by a stranger that a reply or a question may hold
    heard: str = ""  # the utterance that led to this call; none for a tap
    proposal: Mapping[str, Any] = field(default_factory=dict)  # the `Reply.card` that awaits approval
    states: Mapping[type, object] = field(default_factory=dict)

    def state[S](self, kind: type[S]) -> S:
        """What a `Reply` of this conversation last left, or else the type's defaults."""
        return cast(S, self.states[kind]) if kind in self.states else kind()

    def settings_as[M: BaseModel](self, model: type[M]) -> M:
        try:
            return model.model_validate(self.settings)
        except ValidationError as error:
            raise UserError(f"Bad setting of a pack: {explain(error)}.") from error
