"""Moves many events as one plan. The constraints are checked at every step, whoever thought of the moves."""

import datetime as dt
import re
from collections.abc import Sequence
from dataclasses import dataclass

from voice_agent.api import Impossible, spoken_date, spoken_time

from ..diary.events import Event
from ..diary.free_time import clashes
from .agenda import Agenda, titled

MOST_MOVES = 20
_LEFT_OUT = re.compile("([^、。]+?)(?:以外|を除|は動かさ|は動かせ|はそのまま|だけは|は固定|は残)")


@dataclass(frozen=True)
class Plan:
    goal: str
    shift: dt.timedelta
    keep: str = ""  # names the events that must stay
    find_nearby: bool = True

    def must_stay(self, events: Sequence[Event]) -> list[Event]:
        named = [event for words in (self.keep, *_LEFT_OUT.findall(self.goal)) for event in titled(events, words)]
        return [event for event in events if event.important or event.all_day or event in named]

    def carry_out(self, agenda: Agenda, events: Sequence[Event]) -> str:
        """Returns what it did, to be read out."""
        staying = self.must_stay(events)
        moving = [event for event in events if event not in staying]
        if not moving:
            raise Impossible("動かせる予定が、ありません。")
        if len(moving) > MOST_MOVES:
            raise Impossible(f"一度に動かせるのは、{MOST_MOVES}件までです。")
        # The event at the front goes first, so that each moves into room that has been made.
        in_order = moving[::-1] if self.shift > dt.timedelta() else moving
        steps = {id(event): self._step(agenda, event, in_order[place + 1 :]) for place, event in enumerate(in_order)}
        kept = f"{'、'.join(map(agenda.title, staying))}は、動かしません。" if staying else ""
        return f"{'、'.join(steps[id(event)] for event in moving)}、移します。{kept}"

    def _step(self, agenda: Agenda, event: Event, still_to_move: Sequence[Event]) -> str:
        # Read anew: an earlier step may have changed this event's series.
        event = next(other for other in agenda.diary.on(event.start.date()) if other == event)
        moved = event.moved_to(event.start + self.shift)
        others = [
            other for other in agenda.diary.on(moved.start.date()) if other != event and other not in still_to_move
        ]
        if moved.start < agenda.context.now:
            raise Impossible(f"{agenda.title(event)}が過去になるため、動かせません。")
        clash = clashes(others, moved.start, moved.end)
        if clash:
            starts = (
                [start for start in agenda.free_starts(moved, others) if start != event.start]
                if self.find_nearby
                else []
            )
            if not starts:
                raise Impossible(
                    f"{agenda.title(event)}が{agenda.title(clash[0])}と重なり、空きがありません。何も変えていません。"
                )
            moved = event.moved_to(starts[0])
        agenda.diary.move(event, moved)
        day = spoken_date(moved.start.date(), agenda.today) if moved.start.date() != event.start.date() else ""
        return f"{agenda.title(event)}{'は重なるので' if clash else 'を'}{day}{spoken_time(moved.start.time())}に"
