"""Japanese speech from Kokoro 82M (Apache-2.0), a neural synthesizer with many voices."""

import json
import re
from collections.abc import Mapping
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import onnxruntime
import soxr
from huggingface_hub import hf_hub_download

from voice_agent.audio import RATE, Samples
from voice_agent.speech.phonemes import MORAE, morae, words

_MODEL, _REVISION = "onnx-community/Kokoro-82M-v1.0-ONNX", "1939ad2a8e416c0acfeecc08a694d14ef25f2231"
_ITS_RATE, _STYLE_SIZE = 24_000, 256
_IPA = {
    "u": "ɯ", "g": "ɡ", "r": "ɾ", "y": "j", "w": "β", "f": "ɸ", "sh": "ɕ", "j": "ʥ", "ch": "ʨ", "ts": "ʦ", "z": "ʣ",
    "ky": "kʲ", "gy": "ɡʲ", "ny": "ɲ", "hy": "ç", "by": "bʲ", "py": "pʲ", "my": "mʲ", "ry": "ɾʲ",
    "N": "ɴ", "cl": "ʔ", ":": "ː",
}  # fmt: skip
_IN_CONTEXT = (
    (r"([kɡbpmɾ])i", r"\1ʲi"),
    ("ni", "ɲi"),
    ("hi", "çi"),
    ("(?<=[sʣʦɕʨʥʲ])ɯ", "ɨ"),
    ("ɴ(?= ?[bpm])", "m"),
    ("ɴ(?= ?[kɡ])", "ŋ"),
    ("ɴ(?= ?[ɲʨʥ])", "ɲ"),
    ("ɴ(?= ?[tdnɾʦʣ])", "n"),
)


class Kokoro:
    def __init__(self, voices: Path, model: Path | None = None) -> None:
        """`voices` is the folder of NAME.bin files in the npm package kokoro-js. `model` is made by `quantize`."""
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(model or _file("onnx/model.onnx"), options)
        self._ids = json.loads(_file("tokenizer.json").read_bytes())["model"]["vocab"]
        self.voices = {
            file.stem: np.fromfile(file, np.float32).reshape(-1, _STYLE_SIZE) for file in sorted(voices.glob("*.bin"))
        }

    def render(self, text: str, blend: Mapping[str, float], speed: float) -> Samples:
        """`blend` gives each voice's share."""
        return soxr.resample(self._session.run(None, self._inputs(text, blend, speed))[0].ravel(), _ITS_RATE, RATE)

    def _inputs(self, text: str, blend: Mapping[str, float], speed: float) -> dict[str, np.ndarray]:
        ids = [self._ids[symbol] for symbol in ipa(text)]
        style = sum(share * self.voices[name][len(ids)] for name, share in blend.items())
        return {"input_ids": np.array([[0, *ids, 0]]), "style": np.float32([style]), "speed": np.float32([speed])}

    def quantize(self, target: Path) -> None:
        """Writes a model with its vocoder in int8: a little rougher, and 1.7 times as fast."""
        import onnx
        from onnxruntime import quantization

        said = (("奥行き1685", "jf_nezumi"), ("はい、そうです", "am_adam"), ("洗面台", "zm_yunxi"))
        samples = (self._inputs(text, {voice: 1}, 1.1) for text, voice in said)
        model = onnx.load(_file("onnx/model.onnx"))
        quantization.quantize_static(
            model,
            target,
            SimpleNamespace(get_next=lambda: next(samples, None)),
            quantization.QuantFormat.QOperator,
            op_types_to_quantize=["Conv"],
            nodes_to_quantize=[node.name for node in model.graph.node if re.search("generator.*res", node.name)],
            per_channel=True,
            reduce_range=True,
            activation_type=quantization.QuantType.QUInt8,
        )


def _file(name: str) -> Path:
    return Path(hf_hub_download(_MODEL, name, revision=_REVISION))


def ipa(text: str) -> str:
    """In the style that Kokoro was trained on, with a space between accent phrases."""
    said = ""
    for word in words(text):
        sounds = "".join(_IPA.get(sound, sound) for mora in morae(word.kana) for sound in MORAE[mora])
        said += " " * word.opens_a_phrase + sounds if sounds else ", "
    for pattern, replacement in _IN_CONTEXT:
        said = re.sub(pattern, replacement, said)
    return re.sub(",[, ]*", ", ", said).strip(", ") + ("?" if text.endswith(("?", "？")) else ".")
