"""Whisper small in PyTorch, frozen, with a low-rank adapter beside each of its layers' matrices, and a phoneme head."""

from itertools import chain
from pathlib import Path

import numpy as np
import torch
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file
from torch import Tensor
from torch.nn import functional

from training.speech.frozen import FrozenMatrix
from voice_agent.models.cache import ADAPTABLE, REVISIONS
from voice_agent.speech.phoneme_head import DILATIONS, WIDTH
from voice_agent.speech.phonemes import PHONEMES

_LAYERS, _HEADS, _STATE_SIZE, _HEAD_SIZE = 12, 12, 768, 256
_RANKS = {"encoder": 16, "decoder": 8}
UNSCORED = -100


def whisper_file(name: str) -> str:
    return hf_hub_download(ADAPTABLE, name, revision=REVISIONS[ADAPTABLE])


class AdaptedWhisper:
    def __init__(self, kept_tokens: list[int]) -> None:
        """Tokens are numbered by their place in `kept_tokens`."""
        stored = load_file(whisper_file("model.safetensors"))
        self._weights = {name.removeprefix("model."): weight for name, weight in stored.items()}
        self._frozen: dict[str, FrozenMatrix] = {}
        self.learnt: dict[str, Tensor] = {}
        for name in [name for name, weight in self._weights.items() if ".layers." in name and weight.ndim == 2]:
            (rows, columns), rank = self._weights[name].shape, _RANKS[name.partition(".")[0]]
            self._frozen[name] = FrozenMatrix(self._weights.pop(name))
            self.learnt[f"model.{name}.down"] = torch.randn(rank, columns) / columns**0.5
            self.learnt[f"model.{name}.up"] = torch.zeros(rows, rank)
        self._vocabulary = self._weights.pop("decoder.embed_tokens.weight")[kept_tokens]
        layers = {
            "in": torch.nn.Conv1d(_STATE_SIZE, _HEAD_SIZE, 1),
            "out": torch.nn.Conv1d(_HEAD_SIZE, len(PHONEMES), 1),
        }
        layers |= {str(dilation): torch.nn.Conv1d(_HEAD_SIZE, _HEAD_SIZE, WIDTH) for dilation in DILATIONS}
        for name, layer in layers.items():
            self.learnt |= {f"head.{name}.{part}": value.detach() for part, value in layer.named_parameters()}
        for value in self.learnt.values():
            value.requires_grad_()

    def _linear(self, x: Tensor, name: str) -> Tensor:
        rows, (down, up) = x.flatten(0, 1), (self.learnt[f"model.{name}.weight.{half}"] for half in ("down", "up"))
        full = self._frozen[f"{name}.weight"](rows, self._weights.get(f"{name}.bias"))
        return full.addmm_(rows @ down.T, up.T).unflatten(0, x.shape[:2])

    def _norm(self, x: Tensor, name: str) -> Tensor:
        return functional.layer_norm(x, x.shape[-1:], self._weights[f"{name}.weight"], self._weights[f"{name}.bias"])

    def _attend(self, x: Tensor, name: str, audio: Tensor | None = None, *, causal: bool = False) -> Tensor:
        x = self._norm(x, f"{name}_layer_norm")
        sources = {"q": x, "k": x if audio is None else audio, "v": x if audio is None else audio}
        q, k, v = (
            self._linear(s, f"{name}.{p}_proj").unflatten(2, (_HEADS, -1)).transpose(1, 2) for p, s in sources.items()
        )
        mixed = functional.scaled_dot_product_attention(q, k, v, is_causal=causal)
        return self._linear(mixed.transpose(1, 2).flatten(2), f"{name}.out_proj")

    def _feed_forward(self, x: Tensor, layer: str) -> Tensor:
        hidden = functional.gelu(self._linear(self._norm(x, f"{layer}.final_layer_norm"), f"{layer}.fc1"))
        return self._linear(hidden, f"{layer}.fc2")

    def encode(self, x: Tensor) -> Tensor:
        for name, stride in (("encoder.conv1", 1), ("encoder.conv2", 2)):
            x = functional.conv1d(x, self._weights[f"{name}.weight"], self._weights[f"{name}.bias"], stride, padding=1)
            x = functional.gelu(x)
        x = x.transpose(1, 2).contiguous() + self._weights["encoder.embed_positions.weight"][: x.shape[2]]
        for layer in (f"encoder.layers.{index}" for index in range(_LAYERS)):
            x = x + self._attend(x, f"{layer}.self_attn")
            x = x + self._feed_forward(x, layer)
        return self._norm(x, "encoder.layer_norm")

    def text_loss(self, states: Tensor, tokens: Tensor, targets: Tensor) -> Tensor:
        x = self._vocabulary[tokens] + self._weights["decoder.embed_positions.weight"][: tokens.shape[1]]
        for layer in (f"decoder.layers.{index}" for index in range(_LAYERS)):
            x = x + self._attend(x, f"{layer}.self_attn", causal=True)
            x = x + self._attend(x, f"{layer}.encoder_attn", states)
            x = x + self._feed_forward(x, layer)
        scored = targets != UNSCORED
        logits = self._norm(x[scored], "decoder.layer_norm") @ self._vocabulary.T
        return functional.cross_entropy(logits, targets[scored])

    def phoneme_loss(self, states: Tensor, said: list[list[int]], lengths: list[int]) -> Tensor:
        """`lengths` counts each clip's states, without its padding."""

        def convolve(x: Tensor, name: str, dilation: int = 1) -> Tensor:
            weight, bias = (self.learnt[f"head.{name}.{part}"] for part in ("weight", "bias"))
            return functional.conv1d(functional.dropout(x, 0.1), weight, bias, padding="same", dilation=dilation)

        x = convolve(states.mT * (torch.arange(states.shape[1]) < torch.tensor(lengths)[:, None, None]), "in")
        for dilation in DILATIONS:
            x = x + convolve(x.relu(), str(dilation), dilation)
        scores = convolve(x.relu(), "out").log_softmax(1).permute(2, 0, 1)
        targets, counts = torch.tensor(list(chain(*said)), dtype=torch.long), list(map(len, said))
        return functional.ctc_loss(scores, targets, lengths, counts, reduction="sum", zero_infinity=True) / max(
            sum(counts), 9
        )

    def save(self, path: Path) -> None:
        np.savez_compressed(path, **{name: value.detach().half().numpy() for name, value in self.learnt.items()})
