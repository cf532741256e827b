"""Fits a low-rank adapter for Whisper's decoder. The encoder stays frozen, which keeps it fit for real voices.

python -m training.train_adapter DATA OUT.npz; needs PyTorch.
"""

import argparse
import random
from pathlib import Path

import numpy as np
import torch
from huggingface_hub import hf_hub_download
from safetensors import safe_open
from tokenizers import Tokenizer
from torch import Tensor
from torch.nn import functional

MODEL, LAYERS, HEADS = "openai/whisper-small", 12, 12
RANK, BATCH = 16, 12
PROMPT = ("<|startoftranscript|>", "<|ja|>", "<|transcribe|>", "<|notimestamps|>")
UNSCORED = -100


class Decoder:
    def __init__(self, precision: torch.dtype) -> None:
        with safe_open(hf_hub_download(MODEL, "model.safetensors"), framework="pt") as file:
            names = [name for name in file.keys() if name.startswith("model.decoder.")]  # noqa: SIM118
            self.weights = {name.removeprefix("model.decoder."): file.get_tensor(name) for name in names}
        self.adapter: dict[str, Tensor] = {}
        for name, weight in self.weights.items():
            if name.startswith("layers.") and weight.ndim == 2:
                self.weights[name] = weight.to(precision)
                self.adapter[f"{name}.down"] = (
                    torch.randn(RANK, weight.shape[1]) / weight.shape[1] ** 0.5
                ).requires_grad_()
                self.adapter[f"{name}.up"] = torch.zeros(weight.shape[0], RANK, requires_grad=True)

    def _linear(self, x: Tensor, name: str) -> Tensor:
        low = functional.linear(x, self.adapter[f"{name}.weight.down"])
        full = functional.linear(x, self.weights[f"{name}.weight"], self.weights.get(f"{name}.bias"))
        return full + functional.linear(low, self.adapter[f"{name}.weight.up"])

    def _norm(self, x: Tensor, name: str) -> Tensor:
        return functional.layer_norm(x, x.shape[-1:], self.weights[f"{name}.weight"], self.weights[f"{name}.bias"])

    def _attend(self, x: Tensor, name: str, audio: Tensor | None = None) -> Tensor:
        x = self._norm(x, f"{name}_layer_norm")
        sources = {"q": x, "k": x if audio is None else audio, "v": x if audio is None else audio}
        q, k, v = (
            self._linear(s, f"{name}.{p}_proj").unflatten(2, (HEADS, -1)).transpose(1, 2) for p, s in sources.items()
        )
        mixed = functional.scaled_dot_product_attention(q, k, v, is_causal=audio is None)
        return self._linear(mixed.transpose(1, 2).flatten(2), f"{name}.out_proj")

    def loss(self, audio: Tensor, tokens: Tensor, targets: Tensor) -> Tensor:
        embeddings = self.weights["embed_tokens.weight"]
        x = embeddings[tokens] + self.weights["embed_positions.weight"][: tokens.shape[1]]
        for layer in (f"layers.{index}" for index in range(LAYERS)):
            x = x + self._attend(x, f"{layer}.self_attn")
            x = x + self._attend(x, f"{layer}.encoder_attn", audio)
            hidden = functional.gelu(self._linear(self._norm(x, f"{layer}.final_layer_norm"), f"{layer}.fc1"))
            x = x + self._linear(hidden, f"{layer}.fc2")
        scored = targets != UNSCORED
        return functional.cross_entropy(self._norm(x[scored], "layer_norm") @ embeddings.T, targets[scored])

    def save(self, path: Path) -> None:
        arrays = {f"model.decoder.{name}": value.detach().half().numpy() for name, value in self.adapter.items()}
        np.savez_compressed(path, **arrays)


def batches(folder: Path, tokenizer: Tokenizer, rng: random.Random) -> list[list[tuple[Path, list[int]]]]:
    """One epoch. Clips of one window and like length go together, so that little is padding."""
    by_window: dict[int, list[tuple[Path, list[int]]]] = {}
    for path in sorted(folder.glob("*.npz")):
        with np.load(path) as clip:
            ids = tokenizer.encode(str(clip["text"]), add_special_tokens=False).ids
        by_window.setdefault(path.stat().st_size // 20_000, []).append((path, ids))
    groups = [sorted(group, key=lambda item: len(item[1]) + rng.uniform(0, 4)) for group in by_window.values()]
    epoch = [group[start : start + BATCH] for group in groups for start in range(0, len(group) - 3, BATCH)]
    return rng.sample(epoch, len(epoch))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--epochs", type=int, default=1)
    parser.add_argument("--rate", type=float, default=5e-4)
    parser.add_argument("--bfloat16", action="store_true", help="faster on a processor that has it")
    options = parser.parse_args()
    torch.manual_seed(0)
    rng, decoder = random.Random(0), Decoder(torch.bfloat16 if options.bfloat16 else torch.float32)
    tokenizer = Tokenizer.from_file(hf_hub_download(MODEL, "tokenizer.json"))
    prompt, end = [tokenizer.token_to_id(token) for token in PROMPT], tokenizer.token_to_id("<|endoftext|>")
    steps = [batch for _ in range(options.epochs) for batch in batches(options.data, tokenizer, rng)]
    optimizer = torch.optim.AdamW(decoder.adapter.values(), options.rate, betas=(0.9, 0.98), fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(optimizer, lambda n: min((n + 1) / 20, 1.02 - n / len(steps)))
    average = 0.0
    for step, batch in enumerate(steps, 1):
        longest = max(len(ids) for _, ids in batch)
        audio = torch.from_numpy(np.stack([np.load(path)["states"] for path, _ in batch])).float()
        tokens = torch.tensor([prompt + ids + [end] * (longest - len(ids)) for _, ids in batch])
        targets = torch.tensor([[UNSCORED] * 3 + ids + [end] + [UNSCORED] * (longest - len(ids)) for _, ids in batch])
        with torch.autocast("cpu", torch.bfloat16, enabled=options.bfloat16):
            loss = decoder.loss(audio, tokens, targets)
        loss.backward()  # type: ignore[no-untyped-call]
        torch.nn.utils.clip_grad_norm_(decoder.adapter.values(), 1.0)
        optimizer.step()
        optimizer.zero_grad()
        schedule.step()
        average += (loss.item() - average) / min(step, 20)
        if step % 25 == 0 or step == len(steps):
            print(f"step {step} of {len(steps)}: loss {average:.3f}", flush=True)
            decoder.save(options.out)


if __name__ == "__main__":
    main()
