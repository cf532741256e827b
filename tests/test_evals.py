import json
import time
from xml.etree import ElementTree

import pytest
from browsing import chromium
from conftest import ROOT, json_lines
from speaking import save, speech

from voice_agent.japanese.phrase import sound_of
from voice_agent.routing.fitted import training_examples
from voice_agent.store import log as turn_log
from voice_agent.store.database import FILE_NAME

STOCK_PHRASE = 9  # kana: a word or two
NEXT = {"id": "next", "text": "次の部屋へ", "expect": [{"tool": "navigate", "arguments": {"action": "next"}}]}


@pytest.fixture
def cases(tmp_path):
    def write(*rows, start="", end="\n"):
        lines = (row if isinstance(row, str) else json.dumps(row) for row in rows)
        (tmp_path / "cases.jsonl").write_bytes((start + end.join(lines)).encode())
        return "cases.jsonl"

    return write


def test_no_eval_sentence_is_a_training_example(assistant):
    packs = ("survey", "showroom", "calendar", "forms", "files")
    taught = {sound_of(example.plain) for pack in packs for example in training_examples(assistant.load(pack))}
    files = [*ROOT.glob("evals/*.jsonl"), *ROOT.glob("audio_samples/*.jsonl")]
    texts = [case["text"] for file in files for case in json_lines(file.read_text(encoding="utf-8"))]
    assert len(texts) > 2000
    assert [text for text in texts if sound_of(text) in taught and len(sound_of(text)) > STOCK_PHRASE] == []


def test_misses_are_blamed_on_their_stage_and_reported(cli, cases, tmp_path):
    save(tmp_path / "next.wav", speech("次の部屋へ"))
    save(tmp_path / "photo.wav", speech("写真を撮って"))
    save(tmp_path / "nothing.wav", speech(1))
    file = cases(
        NEXT | {"audio": "next.wav"},
        NEXT | {"id": "vad", "audio": "nothing.wav"},
        NEXT | {"id": "recognition", "audio": "photo.wav"},
        NEXT | {"id": "tool", "text": "<img src=x>写真を撮って"},
        NEXT | {"id": "arguments", "text": "トイレに移動"},
    )
    outputs = ["--results", "results.jsonl", "--junit", "junit.xml", "--html", "report.html"]
    cli(
        "eval", file, "--min-accuracy", 0.9, *outputs, "--noise", "photo.wav", "--snr", 60, "--sweep", "50,40", status=1
    )
    blames = [line["blame"] for line in json_lines((tmp_path / "results.jsonl").read_text(encoding="utf-8"))]
    assert blames == [None, "vad", "recognition", "tool", "arguments"]
    assert len(list(ElementTree.parse(tmp_path / "junit.xml").iter("failure"))) >= 4
    with chromium(tmp_path, speech(1)) as page:
        page.goto((tmp_path / "report.html").as_uri())
        assert page.locator("audio").count() == 2 and page.locator("img").count() == 0
        assert "<img src=x>" in page.inner_text("body")


def test_a_bom_crlf_and_blank_lines_change_nothing(cli, cases):
    assert "100" in cli("eval", cases(NEXT, "", NEXT | {"id": "b"}, start="\ufeff", end="\r\n")).stdout


@pytest.mark.parametrize(
    ("row", "cause"), [("{oops", "JSON"), (NEXT, "twice"), (NEXT | {"id": "b", "audio": "gone.wav"}, "missing")]
)
def test_a_broken_case_is_named(cli, cases, row, cause):
    message = cli("eval", cases(NEXT, row), status=2).stderr
    assert "cases.jsonl, line 2" in message and cause in message


def test_the_loop_from_a_miss_to_a_passing_gate_and_a_worsened_router(cli, tmp_path):
    files = ("--pack", "files")
    cli("say", *files, "棚卸しでござる")
    cli("logs", "review", *files, "--cases", "mine.jsonl", input="e\nlist_files\nc\n")
    cli("eval", "mine.jsonl", "--min-accuracy", 1, status=1)
    assert "won " in cli("teach", *files, "棚卸しでござる", "list_files").stdout
    cli("eval", "mine.jsonl", "--min-accuracy", 1, "--save-baseline", "baseline.json")
    (tmp_path / "data/examples/files.txt").unlink()
    assert "lost" in cli("eval", "mine.jsonl", "--baseline", "baseline.json", status=1).stdout.lower()


def test_side_talk_expires_first_and_purge_really_erases(talk, cli, data, monkeypatch):
    survey = talk()
    survey.say("奥さん、今日は寒いですね")
    survey.say("静かな給湯器ってないですか")
    assert "lookup_equipment" in cli("logs", "summary").stdout
    tomorrow = time.time() + turn_log.DAY
    monkeypatch.setattr(turn_log.time, "time", lambda: tomorrow)
    survey.tidy_log()
    assert [(entry.turn["outcome"], entry.has_audio) for entry in survey.workplace.log.entries()] == [("done", False)]
    cli("logs", "purge")
    stored = b"".join(file.read_bytes() for file in data.glob(f"{FILE_NAME}*"))
    assert "寒い".encode() not in stored and "給湯器って".encode() not in stored
