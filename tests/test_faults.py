import json
import os
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress

import pytest
from conftest import ROOT, json_lines, need
from speaking import save, speech
from test_pipeline import Speaker
from test_survey import values

from voice_agent.models.cache import SENTENCE_ENCODER, cached_folder
from voice_agent.store.database import FILE_NAME, Database, StorageError
from voice_agent.store.log import TurnLog

CLOSED_PORT = {"HF_ENDPOINT": "http://127.0.0.1:9", "HF_HUB_ETAG_TIMEOUT": "1"}


def test_kill_9_loses_nothing_confirmed_and_leaves_nothing_half_done(data):
    need(hasattr(os, "fork"), "fork")
    output = subprocess.check_output([sys.executable, ROOT / "tests/killed_writer.py", data], encoding="utf-8")
    rounds = json_lines(output)
    assert len(rounds) == 200
    for confirmed, logged, stored in rounds:
        assert confirmed <= logged <= confirmed + 1
        assert stored == [1200 + logged % 1000] * 2


def test_a_full_disk_is_never_a_done(talk):
    survey = talk()
    survey.environment.database.sql.execute("PRAGMA max_page_count = 1")
    confirmed = []
    with pytest.raises(StorageError, match="full"):
        for value in range(1200, 2000):
            survey.say(f"幅{value}")
            confirmed.append(value)
    assert values(talk()) == {"width": confirmed[-1]}


def test_a_locked_database_is_said_aloud_and_then_recovers(runtime, talk, data):
    survey = talk()
    survey.environment.database.sql.execute("PRAGMA busy_timeout = 10")
    pipeline, other = runtime.pipeline(survey, Speaker()), sqlite3.connect(data / FILE_NAME)
    other.execute("BEGIN IMMEDIATE")
    assert [turn.reply for turn in pipeline.replay([speech("幅1650")])] == ["保存できませんでした。"]
    other.close()
    assert [turn.outcome for turn in pipeline.replay([speech("幅1650")])] == ["done"]


def test_two_processes_share_a_data_folder(cli, talk):
    def write(prefix):
        cli("say", *(f"型番{prefix}{number}" for number in range(100, 130)))

    with ThreadPoolExecutor() as pool:
        list(pool.map(write, ["CS", "GT"]))
    assert len(values(talk())["model_number"]) == 60


def test_a_damaged_database_is_named_and_left_alone(cli, data):
    data.mkdir()
    (data / FILE_NAME).write_bytes(junk := b"junk" * 2000)
    assert "not a database" in cli("say", "幅1650", status=2).stderr
    assert (data / FILE_NAME).read_bytes() == junk


def test_a_newer_schema_is_refused(cli, data):
    data.mkdir()
    sqlite3.connect(data / FILE_NAME).execute("PRAGMA user_version = 99").connection.close()
    assert "newer" in cli("say", "幅1650", status=2).stderr


def test_an_unwritable_data_folder(cli, data):
    data.write_text("a file")
    assert "data folder" in cli("say", "幅1650", status=2).stderr


def test_a_damaged_model_cache(cli, tmp_path):
    (folder := cached_folder(SENTENCE_ENCODER, tmp_path)).mkdir(parents=True)
    (folder / "model.bin").write_bytes(b"junk")
    assert "damaged" in cli("say", "幅1650", "--cache", tmp_path, status=2).stderr


def test_a_first_run_with_no_network(cli, tmp_path):
    env = CLOSED_PORT | {"HF_HUB_CACHE": str(tmp_path / "hub")}
    assert "needs the network" in cli("say", "幅1650", "--cache", tmp_path, status=2, env=env).stderr


def test_a_later_run_opens_no_connection(runtime, data, tmp_path):
    runtime.warm_up(runtime.toolbox)
    watched = """
import os, sys
sys.addaudithook(lambda event, _: event in ("socket.connect", "socket.getaddrinfo") and os._exit(9))
from voice_agent.cli.main import main
sys.exit(main())"""
    clip = save(tmp_path / "clip.wav", speech("幅1650"))
    output = subprocess.check_output([sys.executable, "-c", watched, "replay", clip, "--data", data], encoding="utf-8")
    assert "幅、1650。" in output


@pytest.mark.parametrize(("content", "cause"), [(None, "No such file"), (b"", "empty"), (b"RIFFjunk" * 99, "damaged")])
def test_bad_audio_files(cli, tmp_path, content, cause):
    if content is not None:
        (tmp_path / "clip.wav").write_bytes(content)
    assert cause in cli("replay", "clip.wav", status=2).stderr


def test_no_microphone(cli):
    assert "No " in cli("listen", "--input-device", "no such device", status=2).stderr


def test_an_utterance_past_the_limit(cli):
    assert "at most 500" in cli("say", "あ" * 501, status=2).stderr


@pytest.fixture
def small_disk(data):
    data.mkdir()
    need(os.name == "posix" and os.geteuid() == 0, "root, to mount a small disk")
    need(subprocess.run(["mount", "-t", "tmpfs", "-o", "size=16m", "tmpfs", data]).returncode == 0, "a tmpfs")
    yield data
    subprocess.run(["umount", "--lazy", data], check=True)


@pytest.mark.parametrize("way_out", [("export", "--out", "visit.json"), ("logs", "purge")], ids=["export", "purge"])
def test_export_and_purge_work_on_a_full_disk(small_disk, cli, tmp_path, way_out):
    cli("say", "幅1650")
    with closing(Database(small_disk)) as database, database.transaction():
        for _ in range(80):
            TurnLog(database).add("c", "survey", {"outcome": "done"}, [], os.urandom(50_000))
    with suppress(OSError), (small_disk / "filler").open("wb", buffering=0) as filler:
        while filler.write(bytes(4096)):
            pass
    cli("say", "幅1200", status=2)
    cli(*way_out)
    if "purge" in way_out:
        cli("say", "奥行き1700")
        cli("export", "--out", "visit.json")
    assert json.loads((tmp_path / "visit.json").read_bytes())["rooms"]["bath"]["values"]["width"] == 1650
