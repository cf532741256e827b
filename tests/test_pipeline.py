"""Sound in, turns out, through the real VAD, Whisper and router."""

import numpy as np
import pytest
from conftest import calls, json_lines
from speaking import save, speech

from voice_agent.audio import RATE
from voice_agent.audio.files import read_audio
from voice_agent.runtime import Runtime
from voice_agent.speech.transcript import Transcript

WIDTH = [("record", {"field": "width", "value": 1650}, "done")]


class Speaker:
    latency, can_be_stopped = 0.0, True

    def __init__(self):
        self.samples = self.stops = 0

    def play(self, samples):
        self.samples += len(samples)

    def stop(self):
        self.stops += 1


class Readings:
    """Stands in for Whisper, to give doubt of a known kind."""

    def __init__(self, *readings):
        self._readings = [Transcript(text, np.log(probability), 5) for text, probability in readings]

    def sounds(self, samples):
        return None

    def recognize(self, samples, vocabulary, *, careful=False):
        return self._readings if careful else self._readings[:1]


@pytest.fixture
def hear(runtime, talk):
    def replay(samples, with_settings=None, **options):
        hearer = runtime
        if with_settings:
            hearer = Runtime(runtime.settings.model_copy(update=with_settings))
            options["recognizer"] = runtime.recognizer(runtime.toolbox)
        return list(hearer.pipeline(talk(), **options).replay([samples]))

    return replay


def test_the_demo_is_a_whole_visit(cli, tmp_path):
    turns = json_lines(cli("demo", "--json", "--out", "replies.wav").stdout)
    made = [call["tool"] for turn in turns for call in turn["calls"]]
    assert made == [
        *["record"] * 3,
        "navigate",
        "lookup_equipment",
        *["redo_estimate", "approve"] * 2,
        "read_back",
    ]
    for timings in (turn["timings_ms"] for turn in turns):
        assert timings.pop("response") == sum(timings.values())
    assert len(read_audio(tmp_path / "replies.wav")) > 20 * RATE


def test_a_pause_while_reading_the_tape_splits_nothing(hear):
    assert [calls(turn) for turn in hear(speech("間口が", 1.8, "1650"))] == [WIDTH]


@pytest.mark.parametrize(
    ("said", "value"), [("天井の高さ2005", 2005), ("天井の高さ2222", 2222), ("奥行きは1613", 1613)]
)
def test_an_unround_value_is_heard_as_said(hear, said, value):
    (turn,) = hear(speech(0.5, said))
    assert [call.arguments["value"] for call in turn.calls] == [value]


def test_a_short_yes_after_a_long_silence_is_heard(hear):
    assert [turn.outcome for turn in hear(speech("トイレを外して", 12, "はい"))] == ["proposed", "done"]


def test_hello_on_the_phone_is_no_approval(hear):
    turns = hear(speech("トイレを外して", 3, "はい", 0.5, "もしもし"))
    assert [turn.outcome for turn in turns] == ["proposed", "ignored"]


@pytest.mark.parametrize("gain", [0.02, 8])
def test_very_quiet_or_clipped_speech(hear, gain):
    assert [calls(turn) for turn in hear((gain * speech(0.5, "幅1650")).clip(-1, 1))] == [WIDTH]


@pytest.mark.parametrize("rate", [8000, 96000])
def test_any_rate_and_a_dead_channel(hear, tmp_path, rate):
    voice = speech(0.5, "幅1650")
    file = save(tmp_path / "stereo.wav", np.stack([0 * voice, voice], axis=1), rate)
    assert [calls(turn) for turn in hear(read_audio(file))] == [WIDTH]


@pytest.mark.parametrize("vad", ["silero", "webrtc"])
def test_noise_draws_nothing_and_speech_is_heard(hear, vad):
    noise = np.random.default_rng(0).normal(0, 0.05, 6 * RATE).astype(np.float32)
    turns = hear(np.concatenate([noise, speech(2, "幅1650")]), {"vad": vad})
    assert [calls(turn) for turn in turns if turn.reply or turn.calls] == [WIDTH]


def test_endless_speech_is_cut_and_the_next_command_is_heard(hear):
    turns = hear(speech(*["昨日は天気が良かったので家族で公園まで歩いて行きました"] * 7, 3, "幅1650"))
    assert len(turns) >= 2 and [calls(turn) for turn in turns if turn.calls] == [WIDTH]


def test_a_number_heard_two_ways_is_asked_about(hear):
    (turn,) = hear(speech("幅1650"), recognizer=Readings(("幅1650", 0.4), ("幅1610", 0.35)))
    assert turn.outcome == "asked" and turn.reply in ("幅、1650、ですか？", "幅、1610、ですか？")


def test_a_plausible_reading_beats_an_implausible_one(hear):
    (turn,) = hear(speech("幅1650"), recognizer=Readings(("幅650", 0.5), ("幅1650", 0.3)))
    assert [call.arguments for call in turn.calls] == [{"field": "width", "value": 1650}]


def test_the_wake_word_and_its_follow_up_window(hear):
    said = speech("幅1200", 2, "ねえコハル、幅1650", 3, "奥行き1700", 25, "天井2200")
    assert [turn.outcome for turn in hear(said, {"wake_word": "コハル"})] == ["ignored", "done", "done", "ignored"]


@pytest.mark.parametrize(("said", "cuts"), [("ストップ", True), ("次の部屋へ", True), ("うん", False), (None, False)])
def test_what_cuts_a_reply(runtime, talk, said, cuts):
    survey, speaker = talk(), Speaker()
    reply = survey.say("幅1650、奥行き1700").reply
    pipeline = runtime.pipeline(survey, speaker)
    turns = list(pipeline.feed(speech(0.5, said or reply, 3), over_reply=True))  # None is its own echo
    assert (speaker.stops > 0) == cuts
    assert not any(call.tool == "record" for turn in turns for call in turn.calls)


def test_slower_is_slower(runtime, talk):
    kiosk, speaker = talk("showroom"), Speaker()
    pipeline, lengths = runtime.pipeline(kiosk, speaker), []
    for text in ("営業時間は？", "もっとゆっくり話して"):
        speaker.samples = 0
        pipeline.begin_reply(kiosk.say(text))
        pipeline.finish_reply()
        lengths.append(speaker.samples)
    assert lengths[1] > 1.15 * lengths[0]
