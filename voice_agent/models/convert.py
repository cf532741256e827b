"""Fills CTranslate2 model specs from Hugging Face safetensors with NumPy alone, so no PyTorch is needed."""

import json
import re
import shutil
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import ml_dtypes  # noqa: F401 (teaches NumPy bfloat16)
import numpy as np
from ctranslate2 import specs
from safetensors import safe_open
from tokenizers import Tokenizer

from voice_agent.errors import UserError
from voice_agent.models.cache import KEPT_TOKENS, weight_files


class _Weights:
    """Reads one tensor at a time and quantizes it at once, so the float model is never in memory whole."""

    def __init__(self, folder: Path, adapter: Path | None) -> None:
        self._files = {name: file for file in weight_files(folder) for name in safe_open(file, framework="np").keys()}  # noqa: SIM118
        self.adapter = dict(np.load(adapter)) if adapter else {}

    def _open(self, name: str) -> Any:
        """Anew each time: pages of a file that stays mapped count towards the process's memory."""
        if name not in self._files:
            raise UserError(f"The checkpoint lacks {name}. Is one of its .safetensors files missing?")
        return safe_open(self._files[name], framework="np")

    def __getitem__(self, name: str) -> Any:
        with self._open(name) as file:
            weight = file.get_tensor(name).astype(np.float32, copy=False)
        if f"{name}.up" in self.adapter:
            up, down = (self.adapter[f"{name}.{half}"].astype(np.float32) for half in ("up", "down"))
            weight += up @ down
        return weight

    def rows(self, name: str, indices: list[int]) -> Any:
        with self._open(name) as file:
            table = file.get_slice(name)
            return np.concatenate([table[index : index + 1] for index in indices])

    def matrix(self, spec: Any, weight: Any) -> None:
        peak = np.maximum(weight.max(axis=1), -weight.min(axis=1))
        spec.weight_scale = (127 / np.where(peak == 0, 127, peak)).astype(np.float32)
        weight *= spec.weight_scale[:, None]
        spec.weight = np.rint(weight, out=weight).astype(np.int8)

    def linear(self, spec: Any, *names: str) -> None:
        weights = [self[f"{name}.weight"] for name in names]
        # Whisper's key projections have no bias.
        biases = [
            np.zeros(len(weight), np.float32) if name.endswith("k_proj") else self[f"{name}.bias"]
            for name, weight in zip(names, weights, strict=True)
        ]
        self.matrix(spec, np.concatenate(weights))
        spec.bias = np.concatenate(biases)

    def norm(self, spec: Any, name: str) -> None:
        spec.gamma, spec.beta = self[f"{name}.weight"], self[f"{name}.bias"]


def convert(source: Path, target: Path, adapter: Path | None = None) -> None:
    """Writes the int8 CTranslate2 form of a Whisper or BERT checkpoint, with a low-rank `adapter` merged in."""
    config = json.loads((source / "config.json").read_bytes())
    build = {"whisper": _whisper, "bert": _bert}.get(config.get("model_type"))
    if build is None:
        raise UserError(f"{source} holds a {config.get('model_type')} model, not Whisper.")
    spec, token_ids = build(source, target, config, _Weights(source, adapter))
    tokenizer = Tokenizer.from_file(str(target / "tokenizer.json"))
    # The empty token must survive: CTranslate2 tells a multilingual Whisper by it.
    tokens = map(tokenizer.id_to_token, token_ids)
    spec.register_vocabulary([f"<extra_{i}>" if token is None else token for i, token in enumerate(tokens)])
    spec.validate()
    spec.optimize()
    spec.save(str(target))


