"""Times replies by one stereo recording of the microphone and the speaker, beside stock faster-whisper.

PYTHONPATH=tests python benchmarks/outside_clock.py CASES.jsonl [--limit 40]; needs PulseAudio and Chromium.
"""

import argparse
import json
import subprocess
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path

import numpy as np
from browsing import QUIET, Server
from conftest import COMMAND, json_lines, program
from playwright.sync_api import sync_playwright
from rich.console import Console
from sound_server import SoundServer
from speaking import save

from voice_agent.audio import RATE
from voice_agent.evaluation.bench import BenchClip, by_stock, gather_clips
from voice_agent.runtime import Runtime
from voice_agent.settings import Settings

AUDIBLE = 150  # of 32,768
LONGEST_WAIT, AFTER_A_REPLY = 3.5, 1.0  # seconds


@contextmanager
def listen(sound: SoundServer, data: Path) -> Iterator[None]:
    started = time.perf_counter()
    with sound.running(*COMMAND, "listen", "--json", "--data", data) as (process, _, messages):
        messages.until("Listening")
        print(f"start to listening: {time.perf_counter() - started:.1f} s")
        yield
        print(*(line for line in Path(f"/proc/{process.pid}/status").read_text().splitlines() if "VmHWM" in line))


@contextmanager
def browser(sound: SoundServer, data: Path) -> Iterator[None]:
    with Server(data) as server, sync_playwright() as playwright:
        page = playwright.chromium.launch(
            executable_path=program("chromium"),
            args=["--use-fake-ui-for-media-stream", *QUIET],
            ignore_default_args=["--mute-audio"],
            env=sound.env,
        ).new_page()
        page.goto(server.url)
        page.click("#start")
        yield


def exchanges(sound: SoundServer, clips: Sequence[BenchClip]) -> Iterator[tuple[float, np.ndarray, np.ndarray]]:
    """For each clip: when it began, and the seconds at which it and the reply were audible. Each reply is heard out."""
    tape = sound.folder / "tape.raw"

    def since(start: int) -> tuple[np.ndarray, np.ndarray, float]:
        sides = np.fromfile(tape, "<i2", offset=start)
        sides = sides[: len(sides) // 2 * 2].reshape(-1, 2).T
        return *(np.flatnonzero(abs(side) > AUDIBLE) / RATE for side in sides), sides.shape[1] / RATE

    with sound.running("sh", "-c", f"exec parec -d tape.monitor --rate={RATE} --latency-msec=20 > {tape}"):
        time.sleep(4)
        for clip in clips:
            left_only = save(sound.folder / "left.wav", np.stack([clip.samples(), 0 * clip.samples()], axis=1))
            start, began = tape.stat().st_size // 4 * 4, time.time()
            sound.run("paplay", "-d", "tape", "--latency-msec=50", left_only)
            while True:
                time.sleep(0.5)
                said, replied, now = since(start)
                is_answered = len(replied) and replied[-1] > said[-1] + 0.5
                if now > (replied[-1] + AFTER_A_REPLY if is_answered else said[-1] + LONGEST_WAIT):
                    break
            yield began, said, replied


def figures(recorded: Sequence[tuple[float, np.ndarray, np.ndarray]], data: Path, stock: Sequence[float]) -> dict:
    """A start that was withdrawn is no reply, so none counts that comes before the one that the product kept."""
    logged = json_lines(subprocess.check_output([*COMMAND, "logs", "--json", "--data", data], text=True))
    own, outside, baseline = [], [], []
    for (began, said, replied), following, its_stock in zip(recorded, [*recorded[1:], [np.inf]], stock, strict=True):
        turns = [turn for turn in logged if began < _when(turn) < following[0] and turn["reply"]]
        if turns and len(starts := replied[replied > said[-1] + turns[-1]["timings_ms"]["response"] / 1000 - 0.06]):
            own.append(turns[-1]["timings_ms"]["response"])
            outside.append(1000 * (starts[0] - said[-1]))
            baseline.append(its_stock)
    own_ms, outside_ms, stock_ms = (np.percentile(each, [50, 95]).round() for each in (own, outside, baseline))
    return {
        "replies": len(outside),
        "own_ms": own_ms.tolist(),
        "outside_ms": outside_ms.tolist(),
        "stock_ms": stock_ms.tolist(),
        "times_sooner": (stock_ms / outside_ms).round(1).tolist(),
        "talked_over": sum(bool((replied < said[-1]).any()) for _, said, replied in recorded),
    }


def _when(turn: dict) -> float:
    return datetime.fromisoformat(turn["at"]).timestamp() + 0.5  # the log drops fractions of a second


def route_to_one_tape(sound: SoundServer) -> None:
    sound.run("pactl", "load-module", "module-null-sink", "sink_name=tape", "rate=48000")
    for kind, master, side in (("source", "tape.monitor", "left"), ("sink", "tape", "right")):
        options = [f"{kind}_name={side}", f"master={master}", f"master_channel_map=front-{side}", "remix=no"]
        sound.run("pactl", "load-module", f"module-remap-{kind}", "channel_map=mono", "channels=1", *options)
        sound.run("pactl", f"set-default-{kind}", side)
        sound.env[f"PULSE_{kind.upper()}"] = side


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("cases", type=Path)
    parser.add_argument("--limit", type=int, default=40)
    options, settings = parser.parse_args(), Settings()
    clips = gather_clips([options.cases], Runtime(settings), options.limit)
    stock = [milliseconds for _, milliseconds in by_stock(settings, clips, Console(stderr=True))]
    print("Each pair is the median and the 95th percentile.")
    with tempfile.TemporaryDirectory() as scratch:
        sound = SoundServer(Path(scratch))
        sound.start()
        try:
            route_to_one_tape(sound)
            for through in (listen, browser):
                data = sound.folder / through.__name__
                with through(sound, data):
                    recorded = list(exchanges(sound, clips))
                print(through.__name__, json.dumps(figures(recorded, data, stock)), flush=True)
        finally:
            sound.stop()


if __name__ == "__main__":
    main()
