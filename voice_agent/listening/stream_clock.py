"""Ties time counted in samples to the wall clock, for timings alone."""

import math
import time


class StreamClock:
    def __init__(self) -> None:
        self.is_live = False
        self._origin = math.inf  # the wall-clock time of the stream's first sample

    def captured(self, at: float | None, stream_time: float) -> None:
        """A live source says when each block ended."""
        self.is_live = at is not None
        self._origin = self._origin if at is None else at - stream_time

    def reached(self, stream_time: float) -> None:
        """A recording is timed as a microphone would have been: only idle time is skipped."""
        if not self.is_live:
            self._origin = min(self._origin, time.perf_counter() - stream_time)

    def skip_idle_time(self) -> None:
        """The time since the last sample was not the pipeline's work, and must not count as delay."""
        self._origin = math.inf

    def since(self, stream_time: float) -> float:
        return time.perf_counter() - self._origin - stream_time
