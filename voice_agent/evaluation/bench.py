"""Times the pipeline and a stock faster-whisper pipeline on the same clips and model, in one run."""

import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from faster_whisper import WhisperModel
from rich.console import Console
from rich.progress import track

from voice_agent.agent.conversation import Conversation
from voice_agent.agent.environment import Environment
from voice_agent.agent.turn import STAGES, Turn
from voice_agent.audio import Samples
from voice_agent.audio.files import read_audio, stream_audio
from voice_agent.errors import UserError
from voice_agent.evaluation.jsonlines import read_objects
from voice_agent.evaluation.metrics import character_errors, peak_memory_mb
from voice_agent.models.cache import ready_model, whisper_source
from voice_agent.runtime import Runtime
from voice_agent.settings import Settings

BASELINE_SILENCE = 0.5
_AUDIO_SUFFIXES = {".wav", ".flac", ".mp3", ".m4a", ".ogg", ".opus", ".webm"}


class BenchClip(NamedTuple):
    source: Path | Samples
    text: str | None = None
    before: Sequence[str] = ()  # typed first, as in a case

    def samples(self) -> Samples:
        return read_audio(self.source, 60) if isinstance(self.source, Path) else self.source


def gather_clips(paths: Sequence[Path], runtime: Runtime, limit: int | None) -> list[BenchClip]:
    """With no paths, the demo's utterances. Transcripts come from a list, or a manifest.jsonl at or above a folder."""
    clips: list[BenchClip] = []
    for path in paths:
        if path.suffix == ".jsonl":
            clips += _listed(path).values()
            continue
        files = sorted(f for f in path.rglob("*") if f.suffix.lower() in _AUDIO_SUFFIXES) if path.is_dir() else [path]
        folder = path if path.is_dir() else path.parent
        manifests = [m for m in (folder / "manifest.jsonl", folder.parent / "manifest.jsonl") if m.is_file()]
        known = _listed(manifests[0]) if manifests else {}
        clips += [known.get(file.resolve(), BenchClip(file)) for file in files]
    if not paths:
        with Environment.scratch(runtime.settings.clock) as environment:
            pipeline = runtime.pipeline(Conversation(runtime.toolbox, runtime.router(runtime.toolbox), environment))
            said: list[str] = []
            for turn in pipeline.replay(stream_audio(runtime.toolbox.demo())):
                clips += [BenchClip(pipeline.last_clip.samples, before=tuple(said))] if pipeline.last_clip else []
                said.append(turn.heard)
    if not clips or (limit is not None and limit < 1):
        raise UserError("There are no clips to time.")
    count = min(limit or len(clips), len(clips))
    return [clips[i * len(clips) // count] for i in range(count)]


def _listed(path: Path) -> dict[Path, BenchClip]:
    rows = (row for _, row in read_objects(path) if isinstance(row.get("audio"), str))
    files = {(path.parent / row["audio"]).resolve(): row for row in rows}
    return {file: BenchClip(file, row.get("text"), row.get("before") or ()) for file, row in files.items()}


def benchmark(runtime: Runtime, clips: Sequence[BenchClip], console: Console) -> dict[str, Any]:
    settings, toolbox = runtime.settings, runtime.toolbox
    router = runtime.router(toolbox)
    runtime.warm_up(runtime.toolbox)
    ours: list[list[Turn]] = []
    for clip in track(clips, "voice-agent", console=console, transient=True, refresh_per_second=1):
        with Environment.scratch(settings.clock, on_disk=True) as environment:
            conversation = Conversation(toolbox, router, environment)
            for text in clip.before:
                conversation.say(text)
            ours.append(list(runtime.pipeline(conversation).replay([clip.samples()])))
    memory = peak_memory_mb()
    last_turns = [turns[-1].timings_ms for turns in ours if turns]
    if not last_turns:
        raise UserError("There is no speech in these clips.")

    theirs = by_stock(settings, clips, console)
    heard = ["".join(turn.heard for turn in turns) for turns in ours]
    figures = {
        "ours": _figures(clips, heard, [timings["response"] for timings in last_turns]),
        "stock": _figures(clips, [t for t, _ in theirs], [ms for (_, ms), t in zip(theirs, ours, strict=True) if t]),
    }
    return {
        "clips": len(clips),
        **figures,
        "ratio": {key: figures["stock"][f"{key}_ms"] / figures["ours"][f"{key}_ms"] for key in ("median", "p95")},
        "stages_ms": {stage: round(np.median([timings[stage] for timings in last_turns])) for stage in STAGES},
        "unheard": sum(not turns for turns in ours),
        "split": sum(len(turns) > 1 for turns in ours),
        "peak_memory_mb": memory,
    }


def by_stock(settings: Settings, clips: Sequence[BenchClip], console: Console) -> list[tuple[str, float]]:
    """Each clip's transcript, and the milliseconds from the end of its speech until that is known."""
    folder = ready_model(whisper_source(settings.whisper), settings.cache)
    stock = WhisperModel(str(folder), device="cpu", compute_type="int8", cpu_threads=settings.threads)

    def transcribe(samples: Samples) -> tuple[str, float]:
        started = time.perf_counter()
        text = "".join(segment.text for segment in stock.transcribe(samples, language="ja")[0])
        return text, 1000 * (BASELINE_SILENCE + time.perf_counter() - started)

    transcribe(clips[0].samples())
    return [
        transcribe(clip.samples())
        for clip in track(clips, "stock", console=console, transient=True, refresh_per_second=1)
    ]


def _figures(clips: Sequence[BenchClip], heard: Sequence[str], milliseconds: Sequence[float]) -> dict[str, Any]:
    errors = [character_errors(clip.text, text) for clip, text in zip(clips, heard, strict=True) if clip.text]
    return {
        "median_ms": round(np.median(milliseconds)),
        "p95_ms": round(np.percentile(milliseconds, 95)),
        "cer": sum(edits for edits, _ in errors) / max(1, sum(length for _, length in errors)) if errors else None,
    }
