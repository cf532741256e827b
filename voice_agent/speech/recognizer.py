"""Whisper on a short window. Padding every clip to 30 seconds is most of a stock pipeline's wait."""

import math
import re
import unicodedata
from collections import deque
from pathlib import Path
from typing import Any

import numpy as np
from faster_whisper import WhisperModel
from faster_whisper.feature_extractor import FeatureExtractor
from faster_whisper.tokenizer import Tokenizer

from voice_agent.audio import RATE, Samples, silence
from voice_agent.errors import UserError
from voice_agent.models.cache import KEPT_TOKENS, loading, ready_model, whisper_source
from voice_agent.speech.phoneme_head import STATE_SAMPLES, PhonemeHead, Scores
from voice_agent.speech.transcript import Transcript

_SHORTEST_WINDOW, _CAREFUL_WINDOW, _LONGEST_WINDOW = 5.0, 8.0, 30.0  # seconds; under 5, Whisper starts to loop
_TAIL = 1.0  # of silence after the speech, without which it does not stop
_TIGHT_TAIL = 0.2
_TOKENS_PER_SECOND = 10
_MOST_PROMPT_TOKENS = 100
_LOOP = re.compile(r"(\D.{1,30}?)\1{3,}|(\D)\2{9,}|(.{8,40}?)\3{2,}")
_CAREFUL_BEAM = 4
_CLIPS_REMEMBERED = 6
_SMALL_STATE_SIZE = 768
_MOST_TOKENS = 2**16


class WhisperRecognizer:
    def __init__(self, name: str, cache: Path, threads: int, adapter: Path | None = None) -> None:
        """An `adapter` has learnt to stop at the end of a tight window. Plain Whisper needs slack and timestamps."""
        self._adapted = adapter is not None
        self._head = PhonemeHead.of(adapter) if adapter else None
        self._encoded: deque[tuple[Samples, float, Any]] = deque(maxlen=_CLIPS_REMEMBERED)
        folder = ready_model(whisper_source(name), cache, adapter)
        with loading(folder):
            self._whisper = WhisperModel(str(folder), device="cpu", compute_type="int8", cpu_threads=threads)
            self._token_ids = np.load(folder / KEPT_TOKENS) if adapter else np.arange(_MOST_TOKENS)
        if not self._whisper.model.is_multilingual:
            raise UserError(f"The Whisper model {name} knows only English.")
        self._tokenizer = Tokenizer(self._whisper.hf_tokenizer, True, task="transcribe", language="ja")
        self.is_larger_than_small = self.encode(silence(0.1), 0.1).shape[-1] > _SMALL_STATE_SIZE

    def sounds(self, samples: Samples) -> Scores | None:
        if self._head is None:
            return None
        return self._head(np.array(self.encode(samples, self._window(samples)))[0, : len(samples) // STATE_SAMPLES])

    def recognize(self, samples: Samples, vocabulary: str, *, careful: bool = False) -> list[Transcript]:
        window, beam = self._window(samples, careful=careful), _CAREFUL_BEAM if careful else 1
        results, no_speech = self._decode(samples, vocabulary, window, beam)
        if _LOOP.search(results[0].text) and not careful:
            results, no_speech = self._decode(samples, "", window + 5, 1)
        if no_speech > 0.6 and results[0].confidence < math.exp(-1):
            return []
        return [r for r in results if re.search(r"\w", r.text) and not _is_invented(r.text, vocabulary)]

    def _window(self, samples: Samples, *, careful: bool = False) -> float:
        seconds = len(samples) / RATE
        if self._head:
            return seconds + _TIGHT_TAIL
        if self.is_larger_than_small:  # these fall apart on any other
            return _LONGEST_WINDOW
        return max(_CAREFUL_WINDOW, seconds + 2 * _TAIL) if careful else max(_SHORTEST_WINDOW, seconds + _TAIL)

    def encode(self, samples: Samples, window: float) -> Any:
        """Each pass over a clip reuses the first one's work, though other seats' clips come between."""
        for clip, its_window, states in self._encoded:
            if clip is samples and its_window == window:
                return states
        states = self._whisper.encode(spectrogram(self._whisper.feature_extractor, samples, window))
        self._encoded.append((samples, window, states))
        return states

    def _decode(self, samples: Samples, vocabulary: str, window: float, beam: int) -> tuple[list[Transcript], float]:
        tokenizer, seconds = self._tokenizer, len(samples) / RATE
        bias = [id for id in tokenizer.encode(vocabulary)[-_MOST_PROMPT_TOKENS:] if id in self._token_ids]
        prompt = [*([tokenizer.sot_prev, *bias] if bias else []), *tokenizer.sot_sequence]
        prompt += [tokenizer.no_timestamps] * self._adapted
        most = min(220, round(seconds * _TOKENS_PER_SECOND) + 8)
        (result,) = self._whisper.model.generate(
            self.encode(samples, window),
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
        text = unicodedata.normalize("NFKC", self._tokenizer.decode(words)).replace("\ufffd", "").strip()
        return Transcript(text, score * len(ids), len(ids) + 1)  # the score is a mean over the tokens


class WithTheEarsOfAnother:
    """A larger Whisper spells better, but only the adapted one has a phoneme head to check its numbers."""

    def __init__(self, larger: WhisperRecognizer, adapted: WhisperRecognizer) -> None:
        self.recognize, self.sounds = larger.recognize, adapted.sounds


def spectrogram(extractor: FeatureExtractor, samples: Samples, window: float) -> Samples:
    """Of the clip at a standard level, padded with silence to `window` seconds."""
    frames = 2 * round(50 * min(window, _LONGEST_WINDOW))
    padded = np.zeros(frames * 160, np.float32)
    padded[: len(samples)] = samples[: len(padded)] * (0.5 / max(float(np.abs(samples).max()), 0.005))
    return extractor(padded)[:, :frames]


def _is_invented(text: str, vocabulary: str) -> bool:
    """A loop, or the prompt read back, is what Whisper makes of noise."""
    return bool(_LOOP.search(text)) or (text.count("、") >= 2 and text.strip("。、") in vocabulary)
