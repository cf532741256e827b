"""What a page may send, and how much of it."""

import time
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field, TypeAdapter

from voice_agent.agent.conversation import MAX_CHARACTERS

# The first byte of a binary message. The second is padding, so that 16-bit samples are aligned.
AUDIO, AUDIO_OVER_REPLY, PHOTO = range(3)
MOST_BYTES = 8 * 10**6
MOST_TEXT_BYTES = 20_000
MOST_AUDIO_BYTES = 200_000

Id = Annotated[str, Field(min_length=1, max_length=64)]


class MicrophoneOpened(BaseModel):
    type: Literal["microphone"]
    rate: int = Field(ge=8_000, le=192_000)


class Activity(BaseModel):
    """Someone is touching the screen."""

    type: Literal["activity"]


class Say(BaseModel):
    type: Literal["say"]
    id: Id
    text: str = Field(min_length=1, max_length=MAX_CHARACTERS)


class Tap(BaseModel):
    type: Literal["call"]
    id: Id
    tool: str = Field(max_length=100)
    arguments: dict[str, Any] = {}


class Answer(BaseModel):
    type: Literal["answer"]
    id: Id
    answer: Literal["approve", "reject"]
    card: Id


class Mute(BaseModel):
    type: Literal["mute"]
    id: Id
    muted: bool


Command = Say | Tap | Answer | Mute
Message = MicrophoneOpened | Activity | Command
MESSAGE: TypeAdapter[Message] = TypeAdapter(Annotated[Message, Field(discriminator="type")])


class Allowance:
    """A token bucket."""

    def __init__(self, per_second: float, burst: float) -> None:
        self._per_second, self._burst = per_second, burst
        self._left, self._at = burst, time.monotonic()

    def spend(self, amount: float = 1) -> bool:
        now = time.monotonic()
        self._left, self._at = min(self._burst, self._left + (now - self._at) * self._per_second) - amount, now
        return self._left >= 0
