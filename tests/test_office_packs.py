"""The calendar, forms and files packs, by typed speech on the on-device router."""

import json

import pytest

from voice_agent.agent.turn import Intent

OFFICE = "calendar,forms,files"
ICS = """BEGIN:VCALENDAR
VERSION:2.0
BEGIN:VEVENT
UID:weekly
SUMMARY:定例
DTSTART;TZID=America/New_York:20270105T200000
DTEND;TZID=America/New_York:20270105T210000
RRULE:FREQ=WEEKLY
END:VEVENT
BEGIN:VEVENT
UID:holiday
SUMMARY:創立記念日
DTSTART;VALUE=DATE:20270115
END:VEVENT
END:VCALENDAR
"""


@pytest.fixture
def office(talk):
    return talk(OFFICE)


def day(office, date="2027-01-13"):
    return office.tap(Intent("query_calendar", {"date": date})).reply


def add(office, title, time):
    assert office.tap(Intent("create_event", {"title": title, "date": "2027-01-13", "time": time})).outcome == "done"


def test_details_gather_over_turns(office):
    turns = [office.say(text) for text in ("打ち合わせを入れて", "明日の午後", "3時")]
    assert [turn.outcome for turn in turns] == ["asked", "asked", "done"]
    assert "15時" in day(office) and "打ち合わせ" in day(office)


def test_a_clash_offers_a_free_time(office):
    add(office, "会議", "15:00")
    offer = office.say("明日の15時に来客を入れて")
    assert (offer.outcome, "16時" in offer.reply) == ("asked", True)
    assert "16時" in office.say("はい").reply and "来客" in day(office)


def test_a_bulk_move_is_approved_once_and_leaves_what_is_important(office):
    for title, time in (("面談", "13:00"), ("重要な商談", "14:00"), ("点検", "16:00")):
        add(office, title, time)
    before = day(office)
    assert office.say("明日の午後の予定を全部1時間後ろにずらして").outcome == "proposed"
    assert day(office) == before
    office.say("はい")
    assert day(office) != before and "14時、重要な商談" in day(office) and "17時、点検" in day(office)


def test_ics_keeps_zones_recurrence_and_whole_days_through_a_round_trip(office, cli, tmp_path):
    (tmp_path / "in.ics").write_text(ICS, encoding="utf-8")
    cli("import", "in.ics", "--pack", "calendar")
    cli("export", "--out", "out.ics", "--pack", "calendar")
    cli("import", "out.ics", "--pack", "calendar")
    assert "1件" in day(office) and "10時、定例" in day(office)
    assert "9時、定例" in day(office, "2027-03-17")  # New York is on summer time
    assert "創立記念日" in day(office, "2027-01-15")


def test_a_form_asks_for_what_is_missing_and_is_saved_only_when_submitted(office):
    def saved():
        return json.loads(office.toolbox.packs["forms"].exports["json"].make(office.context("forms"), ""))

    assert office.say("昨日のタクシー代2400円を経費精算して").outcome == "asked"
    office.say("見本交通")
    assert office.say("現地調査").outcome == "proposed"
    office.say("はい")
    assert saved() == []
    office.say("経費を申請して")
    office.say("はい")
    assert [(form["values"]["amount"], form["values"]["date"]) for form in saved()] == [(2400, "2027-01-11")]


def test_a_value_that_is_not_on_offer_is_dropped_with_the_reason(office):
    turn = office.tap(Intent("propose_values", {"values": [{"field": "category", "value": "娯楽費", "reason": ""}]}))
    assert turn.outcome == "failed" and "娯楽費" in turn.reply


def test_files_stay_inside_their_folder_and_a_summary_is_a_proposal(office, data, tmp_path):
    (folder := data / "files").mkdir()
    (folder / "議事録.txt").write_text("納期は3月に決まった。予算は据え置く。", encoding="cp932")
    (folder / "白紙.txt").touch()
    (tmp_path / "secret.txt").write_text("secret")
    (folder / "link.txt").symlink_to(tmp_path / "secret.txt")
    for name in ("link.txt", "../../secret.txt"):
        assert office.tap(Intent("read_file", {"name": name})).outcome == "failed"
    assert "空のファイル" in office.say("白紙のファイルを読んで").reply
    assert office.say("議事録を要約して保存して").outcome == "proposed"
    assert not (folder / "議事録_要約.txt").exists()
    office.say("はい")
    assert "納期" in (folder / "議事録_要約.txt").read_text(encoding="utf-8")


@pytest.mark.parametrize(("change", "moved"), [("", True), ("STATUS:CANCELLED\n", False)])
def test_importing_one_occurrence_leaves_its_series_and_everyones_undo(office, cli, tmp_path, change, moved):
    occurrence = f"""BEGIN:VCALENDAR
BEGIN:VEVENT
UID:weekly
SUMMARY:定例
RECURRENCE-ID;TZID=America/New_York:20270112T200000
DTSTART;TZID=America/New_York:20270113T200000
DTEND;TZID=America/New_York:20270113T210000
{change}END:VEVENT
END:VCALENDAR
"""
    add(office, "来客", "16:00")
    for content in (ICS, occurrence):
        (tmp_path / "mine.ics").write_text(content, encoding="utf-8")
        cli("import", "mine.ics", "--pack", "calendar")
    assert ["定例" in day(office, f"2027-01-{date}") for date in (13, 14, 20)] == [False, moved, True]
    assert office.tap(Intent("undo")).outcome == "done" and "来客" not in day(office)
