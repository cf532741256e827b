"""The library: an assistant to embed in a program. See docs/library.md."""

import os
from collections.abc import Callable, Iterable, Iterator
from datetime import date, time
from enum import Enum
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self
from weakref import WeakSet

import numpy as np
from numpy.typing import ArrayLike

from voice_agent.agent.conversation import Conversation
from voice_agent.agent.pack import Pack
from voice_agent.agent.turn import Intent, Turn
from voice_agent.audio import RATE, Samples
from voice_agent.audio.vad import Vad
from voice_agent.errors import UserError
from voice_agent.memory import release_freed_memory
from voice_agent.runtime import Engines, Runtime
from voice_agent.settings import load_settings
from voice_agent.speech.engines import Recognizer, Synthesizer

if TYPE_CHECKING:
    from voice_agent.listening.pipeline import Pipeline

__all__ = ["Assistant", "Dialogue", "Recognizer", "Synthesizer", "Turn", "UserError", "Vad"]

_RATES = range(8_000, 192_001)


class Assistant:
    """Holds the packs, the data and the models. Each model loads at first use."""

    def __init__(
        self,
        packs: Iterable[Pack | str] | Pack | str = (),
        data: str | os.PathLike[str] | None = None,
        *,
        recognizer: Recognizer | str | None = None,
        synthesizer: Synthesizer | str | None = None,
        vad: Vad | Callable[[], Vad] | str | None = None,
        **settings: Any,
    ) -> None:
        """An engine is one's own, or an installed one's name. `settings` are those of the settings file."""
        packs = [packs] if isinstance(packs, Pack | str) else list(packs)
        names = ",".join(pack if isinstance(pack, str) else pack.name for pack in packs)
        engines = {"recognizer": recognizer, "tts": synthesizer, "vad": vad}
        if isinstance(recognizer, type) or isinstance(synthesizer, type):
            raise UserError("Give a recognizer or synthesizer itself, not its class.")
        named = {"pack": names, "data": data} | {key: each for key, each in engines.items() if isinstance(each, str)}
        own: list[Any] = [None if isinstance(engine, str) else engine for engine in engines.values()]
        self._runtime: Runtime | None = Runtime(
            load_settings(settings | {key: value for key, value in named.items() if value}),
            [pack for pack in packs if isinstance(pack, Pack)],
            Engines(*own),
        )
        self._dialogues: WeakSet[Dialogue] = WeakSet()
        self._runtime.load(self._runtime.settings.pack)  # a wrong name is reported here

    def conversation(self, *, play: Callable[[Samples], object] | None = None) -> Dialogue:
        """`play` is given the sound of each reply to speech, a clause at a time, at 16 kHz."""
        if self._runtime is None:
            raise UserError("The assistant is closed.")
        dialogue = Dialogue(self._runtime, play)
        self._dialogues.add(dialogue)
        return dialogue

    def close(self) -> None:
        """Closes its conversations, database connections and MCP servers, and frees the models."""
        for dialogue in list(self._dialogues):
            dialogue.close()
        if self._runtime:
            self._runtime.close()
            self._runtime = None
            release_freed_memory()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class _Callback:
    latency, can_be_stopped = 0.0, False

    def __init__(self, play: Callable[[Samples], object]) -> None:
        self._play = play

    def play(self, samples: Samples) -> None:
        self._play(samples)

    def stop(self) -> None:
        """What was handed over cannot be taken back."""


class Dialogue:
    """One conversation, typed or spoken. Use it from one thread at a time."""

    def __init__(self, runtime: Runtime, play: Callable[[Samples], object] | None) -> None:
        self._parts: tuple[Runtime, Conversation] | None = runtime, runtime.conversation()
        self._output = _Callback(play) if play else None

    @property
    def _open(self) -> tuple[Runtime, Conversation]:
        if self._parts is None:
            raise UserError("The conversation is closed.")
        return self._parts

    @cached_property
    def _pipeline(self) -> Pipeline:
        runtime, conversation = self._open
        return runtime.pipeline(conversation, self._output)

    def say(self, text: str) -> Turn:
        return self._open[1].say(text)

    def call(self, tool: str, /, **arguments: Any) -> Turn:
        """As a button would: checked, and proposed if the tool needs approval."""
        conversation = self._open[1]
        tools = conversation.toolbox.tools
        if tool not in tools:
            raise UserError(f"No tool is called '{tool}'. Tools: {', '.join(tools)}.")
        if unknown := arguments.keys() - tools[tool].kinds.keys():
            raise UserError(f"{tool} has no argument '{min(unknown)}'. It has: {', '.join(tools[tool].kinds)}.")
        return conversation.tap(Intent(tool, {name: _plain(value) for name, value in arguments.items()}))

    def answer(self, yes: bool) -> Turn:
        """Settles the proposal or question that is waiting, as a button would."""
        if not isinstance(yes, bool):
            raise UserError(f"An answer is True or False, not {yes!r}. Give words to say().")
        conversation = self._open[1]
        return conversation.tap_answer("approve" if yes else "reject", conversation.state.card)

    def replay(self, file: str | os.PathLike[str]) -> Iterator[Turn]:
        """The turns of an audio file in any common format."""
        from voice_agent.audio.files import check_audio, stream_audio

        check_audio(Path(file))
        return self._pipeline.replay(stream_audio(Path(file)))

    def listen(self, blocks: Iterable[ArrayLike], rate: int = RATE) -> Iterator[Turn]:
        """The turns of a stream of mono samples, each as soon as it ends. Floats run from -1 to 1; int16 will do."""
        if rate not in _RATES:
            raise UserError(f"The sample rate must be from {_RATES.start} to {_RATES[-1]}, not {rate}.")
        return self._pipeline.replay(_resampled(map(_as_samples, blocks), rate))

    def close(self) -> None:
        if self._parts:
            self._parts[1].environment.database.close()
        self._parts = None
        vars(self).pop("_pipeline", None)


def _plain(value: Any) -> Any:
    """As a router gives it."""
    if isinstance(value, date | time):
        return value.strftime("%Y-%m-%d" if isinstance(value, date) else "%H:%M")
    return value.value if isinstance(value, Enum) else value


def _as_samples(block: ArrayLike) -> Samples:
    samples = np.frombuffer(block, "<i2") if isinstance(block, bytes) else np.asarray(block)
    samples = samples[:, 0] if samples.shape[1:] == (1,) else samples
    if samples.ndim != 1 or not (samples.dtype == np.int16 or samples.dtype.kind == "f"):
        raise UserError(f"A block is a row of mono floats or int16, not {samples.dtype} of shape {samples.shape}.")
    return np.nan_to_num(samples / (32768 if samples.dtype == np.int16 else 1)).astype(np.float32).clip(-1, 1)


def _resampled(blocks: Iterable[Samples], rate: int) -> Iterator[Samples]:
    import soxr

    stream = soxr.ResampleStream(rate, RATE, 1, quality="LQ")
    yield from map(stream.resample_chunk, blocks)
    yield stream.resample_chunk(np.zeros(0, np.float32), last=True)
