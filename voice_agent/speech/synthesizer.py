"""Text to speech, a clause at a time, so that the first plays while the rest are made."""

import contextlib
import io
import sys
import tempfile
import threading
from collections import deque
from collections.abc import Iterable, Iterator
from functools import lru_cache
from pathlib import Path

import numpy as np
import soxr

from voice_agent.audio import RATE, Samples, silence
from voice_agent.audio.files import read_audio
from voice_agent.errors import UserError
from voice_agent.japanese.speakable import clauses, speakable
from voice_agent.speech.engines import Synthesizer

_SECONDS_PER_CHARACTER = 0.19
_AUDIBLE = 0.004
_MARGIN = RATE // 100
_FADE = RATE // 200  # or a clause may begin or end with a click


class Narrator:
    """Says whole replies through a synthesizer."""

    def __init__(self, synthesizer: Synthesizer) -> None:
        self._synthesizer = synthesizer
        self._clause = lru_cache(maxsize=256)(self._trimmed)
        self._busy = threading.Lock()  # the engines keep state, and a server's seats share one
        self._expected: deque[str] = deque()

    def expect(self, texts: Iterable[str]) -> None:
        self._expected.extend(texts)

    def prepare_one(self) -> None:
        """For idle moments: synthesizes the next expected text, so that it is ready when wanted."""
        with contextlib.suppress(IndexError):
            list(self.speak(self._expected.popleft()))

    def speak(self, text: str, pace: float = 1.0) -> Iterator[Samples]:
        return (self._clause(clause, pace) for clause in clauses(speakable(text)))

    @staticmethod
    def seconds(text: str) -> float:
        """About how long the text takes to say. An estimate, so that it is the same whatever the voice."""
        return _SECONDS_PER_CHARACTER * len(speakable(text))

    def render(self, text: str, pace: float = 1.0) -> Samples:
        """The text in one piece, as the engine says it."""
        with self._busy:
            return np.asarray(self._synthesizer.render(text, pace), np.float32)

    def _trimmed(self, clause: str, pace: float) -> Samples:
        samples = self.render(clause, pace)
        audible = np.flatnonzero(np.abs(samples) > _AUDIBLE)
        samples = samples[max(0, audible[0] - _MARGIN) : audible[-1] + _MARGIN] if len(audible) else samples[:0]
        places = np.arange(len(samples), dtype=np.float32)
        samples = samples * np.minimum(np.minimum(places, places[::-1]) / _FADE, 1)
        return np.concatenate([samples, silence(0.1 if clause.endswith("、") else 0.25)])


class OpenJTalk:
    """`voice` is an .htsvoice file; the default is Mei, which pyopenjtalk ships."""

    def __init__(
        self, voice: str | None = None, speed: float = 1.0, half_tones: float = 0.0, *, with_silence: bool = True
    ) -> None:
        """The silence before and after a short clause takes longer to make than its words."""
        import pyopenjtalk
        from pyopenjtalk.htsengine import HTSEngine

        try:
            self._engine = HTSEngine(voice.encode() if voice else pyopenjtalk.DEFAULT_HTS_VOICE)
        except RuntimeError as error:
            raise UserError(f"Cannot load the voice {voice}: Open JTalk needs an .htsvoice file.") from error
        self._speed, self._kept = speed, slice(None) if with_silence else slice(1, -1)
        self._engine.add_half_tone(half_tones)

    def render(self, text: str, pace: float = 1.0) -> Samples:
        import pyopenjtalk

        # Its own Sudachi would map a second copy of the dictionary.
        labels = pyopenjtalk.extract_fullcontext(text, use_sudachi_kanji_yomi=False)[self._kept]
        if not labels:
            return silence(0)
        self._engine.set_speed(self._speed * pace)
        wave = self._engine.synthesize(labels) / 32768
        resampled: Samples = soxr.resample(wave.astype(np.float32), self._engine.get_sampling_frequency(), RATE)
        return resampled / max(1.0, float(np.abs(resampled).max()))


class SystemVoice:
    """The operating system's voices, through pyttsx3. `voice` is part of a voice's name or id."""

    def __init__(self, voice: str | None = None, speed: float = 1.0) -> None:
        import pyttsx3

        try:
            self._engine = pyttsx3.init()
        except (OSError, RuntimeError, ImportError) as error:
            raise UserError(f"No system voices: {error}. On Linux, install espeak-ng.") from error
        wanted = [voice.lower()] if voice else ["japanese", "ja_jp", "ja-jp"]
        voices = self._engine.getProperty("voices")
        chosen = next((v for v in voices if any(w in f"{v.id} {v.name} {v.languages}".lower() for w in wanted)), None)
        if chosen is None:
            raise UserError(f"No system voice matches '{voice or 'Japanese'}'. Install one, or use --tts openjtalk.")
        self._engine.setProperty("voice", chosen.id)
        self._rate = self._engine.getProperty("rate") * speed * 0.8
        self._reads_kanji = sys.platform in ("darwin", "win32")  # eSpeak says "Chinese letter" for each

    def render(self, text: str, pace: float = 1.0) -> Samples:
        import pyopenjtalk

        spoken = text if self._reads_kanji else str(pyopenjtalk.g2p(text, kana=True))
        with tempfile.TemporaryDirectory() as folder, contextlib.redirect_stdout(io.StringIO()):
            path = Path(folder) / "clause.wav"
            self._engine.setProperty("rate", round(self._rate * pace))
            self._engine.save_to_file(spoken, str(path))
            self._engine.runAndWait()
            return read_audio(path)
