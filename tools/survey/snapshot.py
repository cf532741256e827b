"""A visit that is read many times and never written, as it is while one utterance is routed."""

from functools import cache, cached_property

from voice_agent.api import Context

from . import checklist
from .estimating import keeping
from .estimating.plan import Estimate
from .rooms import Room, Rooms
from .sheet import Sheet
from .visit import Visit


class Snapshot(Visit):
    def __init__(self, context: Context, sheet: Sheet) -> None:
        super().__init__(context, sheet)
        self.entries = cache(super().entries)  # type: ignore[method-assign]
        self.values = cache(super().values)  # type: ignore[method-assign]
        self.find_room = cache(super().find_room)  # type: ignore[method-assign]
        self.awaited = cache(lambda room: {item.key for item in checklist.missing(self, room)})

    @cached_property
    def estimate(self) -> Estimate:
        return keeping.load(self)

    @cached_property
    def rooms(self) -> Rooms:
        return super().rooms

    @cached_property
    def room(self) -> Room:
        return super().room
