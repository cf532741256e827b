import datetime as dt

import pytest
from hypothesis import given
from hypothesis import strategies as st

from voice_agent.japanese.moments import find_moments
from voice_agent.japanese.months import find_month
from voice_agent.japanese.phrase import read

TUESDAY = dt.datetime(2027, 1, 12, 10)


def moments(text, now=TUESDAY, anchor=None):
    return find_moments(read(text), now, anchor)


def when(text, **context):
    """The last date and time, as the router takes them."""
    found = moments(text, **context)
    assert not any(each.is_partial for each in (*found.dates, *found.times))
    parts = [f"{each.value:%Y-%m-%d}".removeprefix("2027-") for each in found.dates[-1:]]
    return "T".join(parts + [f"{each.value:%H%M}" for each in found.times[-1:]])


def pairs(table):
    return [pair.split("=") for pair in table.split()]


@pytest.mark.parametrize(
    ("text", "expected"),
    pairs("""
    第3水曜=01-20 第一月曜=02-01 6月の第2土曜=06-12 3月最後の日曜=03-28 再来月の最初の木曜=03-04 3月の3週目の水曜=03-17
    らいげつのだいさんもくようび=02-18 月末の金曜=01-29
    3週先の木曜=02-04 にしゅうかんごのすいよう=01-27 翌週の金曜=01-22 再来週の明日=01-27 らいしゅうのきょう=01-19
    翌月の5日=02-05 三か月後=04-12 はんとしご=07-12 2ヶ月先の10日=03-10
    水曜の27日=01-27 月曜、3月1日=03-01 22日の金曜=01-22 来週の21日=01-21 今週末の日曜=01-17 15日(金)=01-15
    金曜の前の日=01-14 20日の3日後=01-23 2月3日の翌週の月曜=02-08
    会議は明日に十時から=01-13T1000 先に月末=01-31
    げつまつ=01-31 来月末=02-28 4月末=04-30 年末=12-31 月初=02-01 来月の頭=02-01
    令和11年5月6日=2029-05-06 R10.4.1=2028-04-01 れいわじゅうねんさんがつみっか=2028-03-03 再来年の1月5日=2029-01-05
    """),
)
def test_dates(text, expected):
    assert when(text) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    pairs("""
    土曜の27時=01-17T0300 24時半=01-13T0030 こんやにじ=01-13T0200 31日の夜12時=02-01T0000 木曜の深夜1時=01-15T0100
    今夜の午前2時=01-13T0200 今夜11時=01-12T2300 明日の午前0時=01-13T0000 木曜に作業を26時から=01-15T0200
    金曜の25時、いや23時=01-15T2300 金曜の25時、いや土曜=01-17T0100 今夜の会議を明日の1時に=01-13T1300
    みょうちょうごじ=01-13T0500 木曜の未明3時=01-14T0300 早朝4時半=0430 金曜の翌朝6時=01-16T0600
    PM8時=2000 6:30am=0630 あしたのえーえむろくじ=01-13T0600 銀行に寄るのは1時=1300
    """),
)
def test_nights_and_mornings(text, expected):
    assert when(text) == expected


def test_tonight_said_after_midnight_is_this_night():
    assert when("今夜2時", now=TUESDAY.replace(hour=0, minute=30)) == "01-12T0200"


def test_the_day_talked_about_is_the_one_counted_from():
    assert when("25時", anchor=dt.date(2027, 2, 3)) == "02-04T0100"
    assert when("翌週の月曜", anchor=dt.date(2027, 2, 3)) == "02-08"


@pytest.mark.parametrize(("text", "minutes"), [("23時から25時", 120), ("9時から22時", 780), ("11時から1時", 120)])
def test_ranges(text, minutes):
    assert [found.value for found in moments(text).minutes] == [minutes]


@pytest.mark.parametrize(
    "title",
    ["十日町の現場", "四日市出張", "八日市場の下見", "1日講習", "25日払いの確認", "3時のおやつ", "年末調整", "一時保育",
     "日曜大工", "とおかまちのげんば", "月末の棚卸し"],
)  # fmt: skip
def test_a_numeral_in_a_title_is_no_date(title):
    assert when(f"木曜の9時に{title}を入れて") == "01-14T0900"


@pytest.mark.parametrize(
    ("text", "expected"),
    pairs("""
    15日会議=01-15 15日市役所に行く=01-15 15日に、いや16日面談=01-16 金曜に明日の面談を移して=01-13
    1日何かある=02-01
    """),
)
def test_a_date_before_a_noun_is_still_a_date(text, expected):
    assert when(text) == expected


@pytest.mark.parametrize(
    "text",
    ["来月の中旬の水曜", "お盆明けの月曜", "年明けの木曜", "れんきゅうあけのかよう", "翌々々週の月曜", "3月下旬",
     "2月の第5月曜",
     "15日の木曜", "木曜の15日", "15日(木)", "20日の3営業日前", "2月の火曜", "来週の後半", "毎週月曜", "納品の3日前",
     "4月の2週目の火曜", "連休明けの10時", "10時の30分前"],
)  # fmt: skip
def test_what_is_not_wholly_understood_is_partial(text):
    found = moments(text)
    assert (found.dates or found.times)[-1].is_partial


@pytest.mark.parametrize(
    ("text", "month"),
    [
        ("R4年11月", "2022-11"),
        ("H28年", "2016"),
        ("製造はH30.4", "2018-04"),
        ("令和元年5月", "2019-05"),
        ("H2.3", None),
    ],
)
def test_era_months(text, month):
    assert find_month(read(text), []) == month


@given(st.dates(dt.date(2020, 1, 1), dt.date(2040, 1, 1)), st.integers(1, 4), st.integers(0, 6))
def test_the_nth_weekday_is_the_coming_one(today, nth, weekday):
    (found,) = moments(f"第{nth}{'月火水木金土日'[weekday]}曜", dt.datetime.combine(today, dt.time(9))).dates
    assert (found.value.weekday(), (found.value.day + 6) // 7) == (weekday, nth)
    assert 0 <= (found.value - today).days < 35


@given(st.dates(dt.date(2027, 1, 13), dt.date(2027, 12, 31)), st.integers(24, 29))
def test_late_hours_fall_on_the_next_day(day, hour):
    found = moments(f"{day.month}月{day.day}日の{hour}時")
    assert (found.dates[-1].value, found.times[-1].value) == (day + dt.timedelta(1), dt.time(hour - 24))


WORDS = """
0 1 5 25 999 0000 9999 十 二 年 月 日 時 週 か月 後 前 の 、 に 第 目 末
翌 来 金曜 今夜 深夜 最終 上旬 R / . PM から
"""


@given(st.lists(st.sampled_from(WORDS.split()), max_size=10).map("".join))
def test_no_run_of_calendar_words_breaks_the_parser(text):
    found = moments(text, anchor=TUESDAY.date())
    assert all(0 <= each.start < each.end <= len(read(text).sound) for each in (*found.dates, *found.times))
