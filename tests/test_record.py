"""The open record: any thing, any measure, any room."""

import io
import json

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from test_survey import export, view
from voice_agent_packs.survey.names import parse
from voice_agent_packs.survey.vocabulary import vocabulary

from voice_agent.agent.turn import Intent


def stored(conversation):
    """By room and field or label."""
    office = json.loads(export(conversation, "json"))
    sheet = {
        (room["name"], field): value for room in office["rooms"].values() for field, value in room["values"].items()
    }
    return sheet | {(entry["room"], entry["label"]): entry["value"] for entry in office["entries"]}


@pytest.fixture
def after(talk):
    def say(*lines, **changes):
        survey = talk(**changes)
        survey.replies = [survey.say(line).reply for line in lines]
        return survey

    return say


@pytest.mark.parametrize(
    ("lines", "wanted"),
    [
        (["梁下2050", "浴槽の幅1100"], {"梁下": 2050, "浴槽の幅": 1100}),
        (["洗濯パン640角"], {"洗濯パンの幅・奥行き": 640}),
        (["猫ちぐらの高さ450"], {"猫ちぐらの高さ": 450}),
        (["よくそうのふかさごひゃくごじゅう"], {"浴槽の深さ": 550}),
        (["次、浴槽", "長さ1100、深さ58センチ"], {"浴槽の長さ": 1100, "浴槽の深さ": 580}),
        (["壁はタイル張り", "幅1650"], {"note": ["壁はタイル張り"], "width": 1650}),
        (
            ["窓、1200かける750", "窓もう一個。幅400、高さ600"],
            {"window_width": 1200, "window_height": 750, "窓2の幅": 400, "窓2の高さ": 600},
        ),
        (["窓の高さ750", "窓下端、床から1050"], {"window_height": 750, "窓下端の高さ(床から)": 1050}),
        (["幅1650", "奥行き1700", "天井2200", "訂正、幅1680"], {"width": 1680, "depth": 1700, "ceiling_height": 2200}),
        (["浴槽の深さ550", "天井2200", "湯船の深さは580に訂正"], {"湯船の深さ": 580, "ceiling_height": 2200}),
        (["奥行き1200", "ドア幅600", "1200じゃなくて1250"], {"depth": 1250, "door_width": 600}),
        (["幅1650", "あ、奥行きだった", "取り消し"], {"width": 1650}),
        (["天井裏に鉄骨の梁を確認"], {"note": ["天井裏に鉄骨の梁を確認"]}),
        (["クラック幅0.3ミリ"], {"クラックの幅": 0.3}),
        (["幅1650", "奥行き1700", "幅を消して"], {"depth": 1700}),
        (["浴槽の深さ550", "浴槽の幅1100", "次、トイレ", "浴槽の深さを消して"], {"浴槽の幅": 1100}),
        (["タイルにひび3か所", "追い焚きは二つ穴"], {"note": ["タイルにひび3か所", "追い焚きは二つ穴"]}),
        (["幅1間", "はい"], {"width": 1818}),
    ],
)
def test_what_is_said_in_the_bath_is_stored_there(after, lines, wanted):
    assert stored(after(*lines)) == {("浴室", label): value for label, value in wanted.items()}


def test_each_room_keeps_its_own_values(after):
    survey = after(
        *("次、トイレ", "幅800", "次、2階のトイレ", "幅760、壁排水", "次、キッチン", "幅2600", "寝室に移動", "幅3600"),
        *("分電盤は40アンペア", "1階のトイレの幅は810に訂正", "2階のトイレの幅いくつだっけ"),
    )
    assert stored(survey) == {
        ("トイレ", "width"): 810,
        ("2階のトイレ", "width"): 760,
        ("2階のトイレ", "drain_type"): "wall",
        ("キッチン", "width"): 2600,
        ("寝室", "width"): 3600,
        ("建物", "分電盤の容量"): 40,
    }
    assert "800を810に" in survey.replies[-2] and "760" in survey.replies[-1]


