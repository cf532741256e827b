"""The assistant's voice: a synthesizer, and where its sound goes."""

from collections.abc import Iterator
from typing import Protocol

import numpy as np

from voice_agent.audio import Samples
from voice_agent.japanese.speakable import clauses, speakable
from voice_agent.speech.synthesizer import Narrator

_SLOWER, _LOUDER = 0.75, 3.0


class Output(Protocol):
    latency: float
    can_be_stopped: bool

    def play(self, samples: Samples) -> None: ...
    def stop(self) -> None: ...


class Voice:
    def __init__(self, narrator: Narrator, output: Output | None = None) -> None:
        """With no `output`, only each reply's first clause is synthesized, to time it."""
        self._narrator, self.output = narrator, output
        self._rest: Iterator[Samples] = iter(())
        self._opened: list[str] = []

    def open(self, text: str, *, slower: bool = False, louder: bool = False) -> None:
        """Starts the first clause of a reply that may yet be withdrawn, if the output can take it back."""
        self._start(next(self._clauses(text, slower, louder), None), is_sure=False)
        self._opened = clauses(speakable(text))[:1]

    def has_begun(self, text: str) -> bool:
        return bool(self._opened) and clauses(speakable(text))[:1] == self._opened

    def withdraw(self) -> None:
        self._opened = []
        self._start(None, is_sure=False)

    def begin(self, text: str, *, slower: bool = False, louder: bool = False) -> float:
        """Cuts off what is being said, unless that is its opening. Returns about how long the whole will take."""
        is_sounding = self.has_begun(text) and self.output and self.output.can_be_stopped
        self._rest, self._opened = self._clauses(text, slower, louder), []
        first = next(self._rest, None)
        if not is_sounding:
            self._start(first, is_sure=True)
        return self._narrator.seconds(text) / (_SLOWER if slower else 1.0)

    def use_idle_time(self) -> None:
        self._narrator.prepare_one()

    def finish(self) -> None:
        if self.output:
            for clause in self._rest:
                self.output.play(clause)

    def _clauses(self, text: str, slower: bool, louder: bool) -> Iterator[Samples]:
        spoken = self._narrator.speak(text, _SLOWER if slower else 1.0)
        return (np.tanh(_LOUDER * clause) for clause in spoken) if louder else spoken

    def _start(self, clause: Samples | None, *, is_sure: bool) -> None:
        if self.output and (is_sure or self.output.can_be_stopped):
            self.output.stop()
            if clause is not None:
                self.output.play(clause)
