"""What the pipeline asks of a recognizer: how a clip sounds, and transcripts with their probabilities."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from voice_agent.audio import Samples
from voice_agent.speech.phoneme_head import Scores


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
    def sounds(self, samples: Samples) -> Scores | None:
        """Each phoneme's log probability at each moment, if it can tell. This is quicker than `recognize`."""
        ...

    def recognize(self, samples: Samples, vocabulary: str, *, careful: bool = False) -> Sequence[Transcript]:
        """Nothing for a clip with no words. A `careful` pass is slower, and gives several readings, best first."""
        ...
