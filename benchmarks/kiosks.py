"""The kiosk server under load, and over a long day.

PYTHONPATH=tests python benchmarks/kiosks.py load
    One kiosk and then four, each spoken to every 10 s, starting at random moments.
PYTHONPATH=tests python benchmarks/kiosks.py day BABBLE [--hours 8]
    Babble, silence and visitors through the kiosk's pipeline, faster than life, with the memory after each hour.
"""

import argparse
import json
import random
import re
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from pathlib import Path

import numpy as np
from browsing import Server
from conftest import ROOT, json_lines
from speaking import speech
from websockets.sync.client import connect

from voice_agent.audio import RATE, Samples, silence
from voice_agent.audio.files import read_audio
from voice_agent.runtime import Runtime
from voice_agent.settings import Settings

BLOCK = RATE // 50
EVERY_SECONDS = 10


def questions() -> list[Samples]:
    cases = json_lines((ROOT / "evals" / "showroom" / "commands.jsonl").read_text(encoding="utf-8"))
    return [speech(case["text"]) for case in cases if case["expect"] and len(case["text"]) < 25]


def visitor(port: int, clips: list[Samples], rounds: int, seed: int) -> list[int]:
    rng, responses = random.Random(seed), []
    slots = [np.pad(clip, (0, EVERY_SECONDS * RATE - len(clip))) for clip in rng.choices(clips, k=rounds)]
    pcm = (32767 * np.concatenate([silence(rng.uniform(0, EVERY_SECONDS)), *slots])).astype("<i2")
    with connect(f"ws://127.0.0.1:{port}/showroom/socket", proxy=None, max_queue=None) as socket:
        socket.send(json.dumps({"type": "microphone", "rate": RATE}))
        started = time.perf_counter()
        for at in range(0, len(pcm), BLOCK):
            time.sleep(max(0.0, started + (at + BLOCK) / RATE - time.perf_counter()))
            socket.send(b"\0\0" + pcm[at : at + BLOCK].tobytes())
        with suppress(TimeoutError):
            for message in iter(lambda: socket.recv(1), None):
                if isinstance(message, str) and (said := json.loads(message))["type"] == "turn":
                    responses += filter(None, [said["turn"]["timings_ms"].get("response")])
    return responses


def load(data: Path, rounds: int) -> None:
    clips = questions()
    with Server(data, "--pack", "showroom", "--kiosk") as server:
        for kiosks in (1, 4):
            with ThreadPoolExecutor(kiosks) as pool:
                times = np.concatenate(list(pool.map(partial(visitor, server.port, clips, rounds), range(kiosks))))
            median, p95 = np.percentile(times, [50, 95])
            print(f"{kiosks} kiosks, {len(times)} turns: median {median:.0f} ms, 95th percentile {p95:.0f} ms")


def day(data: Path, babble: Samples, hours: int) -> None:
    """Every 10 minutes: a minute of babble, a visitor who asks three things over it, and silence."""
    runtime, clips, rng = Runtime(Settings(pack="showroom", data=data)), questions(), random.Random(0)
    conversation = runtime.conversation()
    pipeline, babble = runtime.pipeline(conversation), babble * 0.02 / babble.std()
    for hour in range(1, hours + 1):
        turns = 0
        for _ in range(6):
            talk = np.concatenate([np.pad(clip, (0, 10 * RATE)) for clip in rng.sample(clips, 3)])
            scene = np.resize(np.roll(babble, rng.getrandbits(20)), 60 * RATE)
            scene[-len(talk) :] += talk
            turns += len(list(pipeline.replay([scene, *[silence(10)] * 54])))
            conversation.start_afresh()
        resident = int(re.findall(r"VmRSS:\s*(\d+)", Path("/proc/self/status").read_text())[0]) // 1024
        print(f"hour {hour}: {turns} turns, {resident} MB", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("what", choices=["load", "day"])
    parser.add_argument("babble", type=Path, nargs="?")
    parser.add_argument("--hours", type=int, default=8)
    parser.add_argument("--rounds", type=int, default=52, help="questions to each kiosk")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as data:
        load(Path(data), options.rounds) if options.what == "load" else day(
            Path(data), read_audio(options.babble), options.hours
        )


if __name__ == "__main__":
    main()
