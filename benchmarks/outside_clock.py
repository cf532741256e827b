"""Checks the product's own `response` against one stereo recording of the microphone and the speaker.

PYTHONPATH=tests python benchmarks/outside_clock.py; needs PulseAudio and Chromium.
"""

import json
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from browsing import QUIET, Server
from conftest import COMMAND, json_lines, program
from playwright.sync_api import sync_playwright
from sound_server import SoundServer
from speaking import save, speech

from voice_agent.audio import RATE

SAID = ("幅1650", "奥行きは1700です", "天井の高さ2200", "次の部屋へ", "前の部屋に戻って", "ドアの幅は700", "段差120")
SLOT_SECONDS = 6
AUDIBLE = 150  # of 32,768


def own_times(data: Path) -> list[int]:
    logged = subprocess.check_output([*COMMAND, "logs", "--json", "--data", data], encoding="utf-8")
    return [turn["timings_ms"]["response"] for turn in json_lines(logged) if turn["reply"]]


@contextmanager
def listen(sound: SoundServer, data: Path) -> Iterator[None]:
    started = time.perf_counter()
    with sound.running(*COMMAND, "listen", "--json", "--data", data) as (_, _, messages):
        messages.until("Listening")
        print(f"start to listening: {time.perf_counter() - started:.1f} s")
        yield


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


def recorded_gaps(sound: SoundServer, clip: Path) -> list[float]:
    tape = sound.folder / "tape.raw"
    time.sleep(3)
    with sound.running("sh", "-c", f"exec parec -d tape.monitor --rate={RATE} --latency-msec=20 > {tape}"):
        time.sleep(1)
        sound.run("paplay", "-d", "tape", "--latency-msec=50", clip)
    said, replied = (np.flatnonzero(abs(side) > AUDIBLE) for side in np.fromfile(tape, "<i2").reshape(-1, 2).T)
    ends = [*said[:-1][np.diff(said) > RATE], said[-1]]
    return [1000 * (replied[replied > end][0] - end) / RATE for end in ends]


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        voice = np.concatenate([np.pad(clip, (0, SLOT_SECONDS * RATE - len(clip))) for clip in map(speech, SAID)])
        left_only = save(folder / "left.wav", np.stack([voice, 0 * voice], axis=1))
        replay = [*COMMAND, "replay", save(folder / "mono.wav", voice), "--realtime", "--data", folder / "replay"]
        subprocess.run(replay, check=True, capture_output=True)
        print(json.dumps({"through": "replay", "own_ms": np.median(own_times(folder / "replay"))}))
        sound = SoundServer(folder)
        sound.start()
        try:
            sound.run("pactl", "load-module", "module-null-sink", "sink_name=tape", "rate=48000")
            for kind, master, side in (("source", "tape.monitor", "left"), ("sink", "tape", "right")):
                options = [f"{kind}_name={side}", f"master={master}", f"master_channel_map=front-{side}", "remix=no"]
                sound.run("pactl", "load-module", f"module-remap-{kind}", "channel_map=mono", "channels=1", *options)
                sound.run("pactl", f"set-default-{kind}", side)
                sound.env[f"PULSE_{kind.upper()}"] = side
            for through in (listen, browser):
                data = folder / through.__name__
                with through(sound, data):
                    outside = round(np.median(recorded_gaps(sound, left_only)))
                own = np.median(own_times(data))
                print(json.dumps({"through": through.__name__, "own_ms": own, "outside_ms": outside}))
        finally:
            sound.stop()


if __name__ == "__main__":
    main()
