"""Fits the adapter and its phoneme head.

The decoder learns each clip's text, and the head its phonemes. The encoder also learns to give the states that the
plain encoder gave for the clean clip, which teaches it far faster than text, and keeps it fit for real voices.
"""

import os
import random
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from itertools import batched, islice
from pathlib import Path

import numpy as np
import torch
from faster_whisper.feature_extractor import FeatureExtractor
from tokenizers import Tokenizer
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from training.speech.adapted_whisper import UNSCORED, AdaptedWhisper, whisper_file
from training.speech.batches import Lesson, batches
from training.speech.clips import Clip
from voice_agent.audio import RATE
from voice_agent.models.convert import japanese_tokens
from voice_agent.speech.phoneme_head import STATE_SAMPLES
from voice_agent.speech.phonemes import ENDS, PHONEMES, phonemes
from voice_agent.speech.recognizer import spectrogram

_RATES = {"model.encoder": 1.0e-3, "model.decoder": 3e-4, "head": 1e-3}
_WEIGHTS = torch.tensor([1.0, 1.0, 2.0])  # of the losses: text, phonemes, states
_BATCHES_A_STEP = 2  # each on a core of its own
_PROMPT = ("<|startoftranscript|>", "<|ja|>", "<|transcribe|>", "<|notimestamps|>")
_SAVED_EVERY = 50


class Fitting:
    def __init__(self, shares: Mapping[Path, float]) -> None:
        torch.manual_seed(0)
        torch.set_num_threads(1)
        self._shares, self._extractor = shares, FeatureExtractor()
        self._tokenizer = Tokenizer.from_file(whisper_file("tokenizer.json"))
        kept = japanese_tokens(self._tokenizer)
        self._places = {token: place for place, token in enumerate(kept)}
        self.whisper = AdaptedWhisper(kept)
        self._learnt = list(self.whisper.learnt.values())

    def _of(self, side: str) -> list[Tensor]:
        return [value for name, value in self.whisper.learnt.items() if name.startswith(side)]

    def run(self, steps: int, checkpoint: Path) -> None:
        """Goes on from `checkpoint`, if there is one."""
        optimizer = torch.optim.AdamW([{"params": self._of(side)} for side in _RATES], betas=(0.9, 0.98), fused=True)
        done, averages = 0, torch.zeros(len(_WEIGHTS))
        if checkpoint.exists():
            done, learnt, state = torch.load(checkpoint)
            optimizer.load_state_dict(state)
            for value, saved in zip(self._learnt, learnt, strict=True):
                value.data.copy_(saved)
        else:
            self._start_the_head()
        stream = islice(batched(batches(self._shares, done), _BATCHES_A_STEP, strict=False), steps - done)
        with ThreadPoolExecutor(os.process_cpu_count()) as threads:
            for step, group in enumerate(stream, done + 1):
                for part, rate in zip(optimizer.param_groups, _RATES.values(), strict=True):
                    part["lr"] = rate * min(step / 30, 1, 1.5 * (1.01 - step / steps))
                losses, gradients = zip(*threads.map(self._gradients, group), strict=True)
                for value, each in zip(self._learnt, zip(*gradients, strict=True), strict=True):
                    value.grad = sum(each[1:], each[0])
                torch.nn.utils.clip_grad_norm_(self._learnt, 1.0)
                optimizer.step()
                averages += (torch.stack(losses).mean(0) - averages) / min(step - done, 40)
                if step % _SAVED_EVERY == 0 or step == steps:
                    print(
                        "step {} of {}: text {:.3f}, phonemes {:.3f}, states {:.3f}".format(step, steps, *averages),
                        flush=True,
                    )
                    torch.save((step, self._learnt, optimizer.state_dict()), checkpoint.with_suffix(".partial"))
                    checkpoint.with_suffix(".partial").replace(checkpoint)

    def _start_the_head(self) -> None:
        """On the plain encoder's stored states, so that a head that knows nothing does not pull the encoder about."""
        clips = [Clip.load(path) for folder in self._shares for path in sorted(folder.glob("*.npz"))]
        groups = list(
            batched(sorted((c for c in clips if len(c.states)), key=lambda c: len(c.states)), 8, strict=False)
        )
        optimizer = torch.optim.AdamW(self._of("head"), _RATES["head"])
        for group in random.Random(0).sample(groups * 2, 2 * len(groups)):
            states = pad_sequence([torch.from_numpy(clip.states).float() for clip in group], batch_first=True)
            said = [[*phonemes(clip.kana), PHONEMES.index(ENDS)] for clip in group]
            self.whisper.phoneme_loss(states, said, [len(clip.states) for clip in group]).backward()
            torch.nn.utils.clip_grad_norm_(self._of("head"), 1.0)
            optimizer.step()
            optimizer.zero_grad()

    def _gradients(self, batch: list[Lesson]) -> tuple[Tensor, tuple[Tensor, ...]]:
        longest = max(len(lesson.samples) for lesson in batch)
        window = longest / RATE + np.random.default_rng(longest).uniform(0.04, 0.3)
        heard = np.stack([spectrogram(self._extractor, lesson.samples, window) for lesson in batch])
        states = self.whisper.encode(torch.from_numpy(heard))
        lengths = [len(lesson.samples) // STATE_SAMPLES for lesson in batch]
        differences = [
            (its[: len(lesson.states)] - torch.from_numpy(lesson.states)).abs().mean()
            for its, lesson in zip(states, batch, strict=True)
            if len(lesson.states)
        ]
        losses = torch.stack(
            [
                self.whisper.text_loss(states, *self._tokens(batch)),
                self.whisper.phoneme_loss(states, [lesson.phonemes for lesson in batch], lengths),
                sum(differences, torch.zeros(())) / len(batch),
            ]
        )
        return losses.detach(), torch.autograd.grad(losses @ _WEIGHTS, self._learnt)

    def _tokens(self, batch: list[Lesson]) -> tuple[Tensor, Tensor]:
        """What the decoder is given, and what it should give at each place."""
        *prompt, end = (self._places[self._tokenizer.token_to_id(token)] for token in (*_PROMPT, "<|endoftext|>"))
        texts = [self._tokenizer.encode(lesson.text, add_special_tokens=False).ids for lesson in batch]
        texts = [[self._places[token] for token in text if token in self._places] for text in texts]
        given = pad_sequence([torch.tensor(prompt + text) for text in texts], True, end)
        wanted = [torch.tensor([UNSCORED] * (len(prompt) - 1) + text + [end]) for text in texts]
        return given, pad_sequence(wanted, True, UNSCORED)
