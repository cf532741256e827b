"""All the seats of one server, and the one copy of the models that they share."""

import threading
import time
import uuid
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

from voice_agent.audio import Samples
from voice_agent.runtime import Runtime
from voice_agent.speech.phoneme_head import Scores
from voice_agent.speech.transcript import ScoringRecognizer, Transcript
from voice_agent.web.seat import Seat, Send
from voice_agent.web.site import Site

MOST_SEATS = 24  # for each site, so that open kiosk tabs cannot lock out the surveyors
MAIN_SEAT = "main"  # this machine's own, which the terminal commands use too
_KEPT_SECONDS = 3600


class Full(Exception):
    """Every seat is connected."""


class _InTurn:
    """First come, first served. Each seat waits for its answer, so none can hold two places in the queue."""

    def __init__(self, recognizer: ScoringRecognizer, queue: ThreadPoolExecutor) -> None:
        self._recognizer, self._queue = recognizer, queue

    def sounds(self, samples: Samples) -> Scores | None:
        return self._queue.submit(self._recognizer.sounds, samples).result()

    def recognize(self, samples: Samples, vocabulary: str, *, careful: bool = False) -> Sequence[Transcript]:
        return self._queue.submit(self._recognizer.recognize, samples, vocabulary, careful=careful).result()


class Seating:
    def __init__(self, runtime: Runtime) -> None:
        self.runtime = runtime
        self._seats: dict[tuple[str, str], Seat] = {}
        self._queue, self._lock = ThreadPoolExecutor(1), threading.Lock()

    @property
    def connected(self) -> int:
        return sum(seat.left_at is None for seat in list(self._seats.values()))

    def enter(self, site: Site, wanted: str, label: str, is_local: bool, send: Send) -> tuple[str, Seat]:
        """The seat that the page had before, or a new one. `label` tells staff which kiosk is calling."""
        with self._lock:
            main = self._seats.get((site.name, MAIN_SEAT))
            may_be_main = is_local and not site.is_kiosk and (main is None or main.left_at is not None)
            id = wanted or (MAIN_SEAT if may_be_main else uuid.uuid4().hex)
            if (site.name, id) not in self._seats:
                self._make_room(site)
                name = f"{label}/{id}" if site.is_kiosk else "" if id == MAIN_SEAT else id
                recognizer = _InTurn(self.runtime.recognizer(site.toolbox), self._queue)
                self._seats[site.name, id] = Seat(name, site, self.runtime, recognizer)
            seat = self._seats[site.name, id]
            seat.attach(send)
            return id, seat

    def _make_room(self, site: Site) -> None:
        seats = {key: seat for key, seat in self._seats.items() if key[0] == site.name}
        for left_at, key in sorted((seat.left_at, key) for key, seat in seats.items() if seat.left_at is not None):
            if len(seats) >= MOST_SEATS or time.monotonic() - left_at > _KEPT_SECONDS:
                del seats[key]
                self._seats.pop(key).close()
        if len(seats) >= MOST_SEATS:
            raise Full
