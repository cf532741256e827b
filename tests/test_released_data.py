"""A data folder that version 0.1.0 wrote, with every pack's records, opens whole."""

import json
import shutil

import pytest
from conftest import ROOT, calls, json_lines

RELEASED = ROOT / "tests/released"
THEN = json.loads((RELEASED / "exported_by_0.1.0.json").read_bytes())


@pytest.fixture(autouse=True)
def released_folder(data):
    shutil.copytree(RELEASED / "0.1.0", data)


@pytest.mark.parametrize("then", THEN["survey"], ids=["finished", "open"])
def test_a_visit_keeps_its_values_photos_and_total(cli, tmp_path, then):
    cli("export", then["visit"]["id"], "--out", "visit.json")
    now = json.loads((tmp_path / "visit.json").read_bytes())
    assert now["visit"] == then["visit"]
    sums = ("subtotal", "overhead", "tax", "total", "date")
    assert [now["estimate"][name] for name in sums] == [then["estimate"][name] for name in sums]
    for line, old in zip(now["estimate"]["lines"], then["estimate"]["lines"], strict=True):
        assert {name: line[name] for name in old} | {"misfit": bool(line["misfit"])} == old | {
            "misfit": bool(old["misfit"])
        }
    for key, room in then["rooms"].items():
        assert [now["rooms"][key][part] for part in ("name", "values", "photos")] == [
            room[part] for part in ("name", "values", "photos")
        ]
    cli("export", then["visit"]["id"], "--out", "handover")


def test_the_office_sheet_the_taught_example_and_undo_still_work(cli):
    assert "申請を、取り消しました" in cli("say", "取り消し").stdout
    turns = json_lines(cli("say", "--json", "梁下2080", "タテ方向1690", "車庫に移動").stdout)
    assert [turn["calls"][0]["arguments"] for turn in turns] == [
        {"field": "beam_height", "value": 2080},
        {"field": "depth", "value": 1690},
        {"action": "goto", "room": "garage"},
    ]


def test_the_other_packs_keep_their_records(talk):
    assert "打ち合わせ" in talk("calendar").say("明日の予定は？").reply
    forms, kiosk = talk("forms"), talk("showroom")
    assert json.loads(forms.toolbox.packs["forms"].exports["json"].make(forms.context("forms"), "")) == THEN["forms"]
    bookings = kiosk.toolbox.packs["showroom"].web.staff_view(kiosk.context("showroom"))["bookings"]
    assert [booking["phone"] for booking in bookings] == ["0000000002"]
    assert calls(kiosk.say("木曜の14時に見学を予約したい"))[0][2] == "incomplete"
