"""Audio files. Reading goes through FFmpeg, as faster-whisper's does, but streams."""

import io
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

import av
import numpy as np
import soundfile

from voice_agent.audio import RATE, Samples
from voice_agent.errors import UserError


def stream_audio(path: Path) -> Iterator[Samples]:
    resampler = av.AudioResampler(format="flt", layout="mono", rate=RATE)
    try:
        if path.stat().st_size == 0:
            raise UserError(f"{path} is empty.")
        with av.open(f"file:{path}", options={"protocol_whitelist": "file"}) as container:
            if not container.streams.audio:
                raise UserError(f"{path} holds no audio track.")
            frame = None
            for frame in container.decode(audio=0):
                frame.pts = None
                yield from map(_samples, resampler.resample(frame))
            if frame is None:
                raise UserError(f"{path} holds no sound: it has a header and no samples.")
            yield from map(_samples, resampler.resample(None))
    except OSError as error:
        raise UserError(f"Cannot read {path}: {error.strerror}.") from error
    except (av.FFmpegError, ValueError) as error:
        raise UserError(f"{path} is damaged or is not an audio file ({getattr(error, 'strerror', error)}).") from error


def _samples(frame: av.AudioFrame) -> Samples:
    return np.nan_to_num(frame.to_ndarray()[0]).astype(np.float32).clip(-1, 1)


def check_audio(path: Path) -> None:
    """Raises `UserError` unless the file starts to decode."""
    with closing(stream_audio(path)) as blocks:  # type: ignore[type-var]
        next(blocks, None)


def read_audio(path: Path, longest_seconds: float = 600) -> Samples:
    blocks, length = [np.zeros(0, np.float32)], 0
    for block in stream_audio(path):
        blocks.append(block)
        length += len(block)
        if length > longest_seconds * RATE:
            raise UserError(f"{path} is longer than the limit of {longest_seconds:g} seconds.")
    return np.concatenate(blocks)


def encode(samples: Samples, kind: str = "FLAC") -> bytes:
    buffer = io.BytesIO()
    soundfile.write(buffer, samples.clip(-1, 1), RATE, format=kind)
    return buffer.getvalue()


class WavOutput:
    """Writes replies to a file, one after another."""

    latency, can_be_stopped = 0.0, False

    def __init__(self, path: Path) -> None:
        try:
            self._file = soundfile.SoundFile(path.open("wb"), "w", RATE, 1, "PCM_16", format="WAV")
        except OSError as error:
            raise UserError(f"Cannot write {path}: {error.strerror}.") from error

    def play(self, samples: Samples) -> None:
        self._file.write(samples)

    def stop(self) -> None:
        """A reply in a file is never cut short."""

    def close(self) -> None:
        self._file.close()
        self._file.name.close()
