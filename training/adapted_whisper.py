"""Whisper small in PyTorch, frozen, with a low-rank adapter beside each of its layers' matrices."""

from pathlib import Path

import numpy as np
import torch
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file
from torch import Tensor
from torch.nn import functional

MODEL, LAYERS, HEADS, RANK = "openai/whisper-small", 12, 12, 16
# At full strength, the adapter fits its one synthetic speaker, and hears every other voice worse.
STRENGTHS = {"encoder": 0.4, "decoder": 0.8}
UNSCORED = -100


class AdaptedWhisper:
    def __init__(self, precision: torch.dtype) -> None:
        stored = load_file(hf_hub_download(MODEL, "model.safetensors"))
        self.weights = {name.removeprefix("model."): weight for name, weight in stored.items()}
        self.adapter: dict[str, Tensor] = {}
        for name, weight in self.weights.items():
            if ".layers." in name and weight.ndim == 2:
                rows, columns = weight.shape
                self.weights[name] = weight.to(precision)
                self.adapter[f"{name}.down"] = (torch.randn(RANK, columns) / columns**0.5).requires_grad_()
                self.adapter[f"{name}.up"] = torch.zeros(rows, RANK, requires_grad=True)
        self._vocabulary = self.weights["decoder.embed_tokens.weight"].to(precision)

    def _linear(self, x: Tensor, name: str) -> Tensor:
        low = functional.linear(x, self.adapter[f"{name}.weight.down"])
        full = functional.linear(x, self.weights[f"{name}.weight"], self.weights.get(f"{name}.bias"))
        return full.flatten(0, 1).addmm(low.flatten(0, 1), self.adapter[f"{name}.weight.up"].T).view_as(full)

    def _norm(self, x: Tensor, name: str) -> Tensor:
        normal = functional.layer_norm(x, x.shape[-1:], self.weights[f"{name}.weight"], self.weights[f"{name}.bias"])
        return normal.to(self._vocabulary.dtype)

    def _attend(self, x: Tensor, name: str, audio: Tensor | None = None, *, causal: bool = False) -> Tensor:
        x = self._norm(x, f"{name}_layer_norm")
        sources = {"q": x, "k": x if audio is None else audio, "v": x if audio is None else audio}
        q, k, v = (
            self._linear(s, f"{name}.{p}_proj").unflatten(2, (HEADS, -1)).transpose(1, 2) for p, s in sources.items()
        )
        scores = q / q.shape[-1] ** 0.5 @ k.mT  # PyTorch's fused attention is slow in bfloat16 on a CPU
        mixed = (scores + torch.full_like(scores, -torch.inf).triu(1) if causal else scores).softmax(-1) @ v
        return self._linear(mixed.transpose(1, 2).flatten(2), f"{name}.out_proj")

    def _feed_forward(self, x: Tensor, layer: str) -> Tensor:
        hidden = functional.gelu(self._linear(self._norm(x, f"{layer}.final_layer_norm"), f"{layer}.fc1"))
        return self._linear(hidden, f"{layer}.fc2")

    def encode(self, x: Tensor) -> Tensor:
        for name, stride in (("encoder.conv1", 1), ("encoder.conv2", 2)):
            x = functional.conv1d(x, self.weights[f"{name}.weight"], self.weights[f"{name}.bias"], stride, padding=1)
            x = functional.gelu(x)
        x = x.transpose(1, 2).contiguous() + self.weights["encoder.embed_positions.weight"][: x.shape[2]]
        for layer in (f"encoder.layers.{index}" for index in range(LAYERS)):
            x = x + self._attend(x, f"{layer}.self_attn")
            x = x + self._feed_forward(x, layer)
        return self._norm(x, "encoder.layer_norm")

    def text_loss(self, audio: Tensor, tokens: Tensor, targets: Tensor) -> Tensor:
        x = self.weights["decoder.embed_tokens.weight"][tokens]
        x = x + self.weights["decoder.embed_positions.weight"][: tokens.shape[1]]
        for layer in (f"decoder.layers.{index}" for index in range(LAYERS)):
            x = x + self._attend(x, f"{layer}.self_attn", causal=True)
            x = x + self._attend(x, f"{layer}.encoder_attn", audio)
            x = x + self._feed_forward(x, layer)
        scored = targets != UNSCORED
        logits = self._norm(x[scored], "decoder.layer_norm") @ self._vocabulary.T
        return functional.cross_entropy(logits, targets[scored])

    def save(self, path: Path) -> None:
        arrays = {}
        for name, value in self.adapter.items():
            strength = STRENGTHS[name.partition(".")[0]] if name.endswith(".up") else 1
            arrays[f"model.{name}"] = (strength * value).detach().half().numpy()
        np.savez_compressed(path, **arrays)