def _whisper(source: Path, target: Path, config: dict[str, Any], weights: _Weights) -> tuple[Any, list[int]]:
    for name in ("tokenizer.json", "preprocessor_config.json"):
        shutil.copyfile(source / name, target / name)
    kept = list(range(config["vocab_size"]))
    if weights.adapter:  # the plain model stays whole, since `bench` measures against it
        kept = japanese_tokens(Tokenizer.from_file(str(source / "tokenizer.json")))
        np.save(target / KEPT_TOKENS, kept)
    spec = specs.WhisperSpec(
        config["encoder_layers"],
        config["encoder_attention_heads"],
        config["decoder_layers"],
        config["decoder_attention_heads"],
    )
    for name in ("conv1", "conv2"):
        convolution = getattr(spec.encoder, name)
        convolution.weight = weights[f"model.encoder.{name}.weight"]
        convolution.bias = weights[f"model.encoder.{name}.bias"]
    weights.matrix(spec.decoder.embeddings, weights["model.decoder.embed_tokens.weight"][kept])
    spec.decoder.projection.weight = spec.decoder.embeddings.weight
    spec.decoder.projection.weight_scale = spec.decoder.embeddings.weight_scale
    for side, stack in (("encoder", spec.encoder), ("decoder", spec.decoder)):
        stack.position_encodings.encodings = weights[f"model.{side}.embed_positions.weight"]
        weights.norm(stack.layer_norm, f"model.{side}.layer_norm")
        for index, layer in enumerate(stack.layer):
            at = f"model.{side}.layers.{index}"
            weights.linear(layer.self_attention.linear[0], *(f"{at}.self_attn.{part}_proj" for part in "qkv"))
            weights.linear(layer.self_attention.linear[1], f"{at}.self_attn.out_proj")
            weights.norm(layer.self_attention.layer_norm, f"{at}.self_attn_layer_norm")
            weights.linear(layer.ffn.linear_0, f"{at}.fc1")
            weights.linear(layer.ffn.linear_1, f"{at}.fc2")
            weights.norm(layer.ffn.layer_norm, f"{at}.final_layer_norm")
            if side == "decoder":
                weights.linear(layer.attention.linear[0], f"{at}.encoder_attn.q_proj")
                weights.linear(layer.attention.linear[1], *(f"{at}.encoder_attn.{part}_proj" for part in "kv"))
                weights.linear(layer.attention.linear[2], f"{at}.encoder_attn.out_proj")
                weights.norm(layer.attention.layer_norm, f"{at}.encoder_attn_layer_norm")
    generation = json.loads((source / "generation_config.json").read_bytes())

    def renumbered(ids: Iterable[int]) -> list[int]:
        return np.flatnonzero(np.isin(kept, list(ids))).tolist()

    spec.config.suppress_ids = renumbered(generation["suppress_tokens"])
    spec.config.suppress_ids_begin = renumbered(generation["begin_suppress_tokens"])
    spec.config.alignment_heads = generation.get("alignment_heads", [[config["decoder_layers"] - 1, 0]])
    spec.config.lang_ids = renumbered(generation.get("lang_to_id", {}).values())
    return spec, kept


def japanese_tokens(tokenizer: Tokenizer) -> list[int]:
    """Scoring other languages' words is a quarter of each decoding step. Special tokens decode to nothing."""
    last = tokenizer.get_vocab()["<|notimestamps|>"]
    texts = tokenizer.decode_batch([[id] for id in range(last + 1)])
    wanted = re.compile(" ?(?:[ -~]{0,2}|[0-9A-Z]+|[\ufffd…、-ヿ一-鿿！-～]+)")
    return [id for id, text in enumerate(texts) if wanted.fullmatch(text)]


def _bert(source: Path, target: Path, config: dict[str, Any], weights: _Weights) -> tuple[Any, list[int]]:
    encoder = specs.TransformerEncoderSpec(
        config["num_hidden_layers"],
        config["num_attention_heads"],
        pre_norm=False,
        activation=specs.Activation.GELU,
        layernorm_embedding=True,
        num_source_embeddings=2,
        embeddings_merge=specs.EmbeddingsMerge.ADD,
    )
    encoder.scale_embeddings = False
    kept = _keep_japanese_pieces(source / "tokenizer.json", target / "tokenizer.json")
    weights.matrix(encoder.embeddings[0], weights.rows("embeddings.word_embeddings.weight", kept))
    encoder.embeddings[1].weight = weights["embeddings.token_type_embeddings.weight"]
    encoder.position_encodings.encodings = weights["embeddings.position_embeddings.weight"]
    weights.norm(encoder.layernorm_embedding, "embeddings.LayerNorm")
    for index, layer in enumerate(encoder.layer):
        at = f"encoder.layer.{index}"
        attention = layer.self_attention
        weights.linear(attention.linear[0], *(f"{at}.attention.self.{part}" for part in ("query", "key", "value")))
        weights.linear(attention.linear[1], f"{at}.attention.output.dense")
        weights.norm(attention.layer_norm, f"{at}.attention.output.LayerNorm")
        weights.linear(layer.ffn.linear_0, f"{at}.intermediate.dense")
        weights.linear(layer.ffn.linear_1, f"{at}.output.dense")
        weights.norm(layer.ffn.layer_norm, f"{at}.output.LayerNorm")
    spec = specs.TransformerEncoderModelSpec(encoder)
    spec.config.unk_token = "<unk>"
    spec.config.layer_norm_epsilon = config["layer_norm_eps"]
    return spec, list(range(len(kept)))


def _keep_japanese_pieces(source: Path, target: Path) -> list[int]:
    """Drops the pieces of other scripts, and long Latin ones: nine tenths of the vocabulary, and 300 MB."""
    tokenizer = json.loads(source.read_bytes())
    pieces = tokenizer["model"]["vocab"]
    wanted = re.compile("<.*>|▁?(?:[ -~]{0,2}|[0-9]+|[…、-ヿ一-鿿]+)")
    kept = [index for index, (piece, _) in enumerate(pieces) if wanted.fullmatch(piece)]
    tokenizer["model"]["vocab"] = [pieces[index] for index in kept]
    for token in tokenizer["added_tokens"]:
        token["id"] = kept.index(token["id"])
    tokenizer["padding"] = None
    target.write_text(json.dumps(tokenizer), encoding="utf-8")
    return kept