def test_what_only_a_fixture_could_have_is_not_the_rooms_or_the_heaters(after):
    survey = after("給湯器はプロパン", "次、キッチン", "キッチンの奥行きは650", "コンロは都市ガス")
    assert stored(survey) == {
        ("屋外", "gas_type"): "lp",
        ("キッチン", "キッチン本体の奥行き"): 650,
        ("キッチン", "note"): ["コンロは都市ガス"],
    }


def test_a_worn_plate_leaves_the_model_number(after):
    survey = after("外回りに行く", "型式はGQ-1639WS", "銘板かすれてるな、たぶん2005年")
    assert stored(survey)["屋外", "model_number"] == ["GQ-1639WS"]


def test_a_photo_goes_to_the_room_that_is_named(after):
    survey = after("洗面所の写真を撮って", camera=lambda: b"jpeg")
    rooms = json.loads(export(survey, "json"))["rooms"]
    assert (len(rooms["washroom"]["photos"]), rooms["bath"]["photos"], view(survey)["room"]) == (1, [], "bath")


def test_absence_and_scope_settle_the_checklist(after):
    survey = after("在来、幅1650、奥行き1700", "天井2200、ドア幅650、段差100", "測り忘れない？")
    assert "窓の幅" in survey.replies[-1] and "屋外" in survey.replies[-1]
    for line in ("窓なし", "梁はない", "洗面所は対象外", "次、トイレ", "ここは対象外"):
        survey.say(line)
    assert survey.say("測り忘れない？").reply.startswith("屋外は、")
    survey.say("屋外は対象外")
    assert survey.say("測り忘れない？").reply == "測り忘れは、ありません。"


def test_erasing_one_of_several_notes_needs_its_name(after):
    survey = after("メモ、手すり希望", "メモ、床に沈みあり", "幅1650")
    assert survey.tap(Intent("erase", {"field": "note"})).outcome == "asked"
    assert "手すり希望" in survey.say("手すりのメモを消して").reply
    assert stored(survey)["浴室", "note"] == ["床に沈みあり"]


def test_the_screen_and_the_workbook_show_it_all(after):
    survey = after("梁下2050", "コンセントなし", "養生費2万円追加", "はい")
    assert {"梁下": 2050, "note": ["コンセントなし"]}.items() <= {
        f["key"]: f["value"] for f in view(survey)["fields"]
    }.items()
    book = openpyxl.load_workbook(io.BytesIO(export(survey, "xlsx")))
    assert ("浴室", "梁下", 2050, "mm", "梁下2050", "2027-01-12 10:00") in book["調査"].values
    assert any("養生費" in row and 20_000 in row for row in book["見積（社内用）"].values)
    assert "養生費" in export(survey, "html").decode()


def test_free_lines_add_up_and_can_be_taken_out(after):
    survey = after("クロス張り替え、25平米、単価1200円で追加", "はい", "5000円値引きして", "はい")
    estimate = view(survey)["estimate"]
    assert [line["amount"] for line in estimate["lines"][-2:]] == [30_000, -5000]
    survey.tap(Intent("remove_line", {"name": "値引き"}))
    survey.tap_answer("approve", survey.state.card)
    assert view(survey)["estimate"]["subtotal"] == estimate["subtotal"] + 5000


@given(
    st.sampled_from(sorted(vocabulary().things)),
    st.sampled_from(["幅", "奥行き", "高さ", "長さ", "深さ", "下端"]),
    st.sampled_from([(), ("床から",), ("2つ目の",)]),
)
def test_a_label_names_the_same_entry_as_the_words_that_made_it(thing, measure, more):
    name = parse(*more, thing, measure)
    assert name.head == thing and parse(name.label).key == name.key


@given(st.text(max_size=40))
def test_no_text_breaks_a_name(text):
    assert isinstance(parse(parse(text).label).key, str)
