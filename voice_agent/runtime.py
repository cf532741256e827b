"""Puts the parts together from the settings. Each model loads at first use, once."""

import uuid
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing
from functools import cached_property, partial
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from voice_agent import plugins
from voice_agent.agent.context import Context
from voice_agent.agent.conversation import Conversation
from voice_agent.agent.environment import Environment
from voice_agent.agent.examples import Example, read_examples
from voice_agent.agent.pack import Pack, Toolbox
from voice_agent.agent.turn import Router
from voice_agent.audio.vad import SileroVad, Vad, WebRtcVad
from voice_agent.errors import UserError
from voice_agent.models.cache import ADAPTABLE, ready_model, whisper_source
from voice_agent.routing.analysis import choices
from voice_agent.routing.encoder import SentenceEncoder
from voice_agent.routing.fitted import GENERAL_EXAMPLES, Fitter
from voice_agent.settings import Settings
from voice_agent.speech import BUNDLED_ADAPTER
from voice_agent.speech.engines import Recognizer, Synthesizer, TakenAtItsWord
from voice_agent.store.database import Database
from voice_agent.store.log import TurnLog

if TYPE_CHECKING:
    from voice_agent.listening.pipeline import Pipeline
    from voice_agent.llm.client import Client
    from voice_agent.speech.phrasebook import Phrasebook
    from voice_agent.speech.synthesizer import Narrator
    from voice_agent.speech.transcript import ScoringRecognizer
    from voice_agent.speech.voice import Output

_NAMES_PREPARED = 60  # a read-back opens with one


class Engines(NamedTuple):
    """A program's own, in place of those that the settings name."""

    recognizer: Recognizer | None = None
    synthesizer: Synthesizer | None = None
    vad: Vad | Callable[[], Vad] | None = None  # a function gives each stream one of its own


