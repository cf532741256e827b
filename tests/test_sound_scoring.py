"""Scoring by sound, on phoneme scores made for the purpose."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from voice_agent.speech.figures import sounded_out
from voice_agent.speech.lattice import Lattice
from voice_agent.speech.phonemes import MORAE, PHONEMES, as_kana, phonemes, pronounced
from voice_agent.speech.phrasebook import Phrasebook, write_phrasebook


def lattice_of(kana, muddled=()):
    """Each phoneme is sure for one frame. At a `muddled` place, another is somewhat likelier."""
    said = phonemes(kana)
    scores = np.full((3 * len(said) + 4, len(PHONEMES)), -12.0, np.float32)
    scores[:, 0] = 0
    for place, phoneme in enumerate(said):
        scores[2 + 3 * place, [0, phoneme]] = -12, 0
    for place, other in muddled:
        scores[2 + 3 * place, [said[place], PHONEMES.index(other)]] = -1.5, -0.3
    return Lattice(scores)


def best_figures(text, kana):
    return [next(iter(figure.scores)) for figure in sounded_out(text, lattice_of(kana)).figures]


@given(st.lists(st.sampled_from(sorted(MORAE)), max_size=12).map("".join))
def test_kana_survives_being_turned_into_phonemes(kana):
    assert as_kana(phonemes(kana)) == kana


@given(st.integers(0, 9999), st.integers(0, 9999))
def test_any_number_is_heard_as_said_whatever_the_decoder_wrote(said, written):
    sounding = sounded_out(f"奥行きは{written}ミリです", lattice_of(pronounced(f"奥行きは{said}ミリです")))
    (scores,) = (figure.scores for figure in sounding.figures)
    assert next(iter(scores)) == str(said) and sounding.score > -0.01
    assert written == said or scores[str(written)] < -5


@pytest.mark.parametrize(
    ("written", "said", "figures"),
    [
        ("幅1600", "ハバイチロクゴーマル", ["1650"]),
        ("300かける400", "サンビャクゴカケルヨンヒャクゴジュー", ["305", "450"]),
        ("幅1.6メートル", "ハバイッテンロクゴメートル", ["1", "65"]),
        ("GD111", "ジーティーイチイチイチイチ", ["GT", "1111"]),
        ("CS-200P", "シーエスニヒャクサンジュービー", ["CS", "230", "B"]),
        ("TCF470", "ティーシーエフゼロヨンナナ", ["TCF", "047"]),
        ("3時に会議", "ヨジニカイギ", ["4"]),
        ("2つください", "フタツクダサイ", []),
    ],
)
def test_digits_one_by_one_decimals_codes_and_counters(written, said, figures):
    assert best_figures(written, said) == figures


@given(st.text("0123456789ABm.-,:/幅円、ー", max_size=20))
def test_any_transcript_can_be_scored(text):
    sounding = sounded_out(text, lattice_of("ハバセン"))
    assert sounding.score < 0.01
    assert all(sounding.text[figure.start : figure.end] in figure.scores for figure in sounding.figures)


def test_the_phrasebook_settles_a_muddled_sound_and_leaves_a_clear_one(tmp_path):
    write_phrasebook(tmp_path, {"奥行きは1700です": 5, "天井の高さ": 5, "次の部屋へ": 5})
    phrasebook = Phrasebook(tmp_path)

    def transcribe(lattice):
        return phrasebook.spell(phrasebook.listen(lattice))

    assert transcribe(lattice_of("オクユキワセンニヒャクサンジューデス", [(5, "t")])) == "奥行きは1230です"
    assert transcribe(lattice_of("ネコノタカサ")) == "ねこの高さ"
