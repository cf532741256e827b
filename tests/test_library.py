import gc
import re
import weakref
from typing import Annotated

import pytest
from conftest import NOW, ROOT, calls, json_lines
from pydantic import Field
from speaking import save, speech

from voice_agent import Assistant, UserError
from voice_agent.agent.pack import Toolbox
from voice_agent.agent.turn import Intent
from voice_agent.api import PROPOSED, UNDOABLE, Choice, Code, Context, Pack

BLOCKS = re.findall(r"```python\n(.*?)```", (ROOT / "docs/library.md").read_text(encoding="utf-8"), re.DOTALL)
PONDS = Choice.of({"north": ["北の池"], "south": ["南の池"]}, ask="どの池ですか？")
Pond = Annotated[str, PONDS]
farm = Pack("farm", vocabulary="北の池、南の池、水温、餌。")


@farm.tool(
    "水温を記録する",
    effects=UNDOABLE,
    examples=[
        "北の池の水温18度",
        "南の池、水温は21.5度",
        "北の池、12度です",
        "水温、南の池が9度",
        "南の池の温度は15度",
    ],
)
def temperature(context: Context, pond: Pond, celsius: Annotated[float, Field(title="水温(度)", ge=-5, le=40)]) -> str:
    context.records.put("temperature", pond, celsius)
    return f"{PONDS.name(pond)}、{celsius:g}度。"


@farm.tool(
    "餌の量を記録する",
    effects=UNDOABLE,
    examples=["北の池に餌500グラム", "南の池、餌を800グラムやった", "餌やり、北の池300グラム", "南の池の餌は450グラム"],
)
def feed(context: Context, pond: Pond, grams: int) -> str:
    context.records.put("feed", pond, grams)
    return f"{PONDS.name(pond)}、餌{grams}グラム。"


@farm.tool(
    "餌を発注する",
    effects=PROPOSED,
    examples=[
        "FD-200を3袋、20キロ入りで発注",
        "GX-310、10キロ入りを5袋注文",
        "KP-450を8袋発注、各15キロ",
        "FD-120、2袋、25キロ入りを頼んで",
    ],
)
def order(
    item: Annotated[str, Code(ask="品番は？")],
    bags: int = Field(title="袋数"),
    size_kg: int = Field(20, title="大きさ"),
) -> str:
    return "発注しました。"


@pytest.fixture(scope="module")
def assistant(tmp_path_factory):
    with Assistant(farm, tmp_path_factory.mktemp("farm"), now=NOW) as assistant:
        yield assistant


