"""`listen` and `record`, through a real sound server with a virtual microphone and speaker."""

import json
import tempfile
import time
from pathlib import Path

import numpy as np
import pytest
from conftest import COMMAND, json_lines
from sound_server import SoundServer


@pytest.fixture
def sound():
    with tempfile.TemporaryDirectory() as folder:  # a socket's path must be short
        server = SoundServer(Path(folder))
        server.start()
        yield server
        server.stop()


def test_listen_answers_aloud_ignores_its_echo_and_outlives_the_sound_server(sound, data, cli):
    sound.run("pactl", "load-module", "module-loopback", "source=speaker.monitor", "sink=mic", "latency_msec=40")
    with sound.running(*COMMAND, "listen", "--json", "--data", data) as (_, turns, messages):
        messages.until("Listening")
        heard = sound.folder / "heard.raw"
        with sound.running("sh", "-c", f"exec parec -d speaker.monitor --format=s16le --latency-msec=50 > {heard}"):
            sound.say("幅1650")
            assert json.loads(turns.until())["reply"] == "幅、1650。"
            time.sleep(5)
        assert np.abs(np.fromfile(heard, "<i2")).max() > 3000
        sound.stop()
        messages.until("Waiting")
        sound.start()
        messages.until("Listening")
        time.sleep(4)  # it says that it is back
        sound.say("奥行き1700")
        turns.until("奥行き、1700。")
    logged = json_lines(cli("logs", "--json").stdout)
    assert [call["arguments"]["value"] for entry in logged for call in entry["calls"]] == [1650, 1700]


def test_record_makes_a_case_that_passes(sound, tmp_path, cli):
    case = {"id": "a", "text": "次の部屋へ", "expect": [{"tool": "navigate", "arguments": {"action": "next"}}]}
    (tmp_path / "cases.jsonl").write_text(json.dumps(case))
    with sound.running(*COMMAND, "record", tmp_path / "cases.jsonl", "--speaker", "me") as (process, _, messages):
        messages.until("Speak now")
        sound.say(case["text"])
        messages.until("keep")
        print(file=process.stdin, flush=True)
        assert process.wait(30) == 0
    assert json.loads((tmp_path / "cases-me.jsonl").read_bytes())["speaker"] == "me"
    cli("eval", "cases-me.jsonl", "--min-accuracy", 1)
