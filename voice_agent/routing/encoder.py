"""Sentence embeddings: the meaning half of the router's features."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import chain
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
            # Waking a second thread costs more than it saves on one utterance, so threads only share out batches.
            self._model = ctranslate2.Encoder(str(folder), compute_type="int8", inter_threads=threads, intra_threads=1)
        self._pool = ThreadPoolExecutor(threads)

    def close(self) -> None:
        self._pool.shutdown()

    def embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """One unit vector for each text."""
        tokens = [self._tokenizer.encode(text).ids for text in texts]
        by_length = sorted(range(len(tokens)), key=lambda index: len(tokens[index]))  # so that little is padding
        batches = [by_length[start : start + _BATCH] for start in range(0, len(by_length), _BATCH)]

        def means(batch: list[int]) -> list[NDArray[np.float32]]:
            states = np.array(self._model.forward_batch([tokens[i] for i in batch]).last_hidden_state)
            return [its[: len(tokens[i])].mean(axis=0) for i, its in zip(batch, states, strict=True)]

        results = self._pool.map(means, batches) if len(batches) > 1 else map(means, batches)
        vectors = dict(zip(by_length, chain.from_iterable(results), strict=True))
        stacked = np.stack([vectors[index] for index in range(len(texts))])
        return np.asarray(stacked / np.linalg.norm(stacked, axis=1, keepdims=True), np.float32)
