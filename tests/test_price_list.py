import io

import openpyxl
import pytest
from test_survey import total, view
from voice_agent_packs.catalog.price_list import Corrections, files, read_price_list

from voice_agent.errors import UserError

CLEAN = "品番,品名,分類,定価,掛率\nZT-100,さざなみ,トイレ,128000,0.45\nZG-200,ひだまり,給湯器,オープン,0.3\n"
UNTIDY = (
    "価格表（税抜）,,,,\r\n\r\nメーカー品番,品名,大分類,メーカー定価,仕切率\r\n"
    'ＺＴ－１００,さざなみ,ﾄｲﾚ,"１２８，０００円",4.5掛\r\n,,,,\r\nzg-200,ひだまり,給湯器,オープン,30%\r\n'
)


def read(text, **columns):
    return read_price_list(text.encode(), Corrections(columns=columns))


def workbook(merges=(), **sheets):
    book = openpyxl.Workbook()
    del book["Sheet"]
    for name, text in sheets.items():
        sheet = book.create_sheet(name)
        for line in text.splitlines():
            sheet.append([float(cell) if cell.replace(".", "").isdigit() else cell or None for cell in line.split(",")])
    for cells in merges:
        sheet.merge_cells(cells)
    book.save(buffer := io.BytesIO())
    return buffer.getvalue()


@pytest.mark.parametrize("encoding", ["cp932", "utf-8-sig", "utf-16"])
def test_an_untidy_file_gives_what_a_clean_one_does(encoding):
    products = read_price_list(UNTIDY.encode(encoding)).products
    assert products == read(CLEAN).products == read_price_list(workbook(表=f"価格表\n{CLEAN}")).products
    assert [(product.list_price, product.rate) for product in products] == [(128000, 4500), (None, 3000)]


def test_a_bad_row_is_named():
    with pytest.raises(UserError, match=r"4行目.*たかい"):
        read(CLEAN + "ZT-300,こもれび,トイレ,たかい,0.4\n")


@pytest.mark.parametrize("last", ["Total,,,198000", "計,,,198000", "END"])
def test_a_closing_row_is_no_product(last):
    assert [p.model for p in read(f"品番,品名,分類,定価\nAB-100,見本,トイレ,198000\n{last}").products] == ["AB-100"]


@pytest.mark.parametrize(
    ("above", "headings", "cells", "below", "price", "cost"),
    [
        ("", "定価(税込),原価(税抜)", "330000,120000", "", 300_000, 120_000),
        ("", "上代,仕入値", "330000,132000", "※表示価格は消費税を含みます", 300_000, 120_000),
        ("定価は税込、仕切は税抜です", "定価,仕切", "330000,120000", "", 300_000, 120_000),
        ("税込価格も併記", "本体価格,税込価格", "300000,330000", "", 300_000, None),
        ("", "定価,税区分", "330000,内税", "", 300_000, None),
        ("", "旧定価,新定価", "280000,300000", "", 300_000, None),
        ("単位:千円", "定価,NET", "300,120", "", 300_000, 120_000),
        ("", "定価(万円)", "30.5", "※運賃は1台3千円(税込)です", 305_000, None),
        ("", "定価,仕切", "300000,40", "", 300_000, 120_000),
        ("", "定価,原価", "300000,45622.5", "", 300_000, 45_623),
    ],
)
def test_each_column_has_its_own_tax_and_unit(above, headings, cells, below, price, cost):
    (product,) = read(f"{above}\n品番,品名,分類,{headings}\nQT-1,ながれ,トイレ,{cells}\n{below}").products
    assert (product.list_price, product.cost) == (price, cost)


@pytest.mark.parametrize(
    ("above", "headings", "cells", "answer", "cost"),
    [
        ("", "定価(税込),仕切", "330000,132000", {"仕切": {"tax": "税込"}}, 120_000),
        ("", "定価,Bランク", "300000,120000", {"Bランク": {"role": "cost"}}, 120_000),
        ("", "定価,単価", "300000,120000", {"単価": {"role": "cost"}}, 120_000),
        ("", "定価", "30", {"定価": {"unit": "万円"}}, None),
        ("税込と税抜があります", "定価", "330000", {"定価": {"tax": "税込"}}, None),
    ],
)
def test_what_the_file_leaves_open_is_asked(above, headings, cells, answer, cost):
    text = f"{above}\n品番,品名,分類,{headings}\nQT-1,ながれ,トイレ,{cells}\n"
    asked = read(text)
    assert asked.products == [] and next(iter(answer)) in asked.questions[0]
    assert [(product.list_price, product.cost) for product in read(text, **answer).products] == [(300_000, cost)]