class Runtime:
    def __init__(self, settings: Settings, packs: Sequence[Pack] = (), engines: Engines | None = None) -> None:
        """`packs` may be named in the settings, beside the installed ones."""
        if (settings.router == "llm" or settings.llm_url) and not (settings.llm_url and settings.llm_model):
            raise UserError("An LLM needs both --llm-url and --llm-model. See docs/llm.md.")
        self.settings, self._packs, self._engines = settings, packs, engines or Engines()
        self._resources = ExitStack()
        self._toolboxes: dict[str, Toolbox] = {}
        self._fitters: dict[str, Fitter] = {}
        self._routers: dict[str, Router] = {}
        self._recognizers: dict[Path, ScoringRecognizer] = {}
        self._phrasebooks: dict[str, Phrasebook] = {}
        self.cases_file = settings.data / "cases.jsonl"

    @property
    def toolbox(self) -> Toolbox:
        return self.load(self.settings.pack)

    def load(self, packs: str) -> Toolbox:
        if packs not in self._toolboxes:
            self._toolboxes[packs] = Toolbox.load(packs, self.settings.data, self._outside_packs, self._packs)
        return self._toolboxes[packs]

    @cached_property
    def _outside_packs(self) -> list[Pack]:
        from voice_agent.mcp_pack import mcp_pack

        return [mcp_pack(name, server, self._resources) for name, server in self.settings.mcp.items()]

    @cached_property
    def _llm(self) -> Client:
        from voice_agent.llm.client import Client

        return Client(self.settings)

    @cached_property
    def encoder(self) -> SentenceEncoder:
        return self._resources.enter_context(closing(SentenceEncoder(self.settings.cache, self.settings.threads)))

    def adapter(self, toolbox: Toolbox) -> Path | None:
        fits = self.settings.adapter and whisper_source(self.settings.whisper) == ADAPTABLE
        return toolbox.speech_adapter or BUNDLED_ADAPTER if fits and not self._own_recognizer else None

    @cached_property
    def _own_recognizer(self) -> Recognizer | None:
        name = self.settings.recognizer
        return self._engines.recognizer or (plugins.load("recognizers", name)() if name else None)

    def recognizer(self, toolbox: Toolbox) -> ScoringRecognizer:
        if self._own_recognizer:
            return TakenAtItsWord(self._own_recognizer)
        from voice_agent.speech.recognizer import WhisperRecognizer, WithTheEarsOfAnother

        settings, adapter = self.settings, toolbox.speech_adapter or BUNDLED_ADAPTER
        if adapter not in self._recognizers:
            whisper = partial(WhisperRecognizer, cache=settings.cache, threads=settings.threads)
            chosen = whisper(settings.whisper, adapter=self.adapter(toolbox))
            borrows = chosen.is_larger_than_small and settings.adapter
            self._recognizers[adapter] = (
                WithTheEarsOfAnother(chosen, whisper(ADAPTABLE, adapter=adapter)) if borrows else chosen
            )
        return self._recognizers[adapter]

    def phrasebook(self, toolbox: Toolbox) -> Phrasebook:
        from voice_agent.listening.pack_phrases import phrasebook_for

        if toolbox.name not in self._phrasebooks:
            self._phrasebooks[toolbox.name] = phrasebook_for(
                toolbox, self._fitter(toolbox).examples, self.settings.cache
            )
        return self._phrasebooks[toolbox.name]

    def recognizer_identity(self, toolbox: Toolbox) -> str:
        """Changes whenever the same audio might be heard differently. Of another's recognizer, that is each run."""
        if self._own_recognizer:
            return uuid.uuid4().hex
        folder = ready_model(whisper_source(self.settings.whisper), self.settings.cache, self.adapter(toolbox))
        code = zlib.crc32((Path(__file__).parent / "speech" / "recognizer.py").read_bytes())
        return f"{folder.resolve()} {(folder / 'model.bin').stat().st_mtime_ns} {code}"

    @cached_property
    def narrator(self) -> Narrator:
        from voice_agent.speech.synthesizer import Narrator, OpenJTalk, SystemVoice

        settings = self.settings
        bundled: dict[str, Callable[..., Synthesizer]] = {
            "openjtalk": partial(OpenJTalk, with_silence=False),
            "pyttsx3": SystemVoice,
        }
        own = {name: partial(engine, settings.voice, settings.speed) for name, engine in bundled.items()}
        return Narrator(self._engines.synthesizer or plugins.load("synthesizers", settings.tts, own)())

    def _vad(self) -> Vad:
        vad: Any = self._engines.vad or plugins.load(
            "vads", self.settings.vad, {"silero": SileroVad, "webrtc": WebRtcVad}
        )
        return vad() if isinstance(vad, type) or not hasattr(vad, "probability") else vad

    def close(self) -> None:
        self._resources.close()

    def warm_up(self, toolbox: Toolbox) -> None:
        """Loads the models and runs each once, so that the first turn is as quick as the rest."""
        self.router(toolbox)
        recognizer, yes = self.recognizer(toolbox), self.narrator.render("はい。")
        recognizer.recognize(yes, "")
        if recognizer.sounds(yes) is not None:
            self.phrasebook(toolbox)
        names = dict.fromkeys(
            choice.name(option.value) for _, choice in choices(toolbox) for option in choice.options if option.names
        )
        self.narrator.expect(f"{name}、" for name in islice(names, _NAMES_PREPARED))

    def taught_file(self, pack: str) -> Path:
        return self.settings.data / "examples" / f"{pack}.txt"

    def sources(self, toolbox: Toolbox) -> Iterator[Path]:
        """The files that decide how the packs behave."""
        for name, pack in toolbox.packs.items():
            modules = {
                Path(tool.function.__code__.co_filename).parent
                for tool in pack.tools.values()
                if not tool.outside_schema
            }
            files = [file for folder in modules for file in folder.glob("*.*")]
            yield from filter(Path.is_file, [*files, *pack.example_files(), self.taught_file(name)])
        yield from GENERAL_EXAMPLES

    def fit_router(self, toolbox: Toolbox, extra: Sequence[Example] = ()) -> Router:
        """From the packs' examples, the ones that this user has taught, and `extra`."""
        files = [file for name in toolbox.packs if (file := self.taught_file(name)).is_file()]
        taught = [example for file in files for example in read_examples(file)]
        return self._fitter(toolbox).router([*taught, *extra])

    def _fitter(self, toolbox: Toolbox) -> Fitter:
        if toolbox.name not in self._fitters:
            self._fitters[toolbox.name] = Fitter(toolbox, self.encoder, self.settings.cache)
        return self._fitters[toolbox.name]

    def router(self, toolbox: Toolbox) -> Router:
        if toolbox.name not in self._routers:
            router = self.fit_router(toolbox)
            if self.settings.llm_url and self.settings.router != "local":
                from voice_agent.llm.router import Cascade

                router = Cascade(toolbox, router, self._llm, always=self.settings.router == "llm")
            self._routers[toolbox.name] = router
        return self._routers[toolbox.name]

    def environment(self) -> Environment:
        """The user's data, on a connection of its own."""
        settings = self.settings
        database = Database(settings.data)
        log = TurnLog(database, settings.log_days)
        look = (
            partial(self._llm.look, settings.llm_vision_model)
            if settings.llm_url and settings.llm_vision_model
            else None
        )
        return Environment(
            database,
            log,
            settings.data,
            settings.clock,
            settings.packs,
            settings.tool_timeout,
            look,
            tidiers=self._tidiers,
        )

    @cached_property
    def _tidiers(self) -> dict[str, Callable[[Context, bool], None]]:
        names = self.settings.pack.split(",")  # one by one, since a kiosk's tools may clash with the others'
        return dict(
            item for name in names for item in Toolbox.load(name, self.settings.data, (), self._packs).tidiers.items()
        )

    def conversation(self) -> Conversation:
        environment = self.environment()
        environment.tidy()
        return Conversation(self.toolbox, self.router(self.toolbox), environment)

    def pipeline(
        self,
        conversation: Conversation,
        output: Output | None = None,
        *,
        recognizer: ScoringRecognizer | None = None,
        narrator: Narrator | None = None,
    ) -> Pipeline:
        from voice_agent.listening.pipeline import Pipeline
        from voice_agent.listening.understanding import Understander
        from voice_agent.speech.voice import Voice

        settings, toolbox = self.settings, conversation.toolbox
        has_learnt_its_words = self.adapter(toolbox) and toolbox.speech_adapter
        understander = Understander(
            conversation,
            recognizer or self.recognizer(toolbox),
            partial(self.phrasebook, toolbox),
            "" if has_learnt_its_words else toolbox.vocabulary,
            settings.wake_word,
        )
        voice = Voice(narrator or self.narrator, output)
        return Pipeline(
            conversation,
            self._vad(),
            understander,
            voice,
            starts_early=settings.barge_in,
            keep_audio=settings.keep_audio,
        )
