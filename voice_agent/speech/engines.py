"""What a recognizer or a synthesizer of one's own must do. Samples are mono floats at 16 kHz."""

from typing import Protocol

from voice_agent.audio import Samples
from voice_agent.speech.transcript import Transcript


class Recognizer(Protocol):
    def transcribe(self, samples: Samples, vocabulary: str) -> str:
        """One utterance's words, or "" if it has none. `vocabulary` is a line of the packs' words, as a hint."""
        ...


class Synthesizer(Protocol):
    def render(self, text: str, pace: float) -> Samples:
        """One clause. `pace` is 1, or less when the person has asked for slower speech."""
        ...


class TakenAtItsWord:
    """A recognizer that gives one transcript and no probability is believed, as typed text is."""

    def __init__(self, recognizer: Recognizer) -> None:
        self._recognizer = recognizer

    def sounds(self, samples: Samples) -> None:
        return None

    def recognize(self, samples: Samples, vocabulary: str, *, careful: bool = False) -> list[Transcript]:
        text = "" if careful else self._recognizer.transcribe(samples, vocabulary).strip()
        return [Transcript(text, 0.0, len(text))] * bool(text)
