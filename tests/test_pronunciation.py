import pyopenjtalk
import pytest
from hypothesis import given
from hypothesis import strategies as st

from voice_agent.japanese.speakable import clauses, speakable


def kana(text):
    return "".join(pyopenjtalk.g2p(each, kana=True, use_sudachi_kanji_yomi=False) for each in clauses(speakable(text)))


def pairs(table):
    return [pair.split(":") for pair in table.split()]


@pytest.mark.parametrize(
    ("text", "reading"),
    pairs("""
    契約は30Aです:サンジューアンペア 200V:ニヒャクボルト 100V/200V:ヒャクボルト、ニヒャクボルト
    1,200W:センニヒャクワット
    5.5kW:ゴキロワット 370L:ナナジューリットル 0.2MPa:ニメガパスカル 40℃:ヨンジュード 12㎡:ヘーホーメートル
    20mm:ミリメートル 3m:サンメートル 10%:パーセント 1.5人工:ゴニンク 2人工:ニニンク 3か所:サンカショ 24号:ヨンゴー
    都市ガス13A:ジューサンエー 1組:ヒトクミ 10時〜12時:ジュージカラジューニジ 800円/m:イチメートルアタリ
    1616サイズ:イチロクイチロク 幅1616:センロッピャク
    """),
)
def test_units_after_numbers(text, reading):
    assert reading in kana(text)


@pytest.mark.parametrize(
    ("text", "reading"),
    pairs("""
    天井高:テンジョーダカ 上がり框:カマチ 巾木:ハバキ 掛率:カケリツ 梁の下端:ハリノシタバ 窓の上端:ウワバ
    給湯器:キュートーキ
    追い焚き:オイダキ 追焚配管:オイダキハイカン 在来:ザイライ 端数:ハスー 養生:ヨージョー 間口:マグチ 止水栓:シスイセン
    吊戸棚:ツリトダナ 根太:ネダ 型式:カタシキ 配管の径:ノケ 木工事:モッコージ
    """),
)
def test_trade_words(text, reading):
    assert reading in kana(text)


@pytest.mark.parametrize(
    ("text", "reading"),
    pairs("""
    画面の表をご覧ください:ヒョーヲ 建物の表です:オモテ 価格表を見ます:カカクヒョー 一段下のグレード:イチダンシタ
    一段上です:イチダンウエ 一段下げます:サゲマス その値は:アタイ 値引き:ネビキ 人工大理石:ジンコー 直径:チョッケー
    空のファイル:カラノ 空きは:アキ 続きは、行っていません:オコナッテ ファイルは、開けません:ヒラケ 火、水曜:カヨー
    """),
)
def test_readings_that_depend_on_context(text, reading):
    assert reading in kana(text)


def test_model_numbers_are_spelt_out():
    assert kana("CS230B") == "シーエスニーサンゼロビー"
    assert speakable("GT-2428SAWX") == "ジーティーニーヨンニーハチエスエーダブリューエックス"


@given(st.from_regex(r"[A-Z]{1,3}-?[0-9]{2,4}[AVWL]|[0-9]{2,3}[AVWL]-?[A-Z][0-9]", fullmatch=True))
def test_a_unit_inside_a_model_number_is_a_letter(code):
    assert not any(character.isascii() for character in speakable(code))
