"""Puts the parts together from the settings. Each model loads at first use, once."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from voice_agent.agent.conversation import Conversation, Workplace
from voice_agent.agent.examples import Example, read_examples
from voice_agent.agent.pack import Toolbox
from voice_agent.agent.turn import Router
from voice_agent.errors import UserError
from voice_agent.routing.encoder import SentenceEncoder
from voice_agent.routing.fitted import fitted_router
from voice_agent.settings import Settings
from voice_agent.store.database import Database
from voice_agent.store.log import TurnLog

if TYPE_CHECKING:
    from voice_agent.pipeline import Output, Pipeline
    from voice_agent.speech.recognizer import Recognizer
    from voice_agent.speech.synthesizer import Synthesizer


class Assistant:
    def __init__(self, settings: Settings) -> None:
        if settings.router == "llm":
            raise UserError("--router llm needs an LLM endpoint, which this version cannot use. Use local or auto.")
        self.settings = settings
        self._routers: dict[str, Router] = {}

    @cached_property
    def toolbox(self) -> Toolbox:
        return Toolbox.load(self.settings.pack)

    @cached_property
    def encoder(self) -> SentenceEncoder:
        return SentenceEncoder(self.settings.cache, self.settings.threads)

    @cached_property
    def recognizer(self) -> "Recognizer":
        from voice_agent.speech.recognizer import WhisperRecognizer

        return WhisperRecognizer(self.settings.whisper, self.settings.cache, self.settings.threads)

    @cached_property
    def synthesizer(self) -> "Synthesizer":
        from voice_agent.speech.synthesizer import OpenJTalk, SystemVoice

        engine = OpenJTalk if self.settings.tts == "openjtalk" else SystemVoice
        return engine(self.settings.voice, self.settings.speed)

    def warm_up(self) -> None:
        """Loads the speech models and runs each once, so that the first turn is as quick as the rest."""
        self.recognizer.recognize(self.synthesizer.render("はい。"), "")

    def taught_file(self, pack: str) -> Path:
        return self.settings.data / "examples" / f"{pack}.txt"

    def fit_router(self, toolbox: Toolbox, extra: Sequence[Example] = ()) -> Router:
        """From the packs' examples, the ones that this user has taught, and `extra`."""
        files = [file for name in toolbox.packs if (file := self.taught_file(name)).is_file()]
        taught = [example for file in files for example in read_examples(file)]
        return fitted_router(toolbox, self.encoder, self.settings.cache, [*taught, *extra])

    def router(self, toolbox: Toolbox) -> Router:
        if toolbox.name not in self._routers:
            self._routers[toolbox.name] = self.fit_router(toolbox)
        return self._routers[toolbox.name]

    def conversation(self) -> Conversation:
        """On the user's data."""
        settings = self.settings
        database = Database(settings.data)
        log = TurnLog(database, settings.log_days)
        log.expire()
        workplace = Workplace(database, log, settings.data, settings.clock, settings.packs)
        return Conversation(self.toolbox, self.router(self.toolbox), workplace)

    def pipeline(self, conversation: Conversation, output: "Output | None" = None) -> "Pipeline":
        from voice_agent.audio.vad import SileroVad, WebRtcVad
        from voice_agent.pipeline import Hearing, Pipeline

        settings = self.settings
        vad = SileroVad() if settings.vad == "silero" else WebRtcVad()
        hearing = Hearing(vad, self.recognizer, settings.wake_word, settings.keep_audio)
        return Pipeline(conversation, hearing, self.synthesizer, output)
