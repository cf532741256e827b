import datetime
import io
import json

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from test_survey import export, total, view
from voice_agent_packs.catalog import Product
from voice_agent_packs.survey.estimating.plan import Discount, Estimate, Line, Work

from voice_agent.agent.turn import Intent


def lines(survey):
    return {
        line["label"] if line["kind"] == "fixture" else line["name"]: line for line in view(survey)["estimate"]["lines"]
    }


def agree(survey, *requests):
    for request in requests:
        before, turn = total(survey), survey.say(request)
        assert (turn.outcome, total(survey)) == ("proposed", before), turn.reply
        survey.say("はい")
    return turn.reply


@pytest.fixture
def survey(talk):
    return talk()


def test_lines_are_added_changed_and_removed_by_name(survey):
    assert "3万円" in agree(survey, "養生費2万円追加", "クロス張り替え25平米、単価1200円")
    agree(survey, "クロスは30平米に変更", "養生は2万5千円にして", "トイレは2台")
    amounts = {name: line["amount"] for name, line in lines(survey).items()}
    assert (amounts["クロス張り替え"], amounts["養生費"], lines(survey)["トイレ"]["quantity"]) == (36_000, 25_000, 2)
    agree(survey, "養生費は外して")
    assert "養生費" not in lines(survey) and "クロス張り替え" in lines(survey)
    assert survey.say("駐車場代は見積から外して").outcome == "failed"


def test_options_and_usual_work_are_priced_from_the_lists(survey):
    agree(survey, "浴室乾燥機も見積に入れて", "手すりを2本、見積に入れて")
    assert (lines(survey)["浴室換気暖房乾燥機"]["labour"], lines(survey)["手すり取り付け"]["amount"]) == (
        25_000,
        28_000,
    )
    unknown = survey.say("お風呂にジャグジーを付けて")
    assert unknown.outcome == "asked" and "価格表にありません" in unknown.reply
    assert "18万円" in survey.say("18万円").reply


def test_discounts_and_rounding(survey):
    before = total(survey)
    agree(survey, "全体から10パーセント値引きして")
    assert total(survey) == pytest.approx(0.9 * before, abs=2)
    agree(survey, "1万円未満は切り捨てて")
    assert total(survey) == round(0.9 * before) // 10_000 * 10_000
    agree(survey, "端数落として130万ちょうどにして")
    assert total(survey) == 1_300_000
    agree(survey, "端数値引きは外して", "値引きはなしで")
    assert total(survey) == before


def test_it_follows_the_tape(survey):
    for words in (
        "幅1200、奥行き1600",
        "洗面台の幅600",
        "トイレは壁排水",
        "2階のトイレ",
        "排水芯400",
        "キッチンへ",
        "流し台の幅2100",
    ):
        survey.say(words)
    sizes = {name: line["fitting"][0] for name, line in lines(survey).items()}
    assert sizes == {
        "ユニットバス": "1216",
        "洗面台": "幅600",
        "トイレ": "壁排水",
        "2階のトイレ": "リモデル",
        "キッチン": "幅2100",
    }
    assert all(line["labour"] and not line["misfit"] for line in lines(survey).values())


@pytest.mark.parametrize(
    ("values", "gone"),
    [
        ({"ceiling_height": 1900}, "ユニットバス"),
        ({"drain_type": "wall", "drain_offset": 155}, "トイレ"),
        ({"bath_size": 1616, "width": 1100, "depth": 1600}, "ユニットバス"),
    ],
)
def test_where_nothing_fits_nothing_is_quoted_and_it_says_so(survey, values, gone):
    for field, value in values.items():
        survey.tap(Intent("record", {"field": field, "value": value}))
    assert gone not in lines(survey)
    assert f"{gone}は、寸法に合う商品が" in survey.say("見積を読み上げて").reply
    assert f"{gone}：寸法に合う商品が" in export(survey, "html").decode()


def test_a_chosen_product_is_never_swapped_unasked(survey):
    agree(survey, "お風呂はなごみケアにして")
    turn = survey.say("幅1400")
    assert turn.outcome == "proposed" and "なごみケアは" in turn.reply and "ユニットバスをなごみドライ" in turn.reply
    survey.say("いいえ")
    assert "入りません" in lines(survey)["ユニットバス"]["misfit"]
    assert "入りません" in survey.say("プランを比べて").reply and "入りません" in agree(survey, "養生費2万円追加")
    agree(survey, "お風呂を寸法に合うのに替えて")
    assert lines(survey)["ユニットバス"]["name"] == "なごみドライ"


def test_a_new_heater_leaves_the_old_ones_size(survey):
    survey.say("給湯器は16号")
    agree(survey, "給湯器も24号で入れといて")
    office = json.loads(export(survey, "json"))
    assert (office["rooms"]["outside"]["values"]["heater_size"], lines(survey)["給湯器"]["fitting"][0]) == (16, "24号")


def test_a_product_is_found_by_part_of_its_name_among_those_that_fit(survey):
    survey.say("排水芯400")
    agree(survey, "トイレはわかばにして")
    assert lines(survey)["トイレ"]["name"] == "わかばリフォーム"


