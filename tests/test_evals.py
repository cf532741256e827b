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


def test_no_eval_sentence_is_a_training_example(runtime):
    packs = ("survey", "showroom", "calendar", "forms", "files")
    taught = {sound_of(example.plain) for pack in packs for example in training_examples(runtime.load(pack))}
    files = [*ROOT.glob("evals/*/*.jsonl"), *ROOT.glob("audio_samples/*.jsonl")]
    files += ROOT.glob("evals/survey/visits/*/*.jsonl")
    texts = [case.get("text") or case["say"] for file in files for case in json_lines(file.read_text(encoding="utf-8"))]
    assert len(texts) > 2000
    assert [text for text in texts if sound_of(text) in taught and len(sound_of(text)) > STOCK_PHRASE] == []


@pytest.mark.parametrize("pack", ["survey", "showroom", "calendar", "forms", "files"])
def test_every_tool_has_a_case(runtime, pack):
    cases = [case for file in ROOT.glob(f"evals/{pack}/*.jsonl") for case in json_lines(file.read_text("utf-8"))]
    assert runtime.load(pack).spoken_tools.keys() <= {call["tool"] for case in cases for call in case.get("expect", ())}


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
    assert [(entry.turn["outcome"], entry.has_audio) for entry in survey.environment.log.entries()] == [("done", False)]
    cli("logs", "purge")
    stored = b"".join(file.read_bytes() for file in data.glob(f"{FILE_NAME}*"))
    assert "寒い".encode() not in stored and "給湯器って".encode() not in stored


VISIT = (
    {"say": "幅1650、奥行き1700", "facts": [{"room": "bath", "field": "width", "value": 1650}]},
    {"say": "浴槽の深さ550", "facts": [{"room": "bath", "about": "浴槽", "value": 550}]},
    {"say": "天井220", "facts": [{"room": "bath", "field": "ceiling_height", "value": 2200}]},
    {"say": "奥さん、お水を出しますね", "side": True},
    {"say": "浴槽の深さいくつだっけ", "answer": ["550"]},
)


@pytest.mark.parametrize("how", [[], ["--speak"]])
def test_a_visit_is_scored_on_what_it_leaves_stored(cli, cases, tmp_path, how):
    (tmp_path / "gates.toml").write_text("visits.max_wrong_values = 0.1")
    script = VISIT[:1] if how else VISIT
    cli("eval", cases(*script), *how, "--thresholds", "gates.toml", "--report", "r.json", "--html", "r.html", status=1)
    (scored,) = json.loads((tmp_path / "r.json").read_bytes())["visits"].values()
    counts = [scored[name]["count"] for name in ("facts_kept", "wrong_values", "questions_asked", "answers_right")]
    assert counts == ([1, 1, 0, 0] if how else [2, 1, 1, 1])
    assert "奥行き 1700" in (tmp_path / "r.html").read_text(encoding="utf-8")


def test_a_blind_miss_is_counted_and_never_shown(cli, cases, tmp_path):
    (tmp_path / cases(*VISIT)).rename(tmp_path / "visit-blind.jsonl")
    (tmp_path / cases(NEXT | {"text": "写真を撮って"})).rename(tmp_path / "blind.jsonl")
    shown = cli(
        "eval", "visit-blind.jsonl", "blind.jsonl", "--report", "r.json", "--html", "r.html", "--junit", "r.xml"
    )
    everything = shown.stdout + "".join(file.read_text(encoding="utf-8") for file in tmp_path.glob("r.*"))
    assert "(2/3)" in shown.stdout and "(0/1)" in shown.stdout
    assert "天井" not in everything and "写真" not in everything


def test_a_case_can_check_the_reply(cli, cases, tmp_path):
    rows = [
        {"id": str(i), "text": "幅1650"} | check for i, check in enumerate([{"reply": ["1650"]}, {"reply_not": ["幅"]}])
    ]
    cli("eval", cases(*rows), "--results", "results.jsonl")
    blames = [line["blame"] for line in json_lines((tmp_path / "results.jsonl").read_text(encoding="utf-8"))]
    assert blames == [None, "reply"]
    assert "regular expression" in cli("eval", cases(rows[0] | {"reply": ["("]}), status=2).stderr
