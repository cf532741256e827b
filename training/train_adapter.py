"""Fits a low-rank adapter for Whisper small. Needs PyTorch.

python -m training.train_adapter DATA OUT.npz

Each clip is put in a new room and noise. The decoder learns its text. The encoder also learns to give the states that
the plain encoder gave for the clean clip, which teaches it far faster than text, and keeps it fit for real voices.
"""

import argparse
import random
from pathlib import Path

import numpy as np
import torch
from faster_whisper.feature_extractor import FeatureExtractor
from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer
from torch import Tensor
from torch.nn import functional

from training.acoustics import in_some_place
from training.adapted_whisper import MODEL, UNSCORED, AdaptedWhisper
from voice_agent.speech.recognizer import spectrogram, tight_window

BATCH = 8
RATES = {"encoder": 1.2e-3, "decoder": 3e-4}
STATES_WEIGHT = 3.0
PROMPT = ("<|startoftranscript|>", "<|ja|>", "<|transcribe|>", "<|notimestamps|>")
Batch = list[tuple[Path, list[int]]]


def batches(folder: Path, tokenizer: Tokenizer, rng: random.Random) -> list[Batch]:
    """One epoch. Clips of one window and like length go together, so that little is padding."""
    by_window: dict[float, Batch] = {}
    for path in sorted(folder.glob("*.npz")):
        with np.load(path) as clip:
            ids = tokenizer.encode(str(clip["text"]), add_special_tokens=False).ids
            by_window.setdefault(tight_window(clip["samples"]), []).append((path, ids))
    groups = [sorted(group, key=lambda item: len(item[1]) + rng.uniform(0, 6)) for group in by_window.values()]
    epoch = [group[start : start + BATCH] for group in groups for start in range(0, len(group) - 3, BATCH)]
    return rng.sample(epoch, len(epoch))


def heard_and_clean(batch: Batch, rng: np.random.Generator) -> tuple[Tensor, Tensor]:
    """Spectrograms of the clips in some place, and the states of the clean clips."""
    stored, extractor = [dict(np.load(path)) for path, _ in batch], FeatureExtractor()
    voices = [clip["samples"] for clip in stored]
    heard = [spectrogram(extractor, in_some_place(voice, rng, voices), tight_window(voice)) for voice in voices]
    return torch.from_numpy(np.stack(heard)), torch.from_numpy(np.stack([clip["states"] for clip in stored])).float()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--epochs", type=int, default=2)
    parser.add_argument("--bfloat16", action="store_true", help="three times faster on a processor that has it")
    options = parser.parse_args()
    torch.manual_seed(0)
    rng, places = random.Random(0), np.random.default_rng(0)
    whisper = AdaptedWhisper(torch.bfloat16 if options.bfloat16 else torch.float32)
    tokenizer = Tokenizer.from_file(hf_hub_download(MODEL, "tokenizer.json"))
    prompt, end = [tokenizer.token_to_id(token) for token in PROMPT], tokenizer.token_to_id("<|endoftext|>")
    steps = [batch for _ in range(options.epochs) for batch in batches(options.data, tokenizer, rng)]
    groups = [
        {"params": [value for name, value in whisper.adapter.items() if name.startswith(side)], "lr": rate}
        for side, rate in RATES.items()
    ]
    optimizer = torch.optim.AdamW(groups, betas=(0.9, 0.98), fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(optimizer, lambda n: min((n + 1) / 20, 1.02 - n / len(steps)))
    averages = np.zeros(2)
    for step, batch in enumerate(steps, 1):
        longest = max(len(ids) for _, ids in batch)
        tokens = torch.tensor([prompt + ids + [end] * (longest - len(ids)) for _, ids in batch])
        targets = torch.tensor([[UNSCORED] * 3 + ids + [end] + [UNSCORED] * (longest - len(ids)) for _, ids in batch])
        heard, clean = heard_and_clean(batch, places)
        with torch.autocast("cpu", torch.bfloat16, enabled=options.bfloat16):
            states = whisper.encode(heard)
            text_loss, states_loss = whisper.text_loss(states, tokens, targets), functional.l1_loss(states, clean)
        (text_loss + STATES_WEIGHT * states_loss).backward()
        torch.nn.utils.clip_grad_norm_(whisper.adapter.values(), 1.0)
        optimizer.step()
        optimizer.zero_grad()
        schedule.step()
        averages += (np.array([text_loss.item(), states_loss.item()]) - averages) / min(step, 40)
        if step % 25 == 0 or step == len(steps):
            print(f"step {step} of {len(steps)}: text {averages[0]:.3f}, states {averages[1]:.3f}", flush=True)
            whisper.save(options.out)


if __name__ == "__main__":
    main()
