import openpyxl
import pytest
from test_survey import total
from voice_agent_packs.catalog.price_list import read_price_list

from voice_agent.errors import UserError

CLEAN = "品番,品名,分類,定価,掛率\nZT-100,さざなみ,トイレ,128000,0.45\nZG-200,ひだまり,給湯器,オープン,0.3\n"
UNTIDY = (
    "価格表（税抜）,,,,\r\n\r\n型番,品名,分類,上代,掛率\r\n"
    'ＺＴ－１００,さざなみ,ﾄｲﾚ,"１２８，０００円",4.5掛\r\n,,,,\r\nzg-200,ひだまり,給湯器,オープン,30%\r\n'
)


@pytest.fixture
def clean(tmp_path):
    (tmp_path / "clean.csv").write_text(CLEAN, encoding="utf-8")
    return tmp_path / "clean.csv"


@pytest.mark.parametrize("encoding", ["cp932", "utf-8-sig", "utf-16"])
def test_an_untidy_file_gives_what_a_clean_one_does(tmp_path, clean, encoding):
    (tmp_path / "untidy.csv").write_bytes(UNTIDY.encode(encoding))
    products = read_price_list(tmp_path / "untidy.csv").products
    assert products == read_price_list(clean).products
    assert [product.list_price for product in products] == [128000, None]


def test_a_workbook(tmp_path, clean):
    book = openpyxl.Workbook()
    for line in ["価格表", *CLEAN.splitlines()]:
        book.active.append([float(cell) if cell[0].isdigit() else cell for cell in line.split(",")])
    book.save(tmp_path / "list.xlsx")
    assert read_price_list(tmp_path / "list.xlsx").products == read_price_list(clean).products


def test_a_bad_row_is_named(clean):
    clean.write_text(CLEAN + "ZT-300,こもれび,トイレ,たかい,0.4\n", encoding="utf-8")
    with pytest.raises(UserError, match=r"row 4.*たかい"):
        read_price_list(clean)


def test_new_products_answer_at_once_and_past_estimates_stand(talk, cli, clean):
    survey = talk()
    survey.say("幅1650")
    before = total(survey)
    cli("catalog", "import", clean)
    assert "12万8000円" in survey.say("さざなみの値段はいくら？").reply
    assert total(survey) == before


@pytest.mark.parametrize("last", ["Total,,,198000", "計,,,198000", "END"])
def test_a_closing_row_is_no_product(tmp_path, last):
    (tmp_path / "list.csv").write_text(f"品番,品名,分類,定価\nAB-100,見本,トイレ,198000\n{last}", encoding="utf-8")
    assert [product.model for product in read_price_list(tmp_path / "list.csv").products] == ["AB-100"]