@pytest.mark.parametrize(
    ("request_", "kept"), [("お風呂は変えないで140万に", "ユニットバス"), ("トイレ以外を下げて", "トイレ")]
)
def test_what_is_excluded_stays(survey, request_, kept):
    before, line = total(survey), lines(survey)[kept]
    agree(survey, request_)
    assert lines(survey)[kept] == line and total(survey) < before


def test_a_budget_keeps_a_choice_and_never_raises(survey):
    survey.say("静かな給湯器ってないですか")
    agree(survey, "それも見積に入れて")
    heater, before = lines(survey)["給湯器"], total(survey)
    assert "収まっています" in survey.say("250万に収めて").reply
    agree(survey, "10万円安くして")
    assert before - 200_000 < total(survey) <= before - 100_000
    agree(survey, "150万に収めて")
    assert lines(survey)["給湯器"] == heater and total(survey) <= 1_500_000


def test_a_firms_list_gives_whole_fixtures_its_own_costs_and_no_silent_labour(survey, cli, tmp_path):
    rows = (
        "トイレ,QT-1,ながれ 便器セット,200000,210000\n"
        "トイレ,QP-1,排水アジャスター,12000,8000\n給湯器,QG-1,ガスふろ給湯器 20号,300000,90000"
    )
    (tmp_path / "list.csv").write_text(f"分類,品番,品名,定価,原価\n{rows}", encoding="utf-8")
    cli("catalog", "import", "list.csv")
    agree(survey, "給湯器も見積に入れて")
    assert "取付費は、含みません" in agree(survey, "排水アジャスターも見積に入れて")
    assert [line["model"] for line in lines(survey).values()] == ["QT-1", "QG-1", "QP-1"]
    toilet = list(openpyxl.load_workbook(io.BytesIO(export(survey, "xlsx")))["見積（社内用）"].values)[1]
    assert toilet[-3:] == (210_000, -10_000, "仕入値を下回っています。")


@pytest.mark.parametrize(
    ("said", "printed"),
    [
        ("見本さんのお宅", "見本 様"),
        ("見本様邸", "見本 様"),
        ("株式会社見本", "株式会社見本 御中"),
        ("三宅", "三宅 様"),
        ("", "お客様"),
    ],
)
def test_the_addressee(survey, said, printed):
    survey.tap(Intent("name_visit", {"name": said}))
    assert f'<div class="to">{printed}</div>' in export(survey, "html").decode()


YEN = st.integers(0, 3_000_000)
PLANS = st.builds(
    Estimate,
    lines=st.dictionaries(
        st.text(min_size=1, max_size=2),
        st.builds(
            Line,
            product=st.just(Product("A", "見本", "toilet")),
            goods=YEN,
            cost=YEN,
            labour=YEN,
            disposal=YEN,
            quantity=st.integers(1, 9),
        ),
        max_size=4,
    ),
    work=st.dictionaries(
        st.text(max_size=2), st.builds(Work, price=YEN, quantity=st.integers(1, 999).map(lambda n: n / 10)), max_size=4
    ),
    discounts=st.dictionaries(
        st.text(max_size=2), st.builds(Discount, yen=YEN, percent=st.integers(0, 60)), max_size=3
    ),
    round_to=st.sampled_from([1, 10, 1000, 10_000]),
    overhead_percent=st.integers(0, 30),
    tax_percent=st.sampled_from([0, 8, 10]),
    date=st.just(datetime.date(2027, 1, 12)),
)


@given(PLANS)
def test_the_sums_hold(plan):
    exact = plan.but(round_to=1)
    assert plan.works + plan.overhead - sum(plan.reductions.values()) + plan.tax == plan.total >= 0
    assert min(plan.reductions.values(), default=0) >= 0 and plan.total % plan.round_to == 0
    assert 0 <= exact.total - plan.total < plan.round_to
    assert exact.tax == exact.before_tax * plan.tax_percent // 100
    assert 0 <= plan.before_tax * plan.tax_percent // 100 - plan.tax <= 1
    assert Estimate.model_validate(plan.model_dump(mode="json")).total == plan.total


def test_a_fixtures_labour_is_changed_and_not_charged_twice(survey):
    agree(survey, "お風呂の工事費を25万に")
    assert (
        lines(survey)["ユニットバス"]["labour"] == 250_000 and "お風呂の工事費" not in export(survey, "html").decode()
    )


def test_each_room_keeps_its_own_line(survey):
    agree(survey, "洗面所のクロス18平米")
    agree(survey, "トイレのクロス12平米")
    document = export(survey, "html").decode()
    assert "洗面所のクロス" in document and "トイレのクロス" in document


def test_a_discount_is_called_a_percentage_only_if_that_is_all_of_it(survey):
    agree(survey, "5パーセント引いて")
    assert "値引き（5%）" in export(survey, "html").decode()
    agree(survey, "さらに1万円引いて")
    assert "値引き（5%）" not in export(survey, "html").decode()


def test_another_heater_size_is_never_stored_unasked(survey):
    survey.say("給湯器は20号の都市ガス")
    assert survey.say("給湯器は24号で").outcome != "done"


def test_a_line_for_disposal_takes_the_place_of_the_fixtures_own(survey):
    assert "の代わりに" in agree(survey, "トイレの撤去処分、1万円追加")
    assert lines(survey)["トイレ"]["disposal"] == 0
