"""What must not be kept, and who must not see it."""

import datetime as dt
import os
import stat

from conftest import need
from test_showroom import THURSDAY, staff_view

from voice_agent.agent.turn import Intent
from voice_agent.store.database import FILE_NAME


def on_disk(data):
    return b"".join(file.read_bytes() for file in data.glob(f"{FILE_NAME}*"))


def book(kiosk, name):
    kiosk.tap(THURSDAY)
    kiosk.tap_answer("approve", kiosk.state.card)
    kiosk.tap(Intent("give_contact", {"name": name, "phone": "03-0000-0000"}))
    return staff_view(kiosk)["bookings"][0]


def test_what_is_typed_in_a_form_is_not_logged(talk, cli):
    survey = talk()
    for arguments in ({"field": "note", "value": "鍵は植木鉢の下"}, {"field": "秘密の棚の幅", "value": 600}):
        assert survey.tap(Intent("record", arguments)).outcome == "done"
    logged = cli("logs", "--json").stdout
    assert logged.count('"record"') == 2 and "植木鉢" not in logged and "秘密" not in logged


def test_a_purge_takes_a_visitors_words_to_staff(talk, cli, data):
    kiosk = talk("showroom")
    kiosk.say("値引きしてもらえませんか")
    assert "値引きして".encode() in on_disk(data)
    cli("logs", "purge")
    assert "値引きして".encode() not in on_disk(data)
    assert [call["answered"] for call in staff_view(kiosk)["calls"]] == [False]


def test_a_deleted_visit_leaves_no_copy_while_the_database_stays_open(talk, data):
    survey, other = talk(), talk(seat="phone")
    survey.tap(Intent("name_visit", {"name": "見本", "address": "見本市9-9-9", "phone": "0000000009"}))
    other.tap(Intent("delete_visit", {"id": 1}))
    assert b"0000000009" in on_disk(data)
    other.tap_answer("approve", other.state.card)
    assert b"0000000009" not in on_disk(data) and b"9-9-9" not in on_disk(data)


def test_a_past_booking_is_listed_for_a_week_and_then_erased(talk, runtime, data):
    def later(days):
        tidiers = {"showroom": runtime.load("showroom").packs["showroom"].tidy}
        kiosk = talk("showroom", now=lambda: runtime.settings.clock() + dt.timedelta(days), tidiers=tidiers)
        kiosk.tidy_log()
        return staff_view(kiosk)["bookings"]

    book(talk("showroom"), "見本")
    assert [booking["is_past"] for booking in later(5)] == [True]
    assert later(10) == [] and b"0300000000" not in on_disk(data)


def test_a_stale_cancellation_spares_the_next_visitors_booking(talk):
    kiosk, staff = talk("showroom"), talk("showroom", seat="desk")
    first = book(kiosk, "一人目")
    cancel = Intent("cancel_booking", {"start": first["start"], "id": first["id"]})
    assert staff.tap(cancel).outcome == "done"
    book(kiosk, "二人目")
    assert staff.tap(cancel).outcome == "failed"
    assert [booking["name"] for booking in staff_view(kiosk)["bookings"]] == ["二人目"]


def test_each_browser_has_its_own_draft(talk):
    mine, theirs = talk("forms", seat="a"), talk("forms", seat="b")
    for line in ("タクシー代1980円、支払先は見本交通", "客先訪問", "はい"):
        mine.say(line)
    assert "1980" in mine.tap(Intent("read_form")).reply and "1980" not in theirs.tap(Intent("read_form")).reply
    assert theirs.tap(Intent("submit_form")).outcome == "failed"


def test_the_data_is_private_in_a_folder_that_is_not(talk, data):
    need(os.name == "posix", "POSIX permissions")
    data.mkdir(mode=0o755)
    (data / FILE_NAME).touch(0o644)
    survey = talk(camera=lambda: b"jpeg")
    survey.tap(Intent("take_photo"))
    paths = [*data.glob(f"{FILE_NAME}*"), data / "photos"]
    assert len(paths) == 4 and not any(stat.S_IMODE(path.stat().st_mode) & 0o077 for path in paths)
    assert survey.environment.database.sql.execute("PRAGMA fullfsync").fetchone() == (1,)
