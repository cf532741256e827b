"""The assistant's voice: a synthesizer, and where its sound goes."""

from collections.abc import Iterator
from typing import Protocol

import numpy as np

from voice_agent.audio import Samples
from voice_agent.speech.synthesizer import Narrator

_SLOWER, _LOUDER = 0.75, 3.0


class Output(Protocol):
    latency: float

    def play(self, samples: Samples) -> None: ...
    def stop(self) -> None: ...


class Voice:
    def __init__(self, narrator: Narrator, output: Output | None = None) -> None:
        """With no `output`, only each reply's first clause is synthesized, to time it."""
        self._narrator, self.output = narrator, output
        self._rest: Iterator[Samples] = iter(())

    def begin(self, text: str, *, slower: bool = False, louder: bool = False) -> float:
        """Cuts off what is being said, and starts the first clause. Returns about how long the whole will take."""
        pace = _SLOWER if slower else 1.0
        clauses = self._narrator.speak(text, pace)
        self._rest = (np.tanh(_LOUDER * clause) for clause in clauses) if louder else clauses
        first = next(self._rest, None)
        if self.output:
            self.output.stop()
            if first is not None:
                self.output.play(first)
        return self._narrator.seconds(text) / pace

    def finish(self) -> None:
        if self.output:
            for clause in self._rest:
                self.output.play(clause)