def test_the_manual_works_as_written(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    exec("\n".join(BLOCKS), names)
    assert [turn.outcome for turn in names["turns"]] == ["done"]


@pytest.mark.parametrize(
    ("text", "tool", "arguments"),
    [
        ("北の池、水温マイナス2度", "temperature", {"pond": "north", "celsius": -2}),
        ("南の池の水温は17度3分", "temperature", {"pond": "south", "celsius": 17.3}),
        ("南の池に餌1キロ半", "feed", {"pond": "south", "grams": 1500}),
        ("AY100を発注して", "order", {"item": "AY100"}),
        ("30キロ入りのAY100を4袋発注して", "order", {"item": "AY100", "bags": 4, "size_kg": 30}),
    ],
)
def test_numbers_go_by_their_words_and_units(assistant, text, tool, arguments):
    assert [call[:2] for call in calls(assistant.conversation().say(text))] == [(tool, arguments)]


def test_a_subject_is_carried_a_range_is_asked_about_and_undo_comes_free(assistant):
    conversation = assistant.conversation()
    turn = conversation.say("北の池の水温85度")
    assert turn.outcome == "asked" and "40度以下" in turn.reply
    assert conversation.say("15度").reply == "北の池、15度。"
    assert conversation.say("餌は600グラム").reply == "北の池、餌600グラム。"
    assert "「北の池、餌600グラム」を、取り消しました" in conversation.say("今の取り消して").reply
    assert conversation.say("南の池の餌は、まだ記録しないで").calls == []


def test_two_commands_are_parted_where_their_subjects_are(assistant):
    turn = assistant.conversation().say("北の池の水温14度、南の池の水温16.5度")
    assert [call.arguments for call in turn.calls] == [
        {"pond": "north", "celsius": 14},
        {"pond": "south", "celsius": 16.5},
    ]


def test_a_doubtful_value_is_asked_about_in_the_tools_own_words(talk):
    conversation = talk(toolbox=Toolbox([farm]), router=object())
    turn = conversation.tap(Intent("feed", {"pond": "north", "grams": 500}, doubtful="grams"))
    assert (turn.outcome, turn.reply) == ("asked", "「北の池、餌500グラム」として、よろしいですか？")


def test_a_proposal_labels_its_values(assistant):
    conversation = assistant.conversation()
    assert conversation.call("order", item="FD-200", bags=3, size_kg=10).reply == (
        "餌を発注する、品番はFD-200、袋数は3、大きさは10キログラム。よろしいですか？"
    )
    assert conversation.answer(True).reply == "発注しました。"


def test_a_file_and_a_stream_through_the_shared_speech_model(assistant, runtime, tmp_path):
    runtime.recognizer(runtime.toolbox)
    models = set((runtime.settings.cache / "models").iterdir())
    samples = speech("北の池の水温は18度です", 1)
    pcm = (samples * 32767).astype("<i2")
    heard = [
        *assistant.conversation().replay(save(tmp_path / "memo.wav", samples, 44100)),
        *assistant.conversation().listen(pcm[at : at + 999].tobytes() for at in range(0, len(pcm), 999)),
    ]
    assert [turn.reply for turn in heard] == ["北の池、18度。"] * 2
    assert set((runtime.settings.cache / "models").iterdir()) == models


def test_closing_frees_everything(data):
    with Assistant([farm, "calendar"], data, now=NOW) as assistant:
        conversation = assistant.conversation()
        assert conversation.say("明日の予定は？").calls[0].tool == "query_calendar"
        encoder = weakref.ref(assistant._runtime.encoder)
    gc.collect()
    assert encoder() is None and not list(data.glob("*-wal"))
    with pytest.raises(UserError, match="closed"):
        conversation.say("北の池、18度")


def test_installed_engines_serve_the_commands(cli, tmp_path):
    engines = BLOCKS[1].partition("played = []")[0].replace("ビス5本使った", "幅1650")
    (tmp_path / "my_engines.py").write_text(engines, encoding="utf-8")
    (installed := tmp_path / "my_engines-1.dist-info").mkdir()
    (installed / "METADATA").write_text("Name: my_engines\nVersion: 1")
    points = {"recognizers": "Keypad", "synthesizers": "Beeper", "vads": "Loudness"}
    text = "".join(f"[voice_agent.{group}]\nmine = my_engines:{name}\n" for group, name in points.items())
    (installed / "entry_points.txt").write_text(text)
    clip, own = (
        save(tmp_path / "clip.wav", speech("こんにちは"), 16000),
        ("--recognizer", "mine", "--tts", "mine", "--vad", "mine"),
    )
    turns = json_lines(cli("replay", clip, "--json", *own, env={"PYTHONPATH": str(tmp_path)}).stdout)
    assert [turn["reply"] for turn in turns] == ["幅、1650。"]
    assert "No vad is called 'nope'" in cli("replay", clip, "--vad", "nope", status=2).stderr


def test_a_named_subject_beats_the_last_one_and_a_strange_one_is_asked_about(assistant):
    conversation = assistant.conversation()
    conversation.say("北の池の水温14度")
    assert calls(conversation.say("南の池に餌300グラム")) == [("feed", {"pond": "south", "grams": 300}, "done")]
    assert conversation.say("水槽の餌は200グラム").outcome != "done"


def test_a_question_changes_nothing(assistant):
    assert assistant.conversation().say("北の池の水温18度？").outcome != "done"


def test_a_programs_mistakes_are_named(assistant):
    conversation = assistant.conversation()
    conversation.call("order", item="FD-200", bags=3)
    with pytest.raises(UserError, match="True or False"):
        conversation.answer("no")
    with pytest.raises(UserError, match="no argument 'bag'"):
        conversation.call("order", item="FD-200", bag=3)
    with pytest.raises(UserError, match="No tool is called 'ordr'"):
        conversation.call("ordr")
