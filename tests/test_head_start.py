"""A reply begins before its turn is over, and is withdrawn if the person goes on. Times are on the sample clock."""

import numpy as np
import pytest
from conftest import calls
from speaking import speech

from voice_agent import Assistant
from voice_agent.api import READ_ONLY, Pack
from voice_agent.audio import RATE, silence
from voice_agent.audio.files import WavOutput, read_audio
from voice_agent.listening.patience import AFTER_A_COMMAND, AFTER_AN_APPROVAL
from voice_agent.runtime import Runtime


class Room:
    """A pipeline whose speaker notes when it was given each sound, and what was stored by then."""

    latency, can_be_stopped = 0.0, True

    def __init__(self, runtime, conversation, **settings):
        hearer = Runtime(runtime.settings.model_copy(update=settings))
        self.pipeline = hearer.pipeline(conversation, self, recognizer=runtime.recognizer(runtime.toolbox))
        self.conversation, self.played, self.stopped_at = conversation, [], []

    def play(self, samples):
        self.played.append((self.pipeline.seconds, samples, self.stored()))

    def stop(self):
        self.stopped_at.append(self.pipeline.seconds)

    def stored(self):
        pack = self.conversation.toolbox.packs["survey"]
        return [item.value for item in pack.stored(self.conversation.context("survey")) if not item.is_priced]

    def hear(self, samples, over_reply=False):
        return list(self.pipeline.feed(samples, over_reply=over_reply))


def seconds(samples):
    return len(samples) / RATE


def test_the_name_is_said_early_and_the_value_only_once_it_is_stored(runtime, talk):
    room, said = Room(runtime, talk()), speech(0.5, "奥行きは1700")
    (turn,) = room.hear(np.concatenate([said, silence(2)]))
    (name_at, _, stored_then), (value_at, _, stored_by_the_value) = room.played
    assert turn.reply == "奥行き、1700。" and turn.false_starts == 0
    assert name_at - seconds(said) < 0.3 < AFTER_A_COMMAND - 0.1 < value_at - seconds(said)
    assert (stored_then, stored_by_the_value) == ([], [1700])


def test_going_on_withdraws_it_and_both_pieces_are_one_utterance(runtime, talk):
    room, start = Room(runtime, talk()), speech(0.5, "奥行きは1700", 0.45)
    (turn,) = room.hear(np.concatenate([start, speech("じゃなくて1750", 2)]))
    assert room.stored() == [1750] and turn.false_starts == 1
    assert any(0 < at - seconds(start) < 0.15 for at in room.stopped_at)
    assert all(1700 not in stored for _, _, stored in room.played)


@pytest.mark.parametrize("loudness", [0.08, 0.5])
def test_its_own_echo_is_no_part_of_the_sentence(runtime, talk, loudness):
    room = Room(runtime, talk())
    room.hear(speech(0.5, "奥行きは1700", 0.35))
    ((_, opening, _),) = room.played
    echo = np.concatenate([loudness * opening[: RATE // 3], silence(0.35)])
    (turn,) = room.hear(echo, over_reply=True) + room.hear(silence(2))
    assert calls(turn) == [("record", {"field": "depth", "value": 1700}, "done")] and turn.false_starts == 1
    assert room.hear(speech("天井の高さ2200", 2))[0].false_starts == 0 and room.played[-2][2] == [1700, 2200]


def test_without_barge_in_nothing_is_said_until_the_turn_is_over(runtime, talk):
    room = Room(runtime, talk(), barge_in=False)
    room.hear(speech(0.5, "奥行きは1700", 2))
    assert [stored for _, _, stored in room.played] == [[1700], [1700]]


def test_an_approval_keeps_its_whole_wait(runtime, talk):
    survey, said = talk(), speech(0.5, "はい")
    survey.say("トイレを外して")
    room = Room(runtime, survey)
    (turn,) = room.hear(np.concatenate([said, silence(2)]))
    assert turn.calls[0].tool == "approve" and room.played[0][0] - seconds(said) > AFTER_AN_APPROVAL - 0.1


def test_a_file_of_replies_holds_no_false_start(runtime, talk, tmp_path):
    output = WavOutput(tmp_path / "replies.wav")
    (turn,) = runtime.pipeline(talk(), output).replay([speech(0.5, "奥行きは1700", 0.45, "じゃなくて1750")])
    output.close()
    assert turn.false_starts == 1
    assert len(read_audio(tmp_path / "replies.wav")) == sum(map(len, runtime.narrator.speak(turn.reply)))


def test_a_look_up_is_made_once(tmp_path):
    pack, asked, said = Pack("weather"), [], "今の気温を教えて"

    @pack.tool("気温を答える", examples=["気温を教えて", "今何度", "気温は何度", "今の温度は"], effects=READ_ONLY)
    def temperature():
        asked.append(said)
        return "気温は、18度です。"

    with Assistant(packs=[pack], data=tmp_path) as assistant:
        (turn,) = assistant.conversation().listen([speech(0.5, said)], RATE)
    assert turn.reply == "気温は、18度です。" and asked == [said]
