"""Whisper on a short window. Padding every clip to 30 seconds is most of a stock pipeline's wait."""

import math
import re
from pathlib import Path
from typing import Any

import numpy as np
from faster_whisper import WhisperModel
from faster_whisper.feature_extractor import FeatureExtractor
from faster_whisper.tokenizer import Tokenizer

from voice_agent.audio import RATE, Samples, is_noisy
from voice_agent.errors import UserError
from voice_agent.models.adapter import KEPT_TOKENS, Adapter
from voice_agent.models.cache import loading, ready_model, whisper_source
from voice_agent.speech.transcript import Transcript

_SHORTEST_WINDOW, _CAREFUL_WINDOW, _LONGEST_WINDOW = 5.0, 8.0, 30.0  # seconds; under 5, Whisper starts to loop
_TAIL = 1.0  # of silence after the speech, without which it does not stop
_TOKENS_PER_SECOND = 10
_MOST_PROMPT_TOKENS = 100
_LOOP = re.compile(r"(\D.{1,30}?)\1{3,}|(\D)\2{9,}|(.{8,40}?)\3{2,}")
_CAREFUL_BEAM, _LONG_SPEECH_BEAM = 5, 3
_SHORT_CLIP = 3.2  # seconds
_LIGHTLY = 0.4
_MOST_TOKENS = 2**16


class WhisperRecognizer:
    def __init__(self, name: str, cache: Path, threads: int, adapter: Adapter | None = None) -> None:
        """An `adapter` has learnt to stop at the end of a tight window. Plain Whisper needs slack and timestamps."""
        self._adapted = adapter is not None
        self._latest: tuple[Samples | None, float, Any] = (None, 0, None)
        self.folder = ready_model(whisper_source(name), cache, adapter)
        with loading(self.folder):
            self._whisper = WhisperModel(str(self.folder), device="cpu", compute_type="int8", cpu_threads=threads)
            self._token_ids = np.load(self.folder / KEPT_TOKENS) if adapter else np.arange(_MOST_TOKENS)
        if not self._whisper.model.is_multilingual:
            raise UserError(f"The Whisper model {name} knows only English.")
        self._tokenizer = Tokenizer(self._whisper.hf_tokenizer, True, task="transcribe", language="ja")

    def recognize(self, samples: Samples, vocabulary: str, *, careful: bool = False) -> list[Transcript]:
        seconds = len(samples) / RATE
        window = max(_CAREFUL_WINDOW if careful else _SHORTEST_WINDOW, seconds + _TAIL * (2 if careful else 1))
        window = tight_window(samples) if self._adapted else window
        beam = _CAREFUL_BEAM if careful else _LONG_SPEECH_BEAM if seconds > _SHORT_CLIP else 1
        results, no_speech = self._decode(samples, vocabulary, window, beam)
        if _LOOP.search(results[0].text) and not careful:
            results, no_speech = self._decode(samples, "", window + 5, 1)
        if no_speech > 0.6 and results[0].confidence < math.exp(-1):
            return []
        return [r for r in results if re.search(r"\w", r.text) and not _is_invented(r.text, vocabulary)]

    def encode(self, samples: Samples, window: float) -> Any:
        return self._whisper.encode(spectrogram(self._whisper.feature_extractor, samples, window))

    def _decode(self, samples: Samples, vocabulary: str, window: float, beam: int) -> tuple[list[Transcript], float]:
        tokenizer, seconds = self._tokenizer, len(samples) / RATE
        if self._latest[0] is not samples or self._latest[1] != window:  # a careful pass reuses the first one's
            self._latest = samples, window, self.encode(samples, window)
        bias = [id for id in tokenizer.encode(vocabulary)[-_MOST_PROMPT_TOKENS:] if id in self._token_ids]
        prompt = [*([tokenizer.sot_prev, *bias] if bias else []), *tokenizer.sot_sequence]
        prompt += [tokenizer.no_timestamps] * self._adapted
        most = min(220, round(seconds * _TOKENS_PER_SECOND) + 8)
        (result,) = self._whisper.model.generate(
            self._latest[2],
            [np.searchsorted(self._token_ids, prompt).tolist()],
            beam_size=beam,
            num_hypotheses=beam,
            max_length=max(2 * most, len(prompt) + most),  # CTranslate2 generates at most half of this
            return_scores=True,
            return_no_speech_prob=True,
        )
        pairs = zip((self._token_ids[ids].tolist() for ids in result.sequences_ids), result.scores, strict=True)
        return [self._transcript(ids, score, seconds) for ids, score in pairs], result.no_speech_prob

    def _transcript(self, ids: Any, score: float, seconds: float) -> Transcript:
        """Keeps segments up to the one that ends with the speech: after that, Whisper repeats itself."""
        words: list[int] = []
        for token in ids:
            if token < self._tokenizer.timestamp_begin:
                words.append(token)
            elif words and (token - self._tokenizer.timestamp_begin) * 0.02 > seconds - 0.55:
                break
        text = self._tokenizer.decode(words).replace("\ufffd", "").strip()
        return Transcript(text, score * len(ids), len(ids) + 1)  # the score is a mean over the tokens


class AdaptedRecognizer:
    """A short or noisy clip needs all that the adapter knows. Long, clear speech is heard better with less of it."""

    def __init__(self, name: str, cache: Path, threads: int, adapter: Adapter) -> None:
        self._whole = WhisperRecognizer(name, cache, threads, adapter)
        self._light = WhisperRecognizer(name, cache, threads, adapter._replace(strength=_LIGHTLY))

    def recognize(self, samples: Samples, vocabulary: str, *, careful: bool = False) -> list[Transcript]:
        is_easy = not careful and len(samples) / RATE > _SHORT_CLIP and not is_noisy(samples)
        return (self._light if is_easy else self._whole).recognize(samples, vocabulary, careful=careful)


def spectrogram(extractor: FeatureExtractor, samples: Samples, window: float) -> Samples:
    """Of the clip at a standard level, padded with silence to `window` seconds."""
    frames = 2 * round(50 * min(window, _LONGEST_WINDOW))
    padded = np.zeros(frames * 160, np.float32)
    padded[: len(samples)] = samples[: len(padded)] * (0.5 / max(float(np.abs(samples).max()), 0.005))
    return extractor(padded)[:, :frames]


def tight_window(samples: Samples) -> float:
    """The window that an adapter is trained for: half a second or a little more beyond the clip."""
    return max(2.5, math.ceil(2 * len(samples) / RATE + 1) / 2)


def _is_invented(text: str, vocabulary: str) -> bool:
    """A loop, or the prompt read back, is what Whisper makes of noise."""
    return bool(_LOOP.search(text)) or (text.count("、") >= 2 and text.strip("。、") in vocabulary)
