"""Finished visits, several devices, undo and approval."""

import datetime as dt
import json

import pytest
from conftest import calls
from test_record import stored
from test_survey import total, values, view

from voice_agent.agent.turn import Intent


@pytest.fixture
def next_day(talk, runtime):
    return lambda: talk(now=lambda: runtime.settings.clock() + dt.timedelta(1))


@pytest.fixture
def two_phones(talk):
    first, second = talk(seat="a"), talk(seat="b")
    first.tap(Intent("name_visit", {"name": "見本", "address": "", "phone": "", "new": True}))
    second.tap(Intent("resume_visit", {"id": 1}))
    return first, second


def first_visit(conversation):
    content = conversation.toolbox.packs["survey"].exports["json"].make(conversation.context("survey"), "1")
    return json.loads(content)["rooms"]["bath"]["values"]


@pytest.mark.parametrize(
    ("answers", "first", "current"),
    [
        (["はい"], {"width": 1650}, {"width": 1200, "depth": 1600}),
        (["いいえ"], {"width": 1650}, {"width": 1650}),
        (["調査を再開して", "幅1200"], {"width": 1200}, {"width": 1200}),
    ],
)
def test_a_finished_visit_changes_only_once_reopened(talk, next_day, answers, first, current):
    survey = talk()
    for line in ("幅1650", "調査を終了して", "はい"):
        survey.say(line)
    survey = next_day()
    assert "新しい現場" in survey.say("幅1200、奥行き1600").reply
    for line in answers:
        survey.say(line)
    assert (first_visit(survey), values(survey)) == (first, current)


def test_a_visit_left_open_yesterday_is_asked_about_once(talk, next_day):
    talk().say("幅1650")
    survey = next_day()
    assert survey.say("奥行き1700").outcome == "asked" and values(survey) == {"width": 1650}
    survey.say("はい")
    assert next_day().say("天井2200").outcome == "done"
    assert values(survey) == {"width": 1650, "depth": 1700, "ceiling_height": 2200}


def test_each_device_has_its_own_room(two_phones):
    first, second = two_phones
    second.say("洗面所へ")
    second.say("幅1690")
    first.say("幅1250")
    assert stored(first) == {("浴室", "width"): 1250, ("洗面所", "width"): 1690}


def test_a_value_for_a_deleted_visit_goes_nowhere_unasked(two_phones):
    first, second = two_phones
    second.tap(Intent("delete_visit", {"id": 1}))
    second.tap_answer("approve", second.state.card)
    assert "削除されています" in first.say("幅1650").reply
    assert not first.toolbox.packs["survey"].listing(first.context("survey"))


def test_undo_takes_back_only_ones_own(two_phones):
    first, second = two_phones
    for phone, line in ((first, "幅1650"), (first, "メモ、手すり希望"), (second, "メモ、床に沈み"), (second, "幅1680")):
        phone.say(line)
    assert "手すり希望を、取り消しました" in first.say("取り消し").reply
    assert "そのままにします" in first.say("取り消し").reply
    assert values(first) == {"width": 1680, "note": ["床に沈み"]}


@pytest.mark.parametrize("waiting", ["トイレを外して", "天井220"])
@pytest.mark.parametrize("words", ["今のなし", "取り消し"])
def test_undo_over_a_proposal_or_a_question_withdraws_only_that(talk, waiting, words):
    survey = talk()
    survey.say("給湯器を見積に追加して")
    survey.say("はい")
    before = total(survey)
    for line in (waiting, words, "はい"):
        survey.say(line)
    assert (total(survey), values(survey)) == (before, {})


def test_undo_never_returns_to_the_previous_customer(talk):
    survey = talk()
    for line in ("幅1650", "新しい現場を始めて", "はい", "幅1200", "取り消し"):
        survey.say(line)
    assert survey.say("取り消し").outcome == "failed"
    assert (view(survey)["visit"]["id"], first_visit(survey)) == ("2", {"width": 1650})


def test_undo_after_a_price_import_keeps_the_old_prices(talk, cli, tmp_path):
    def import_prices(usual):
        rows = f"品番,品名,分類,定価\nT-1,普及品,トイレ,100000\nT-2,標準品,トイレ,{usual}\nT-3,高級品,トイレ,900000\n"
        (tmp_path / "prices.csv").write_text(rows, encoding="utf-8")
        cli("catalog", "import", "prices.csv")

    import_prices(200_000)
    survey = talk()
    survey.say("幅1650")
    before = total(survey)
    survey.say("もっと安くして")
    survey.say("はい")
    import_prices(300_000)
    survey.say("取り消し")
    assert total(survey) == before


def test_deleting_another_visit_leaves_everyones_undo(two_phones):
    first, second = two_phones
    first.say("幅1650")
    second.tap(Intent("name_visit", {"new": True}))
    second.tap(Intent("delete_visit", {"id": 2}))
    second.tap_answer("approve", second.state.card)
    assert first.say("取り消し").outcome == "done" and values(first) == {}


@pytest.mark.parametrize(
    ("answer", "tools", "outcome"),
    [
        *((yes, ["approve"], "done") for yes in ("ええ", "どうぞ", "そうです", "はい、140万でお願いします")),
        ("ううん", ["reject"], "done"),
        *((unclear, [], "asked") for unclear in ("はい？", "大丈夫です")),
        ("はい、でも120万で", ["redo_estimate"], "proposed"),
    ],
)
def test_answers_to_a_proposal(talk, answer, tools, outcome):
    survey = talk()
    survey.say("140万に収めて")
    turn = survey.say(answer)
    assert ([call.tool for call in turn.calls], turn.outcome) == (tools, outcome)
    assert survey.awaits_answer == (outcome != "done")


def test_a_yes_with_the_time_approves_and_with_another_proposes_anew(talk):
    kiosk = talk("showroom")
    kiosk.say("木曜の14時に見学を予約したい")
    assert calls(kiosk.say("はい、15時でお願いします")) == [
        ("book_visit", {"date": "2027-01-14", "time": "15:00"}, "proposed")
    ]
    assert calls(kiosk.say("はい、15時でお願いします")) == [("approve", {}, "done")]
