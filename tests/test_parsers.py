import datetime as dt
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st
from voice_agent_packs.catalog.price_list.cells import parse_price, parse_rate

from voice_agent.japanese.codes import LETTER_NAMES, find_code, find_codes
from voice_agent.japanese.moments import find_moments
from voice_agent.japanese.numbers import find_numbers
from voice_agent.japanese.phrase import read
from voice_agent.japanese.quantities import find_lengths, find_quantities, find_yen
from voice_agent.japanese.speakable import speakable, yen

TUESDAY = dt.datetime(2027, 1, 12, 10)
KANA = ["", "いち", "に", "さん", "よん", "ご", "ろく", "なな", "はち", "きゅう"]
SOUND_CHANGES = {
    "さんひゃく": "さんびゃく",
    "ろくひゃく": "ろっぴゃく",
    "はちひゃく": "はっぴゃく",
    "さんせん": "さんぜん",
    "はちせん": "はっせん",
}
TRICKY = st.text(
    "0123456789０１９.,:/-〇一二三十百千万億年月日時分半円掛%メートルセンチミリせんごにのらいしゅう、 明日来週末",
    max_size=30,
)


def lengths(text):
    phrase = read(text)
    return [length.value for length in find_lengths(phrase, find_numbers(phrase))]


def moments(text):
    return find_moments(read(text), TUESDAY, TUESDAY.date())


def spelled(number, digits, powers):
    pairs = zip(map(int, f"{number:04}"), [*powers, ""], strict=True)
    words = [("" if digit == 1 and power else digits[digit]) + power for digit, power in pairs if digit]
    return "".join(SOUND_CHANGES.get(word, word) for word in words)


@given(st.integers(100, 9999))
def test_a_length_is_the_same_however_it_is_written(number):
    wide = str(number).translate(str.maketrans("0123456789", "０１２３４５６７８９"))
    kanji, kana = spelled(number, " 一二三四五六七八九", "千百十"), spelled(number, KANA, ["せん", "ひゃく", "じゅう"])
    for written in (number, f"{number:,}", wide, kanji, kana):
        assert lengths(f"幅は{written}ミリ") == [number]


@given(st.integers(1, 3), st.integers(10, 99))
def test_mixed_units_add_up(metres, centimetres):
    expected = [1000 * metres + 10 * centimetres]
    assert lengths(f"{metres}メートル{centimetres}") == lengths(f"{metres}.{centimetres}m") == expected
    assert lengths(f"{metres}{centimetres}センチ") == expected


@pytest.mark.parametrize(
    ("text", "value"), [("幅線650", 1650), ("いちろくごーまる", 1650), ("千六百五十", 1650), ("75.5センチ", 755)]
)
def test_numbers_are_read_by_sound(text, value):
    assert lengths(text) == [value]


@pytest.mark.parametrize(("text", "value"), [("3尺5寸", 1061), ("一間", 1818), ("1間半", 2727), ("はんげん", 909)])
def test_old_units_are_converted_and_doubted(text, value):
    phrase = read(text)
    assert [(length.value, length.doubtful) for length in find_lengths(phrase, find_numbers(phrase))] == [(value, True)]


@given(st.sampled_from(["天井高", "窓高", "段差", "中"]), st.integers(1, 3), st.integers(1, 9))
def test_a_digit_is_never_part_of_the_word_before_it(name, metres, tenths):
    assert lengths(f"{name}{metres}.{tenths}メートル") == [1000 * metres + 100 * tenths]


@given(st.from_regex(r"[A-Z]{2,3}-?[1-9][0-9]{2}[A-Z]{0,2}(#[A-Z]{2}[0-9]|/[A-Z][0-9]|\([A-Z]\))?", fullmatch=True))
def test_a_written_model_number_keeps_its_marks(code):
    assert find_code(read(f"型番は{code}、2台です")) == code


@given(st.integers(1, 99_999_999))
def test_a_spoken_sum_reads_back(amount):
    phrase = read(yen(amount))
    assert [found.value for found in find_yen(phrase, find_numbers(phrase))] == [amount]


@given(st.text("ABCFGHLMRSTUWX", min_size=2, max_size=3), st.integers(100, 9999))
def test_a_model_number_spelled_in_katakana(letters, number):
    said = "".join(LETTER_NAMES[letter].split()[0] for letter in letters) + str(number)
    assert find_code(read(said)) == f"{letters}{number}"


@given(st.dates(dt.date(2027, 1, 12), dt.date(2027, 10, 31)), st.integers(8, 23), st.integers(1, 59))
def test_a_date_and_time_read_back(day, hour, minute):
    found = moments(f"{day.month}月{day.day}日の{hour}時{minute}分")
    assert ([d.value for d in found.dates], [t.value for t in found.times]) == ([day], [dt.time(hour, minute)])


@pytest.mark.parametrize(("text", "day"), [("金曜", 15), ("来週の月曜", 18), ("あさって", 14), ("再来週の水曜日", 27)])
def test_relative_days(text, day):
    assert [found.value for found in moments(text).dates] == [dt.date(2027, 1, day)]


@given(st.integers(1, 99_999_999))
def test_prices_as_offices_write_them(amount):
    for cell in (f"{amount}", f"¥{amount:,}", f"\\{amount:,}", f"{amount:,}円"):
        assert parse_price(cell)[0] == amount


@pytest.mark.parametrize("cell", ["0.45", "45%", "45", "4.5掛"])
def test_rates(cell):
    assert parse_rate(cell) == 4500


@given(TRICKY | st.text(max_size=30))
def test_no_text_breaks_a_parser(text):
    phrase = read(text)
    numbers, found = find_numbers(phrase), moments(text)
    for span in (*numbers, *found.dates, *found.times, *found.minutes):
        assert 0 <= span.start < span.end <= len(phrase.sound)
    find_lengths(phrase, numbers), find_yen(phrase, numbers), find_code(phrase), speakable(text)
    with suppress(ValueError):
        assert parse_price(text)[0] != 0
    with suppress(ValueError):
        assert 0 < (parse_rate(text) or 1) <= 10_000


def quantities(text):
    phrase = read(text)
    return [quantity.value for quantity in find_quantities(phrase, find_numbers(phrase))]


@given(st.integers(1, 999), st.sampled_from("番本人箱個枚束名塁点"))
def test_a_counter_never_swallows_the_last_digit(number, counter):
    assert quantities(f"ほな{number}{counter}の確認") == [number]


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("在庫は三本です", 3), ("二十人来ます", 20), ("六十一番", 61), ("きおんにじゅうごど", 25),
        ("しつどさんじゅうにぱーせんと", 32), ("じゅうにてんごぼると", 12.5), ("せんろっぴゃくごめん", 1600),
        ("径は9ミリ8です", 9.8), ("靴は25半で", 25.5), ("にじゅうどに", 20),
    ],
)  # fmt: skip
def test_a_count_is_whole_before_its_unit(text, value):
    assert quantities(text) == [value]


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("AB-120、3ケース、24個入り", "AB-120"),
        ("リレーのMY40", "MY40"),
        ("GS-60四つ", "GS-60"),
        ("ばんごうえーよんにーはち", "A428"),
    ],
)
def test_a_code_takes_nothing_from_the_words_beside_it(text, code):
    assert [found.code for found in find_codes(read(text))] == [code]