@pytest.mark.parametrize(
    ("category", "words", "fitting"),
    [
        ("浴室", "1坪", ("1616",)),
        ("浴室", "内寸1600×1200 H2150", ("1216", "高さ2150")),
        ("洗面台", "間口75cm", ("幅750",)),
        ("洗面台", "D550×W900", ("幅900",)),
        ("トイレ", "排水芯305~540", ("リモデル", "床排水", "排水芯305~540")),
        ("トイレ", "床上排水 芯155 リモデル不可", ("壁排水", "排水芯155")),
        ("給湯器", "20号 13A プロパン非対応", ("20号", "都市ガス")),
        ("キッチン", "I型 255cm", ("幅2550",)),
    ],
)
def test_sizes(category, words, fitting):
    assert read(f"品番,品名,分類,寸法,定価\nQ-1,ながれ,{category},{words},500000").products[0].fitting == fitting


def test_only_whole_fixtures_are_fixtures():
    rows = [
        "ながれ 1216,,700000", "ながれ 1616,,800000", "ながれ 1620,,900000", "ミストサウナ,,420000",
        "ジェット噴流,オプション,310000", "風呂ふた 1616用,,30000", "排水トラップ,,6000",
    ]  # fmt: skip
    text = "品番,分類,品名,仕様,定価\n" + "\n".join(f"Q-{n},システムバス,{row}" for n, row in enumerate(rows))
    kinds = [(product.category, product.is_doubtful) for product in read(text).products]
    assert kinds == [*[("unit_bath", False)] * 3, ("unit_bath", True), *[("other", False)] * 3]


def test_layouts():
    table = (
        "品番,品名,定価,掛率,,品番,品名,定価,掛率\n■洗面化粧台,,,,,■トイレ\n"
        "QV-1,みぎわ750,110000,0.4,,QT-1,ながれ,220000,0.5\nQV-2,みぎわ900,165000"
    )
    work = "工事名,単位,単価(税抜)\nクロス張替,㎡,1400"
    prices = read_price_list(workbook(["D3:D4"], 表紙="金額は、すべて税込です。", 工事=work, 商品=table))
    assert [(p.category, p.list_price, p.rate) for p in prices.products] == [
        ("vanity", 100_000, 4000), ("vanity", 150_000, 4000), ("toilet", 200_000, 5000),
    ]  # fmt: skip
    assert [(item.name, item.unit, item.price) for item in prices.work] == [("クロス張替", "m2", 1400)]


@pytest.mark.parametrize("make", [str.encode, lambda text: workbook(表=text)])
def test_too_many_rows_are_refused_before_any_is_read(make, monkeypatch):
    monkeypatch.setattr(files, "MOST_ROWS", 5)
    with pytest.raises(UserError, match="上限"):
        next(files.sheets(make(CLEAN * 2)))


def test_a_dry_run_reports_and_an_answer_is_remembered(talk, cli, tmp_path):
    survey, file = talk(), tmp_path / "list.csv"
    survey.say("幅1650")
    before = total(survey)
    file.write_text("品番,品名,分類,定価,Bランク,倉庫\nZT-100,さざなみ,トイレ,128000,60000,東\n", encoding="utf-8")
    assert "Bランク" in cli("catalog", "import", file, status=2).stderr
    report = cli("catalog", "import", file, "--column", "Bランク=仕入値", "--dry-run").stdout
    assert all(part in report for part in ("Bランク → 仕入値", "使わない列：倉庫", "仕入60,000円"))
    assert "サンプル" in view(survey)["source"]
    cli("catalog", "import", file, "--column", "Bランク=仕入値")
    assert "仕入60,000円" in cli("catalog", "import", file).stdout
    assert "12万8000円" in survey.say("さざなみの値段はいくら？").reply
    assert total(survey) == before


def test_a_table_on_its_side_and_rates_by_rank():
    turned = "シリーズ,,1216,1616\nながれ,品番,QB-12,QB-16\nながれ,定価,600000,700000\nながれ,掛率,B,A"
    products = read_price_list(workbook(浴室=turned, 条件="ランク,掛率\nA,0.3\nB,0.4")).products
    assert [(p.model, p.fitting, p.list_price, p.rate) for p in products] == [
        ("QB-12", ("1216",), 600_000, 4000), ("QB-16", ("1616",), 700_000, 3000),
    ]  # fmt: skip
