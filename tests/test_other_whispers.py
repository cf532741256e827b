"""Checkpoints as people publish them, with the real Whisper tiny."""

import shutil
from pathlib import Path

import ml_dtypes
import pytest
from huggingface_hub import snapshot_download
from safetensors.numpy import load_file, save_file
from speaking import speech

from voice_agent.errors import UserError
from voice_agent.speech.recognizer import WhisperRecognizer


@pytest.fixture
def shards(tmp_path):
    source = Path(snapshot_download("openai/whisper-tiny", allow_patterns=["*.json", "model.safetensors"]))
    folder = shutil.copytree(source, tmp_path / "whisper", ignore=shutil.ignore_patterns("model.*"))
    weights = [
        (name, each.astype(ml_dtypes.bfloat16)) for name, each in load_file(source / "model.safetensors").items()
    ]
    for number in (1, 2):
        save_file(dict(weights[number - 1 :: 2]), folder / f"model-0000{number}-of-00002.safetensors")
    return folder


def test_a_sharded_bfloat16_checkpoint_hears(shards, tmp_path):
    recognizer = WhisperRecognizer(str(shards), tmp_path / "cache", 1)
    (transcript,) = recognizer.recognize(speech(0.3, "今日はいい天気ですね", 0.3), "")
    assert transcript.text.startswith("今日") and "ですね" in transcript.text


def test_a_missing_shard_is_named_as_the_cause(shards, tmp_path):
    (shards / "model-00002-of-00002.safetensors").unlink()
    with pytest.raises(UserError, match="safetensors files missing"):
        WhisperRecognizer(str(shards), tmp_path / "cache", 1)
