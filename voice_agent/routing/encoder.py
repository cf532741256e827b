"""Sentence embeddings: the meaning half of the router's features."""

from collections.abc import Sequence
from pathlib import Path

import ctranslate2
import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from voice_agent.models.cache import SENTENCE_ENCODER, loading, ready_model

_BATCH = 32


class SentenceEncoder:
    def __init__(self, cache: Path, threads: int) -> None:
        folder = ready_model(SENTENCE_ENCODER, cache)
        with loading(folder):
            self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
            self._model = ctranslate2.Encoder(str(folder), compute_type="int8", intra_threads=threads)

    def embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """One unit vector for each text."""
        tokens = [self._tokenizer.encode(text).ids for text in texts]
        # Texts of one length go together, so that no padding is computed or averaged in.
        by_length: dict[int, list[int]] = {}
        for index, ids in enumerate(tokens):
            by_length.setdefault(len(ids), []).append(index)
        vectors: dict[int, NDArray[np.float32]] = {}
        for indices in by_length.values():
            for start in range(0, len(indices), _BATCH):
                batch = indices[start : start + _BATCH]
                states = np.array(self._model.forward_batch([tokens[i] for i in batch]).last_hidden_state)
                vectors.update(zip(batch, states.mean(axis=1), strict=True))
        stacked = np.stack([vectors[index] for index in range(len(texts))])
        return np.asarray(stacked / np.linalg.norm(stacked, axis=1, keepdims=True), np.float32)
