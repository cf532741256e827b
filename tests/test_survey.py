import io
import json

import openpyxl
import pytest
from conftest import calls

from voice_agent.agent.turn import Intent


def view(conversation):
    return conversation.toolbox.packs["survey"].web.view(conversation.context("survey"))


def values(conversation):
    return {field["key"]: field["value"] for field in view(conversation)["fields"] if field["value"] is not None}


def total(conversation):
    return view(conversation)["estimate"]["total"]


def export(conversation, format):
    return conversation.toolbox.packs["survey"].exports[format].make(conversation.context("survey"), "")


def test_values_are_repeated_and_survive_a_restart(talk):
    turn = talk().say("在来、幅1690、奥行き170センチ")
    assert "1690" in turn.reply and "1700" in turn.reply
    assert values(talk()) == {"bath_type": "conventional", "width": 1690, "depth": 1700}


def test_an_implausible_value_is_asked_about(talk):
    survey = talk()
    assert survey.say("天井220").outcome == "asked"
    assert values(survey) == {}
    survey.say("はい")
    assert values(survey) == {"ceiling_height": 2200}


def test_a_correction_replaces_the_last_value_and_undo_takes_it_back(talk):
    survey = talk()
    survey.say("幅1650")
    survey.say("あ、違う、奥行きだった")
    assert values(survey) == {"depth": 1650}
    survey.say("取り消して")
    assert values(survey) == {"width": 1650}
    survey.say("取り消して")
    assert values(survey) == {}


def test_impossible_requests_say_why(talk):
    assert calls(talk().say("前の部屋に戻って")) == [("navigate", {"action": "back"}, "failed")]
    assert "カメラがない" in talk().say("写真").reply
    assert "わかりません" in talk().say("GT-9999ZZの部品はまだ出る？").reply


def test_a_proposal_applies_once_and_only_when_approved(talk):
    survey = talk()
    before = total(survey)
    survey.say("静かな給湯器ってないですか")
    shown = view(survey)["products"][0]["model"]
    proposal = survey.say("それも見積に入れて")
    assert (proposal.outcome, proposal.calls[0].arguments["product"], total(survey)) == ("proposed", shown, before)
    promised = survey.state.proposal[0].reply.card["plans"][1]["total"]
    assert calls(survey.say("はい")) == [("approve", {}, "done")]
    assert survey.say("はい").outcome == "ignored"
    assert total(survey) == promised > before


@pytest.mark.parametrize("interruption", ["奥さん、ここ少し濡れますよ", "はい、もしもし", 21])
def test_side_talk_or_time_closes_the_window_but_a_tap_still_counts(talk, interruption):
    survey = talk()
    before = total(survey)
    survey.say("トイレを外して")
    if isinstance(interruption, str):
        assert survey.say(interruption).outcome == "ignored"
    else:
        survey.clock += interruption
    survey.say("はい")
    assert total(survey) == before
    survey.tap_answer("approve", survey.state.card)
    assert total(survey) < before


def test_a_stale_tap_approves_nothing(talk):
    survey = talk()
    survey.say("トイレを外して")
    stale, before = survey.state.card, total(survey)
    survey.say("ユニットバスを外して")
    survey.tap_answer("approve", stale)
    assert total(survey) == before


def test_a_proposal_is_made_anew_when_the_data_has_changed(talk):
    first, second = talk(), talk()
    first.say("トイレを外して")
    second.say("洗面台を外して")
    second.say("はい")
    turn = first.say("はい")
    assert turn.outcome == "proposed" and "出し直します" in turn.reply


def test_a_budget_is_met_and_tax_is_rounded_once(talk):
    survey = talk()
    survey.say("130万に収めて")
    survey.say("はい")
    estimate = view(survey)["estimate"]
    before_tax = sum(line["amount"] for line in estimate["lines"]) * 110 // 100
    assert estimate["total"] == before_tax + before_tax // 10 <= 1_300_000


def test_muting(talk):
    survey = talk()
    survey.say("聞き取りを止めて")
    assert survey.say("幅1650").outcome == "ignored"
    survey.say("聞き取りを再開して")
    assert survey.say("幅1650").outcome == "done"


def test_the_homeowner_sees_no_cost_and_text_stays_text(talk):
    survey = talk()
    survey.tap(Intent("name_visit", {"name": "<b>見本</b>"}))
    survey.tap(Intent("record", {"field": "note", "value": "=1+1"}))
    page, office = export(survey, "html").decode(), json.loads(export(survey, "json"))
    assert "&lt;b&gt;見本" in page and "サンプル" in page
    for line in office["estimate"]["lines"]:
        assert f"{line['cost']:,}" not in page and str(line["cost"]) not in json.dumps(view(survey))
    cells = [cell for row in openpyxl.load_workbook(io.BytesIO(export(survey, "xlsx")))["調査"] for cell in row]
    assert [cell.data_type for cell in cells if cell.value == "=1+1"] == ["s"]


def test_visits_and_seats_are_kept_apart(talk):
    mine, theirs = talk(), talk(seat="phone")
    mine.say("幅1650")
    theirs.say("幅1200")
    mine.tap(Intent("name_visit", {"name": "二軒目", "new": True}))
    assert (values(mine), values(theirs)) == ({}, {"width": 1200})
    mine.tap(Intent("resume_visit", {"id": 1}))
    assert values(mine) == {"width": 1650}
    assert mine.tap(Intent("delete_visit", {"id": 1})).outcome == "proposed"
    mine.tap_answer("approve", mine.state.card)
    assert [visit["id"] for visit in mine.toolbox.packs["survey"].listing(mine.context("survey"))] == ["3", "2"]
