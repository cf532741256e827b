"""What the pipeline asks of a recognizer: transcripts with their probabilities."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from voice_agent.audio import Samples


@dataclass(frozen=True)
class Transcript:
    text: str
    log_probability: float  # of the whole text
    tokens: int

    @property
    def confidence(self) -> float:
        """The mean probability of a token."""
        return math.exp(self.log_probability / max(1, self.tokens))


class ScoringRecognizer(Protocol):
    def recognize(self, samples: Samples, vocabulary: str, *, careful: bool = False) -> Sequence[Transcript]:
        """Nothing for a clip with no words. A `careful` pass is slower, and gives several readings, best first."""
        ...
