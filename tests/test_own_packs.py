"""Other people's tools: the documented pack, and an MCP server."""

import re
import sys
import time
from contextlib import ExitStack
from typing import Annotated

import pytest
from conftest import ROOT, calls, json_lines

from voice_agent import api
from voice_agent.agent.pack import Toolbox
from voice_agent.agent.turn import Intent
from voice_agent.api import READ_ONLY, UNDOABLE, Context, Pack
from voice_agent.mcp_pack import mcp_pack
from voice_agent.settings import McpServer


def test_the_pack_in_the_manual_works_as_written(cli, tmp_path):
    manual = (ROOT / "docs/packs.md").read_text(encoding="utf-8")
    code = re.search(r"```python\n(.*?)```", manual, re.DOTALL)[1]
    assert len(code.splitlines()) <= 30
    (tmp_path / "lights.py").write_text(code, encoding="utf-8")
    (installed := tmp_path / "lights-1.dist-info").mkdir()
    (installed / "METADATA").write_text("Name: lights\nVersion: 1")
    (installed / "entry_points.txt").write_text("[voice_agent.packs]\nlights = lights:pack")
    said = re.search(r"voice-agent say --pack lights (.*)", manual)[1].split()
    turns = json_lines(cli("say", "--json", "--pack", "lights", *said, env={"PYTHONPATH": str(tmp_path)}).stdout)
    assert [turn["outcome"] for turn in turns] == ["done", "done", "ignored"]
    assert all(turn["reply"] in manual for turn in turns)


def test_the_manuals_tool_that_takes_any_name(talk, runtime):
    manual = (ROOT / "docs/packs.md").read_text(encoding="utf-8")
    names = {"Annotated": Annotated, **vars(api)}
    exec(re.findall(r"```python\n(.*?)```", manual, re.DOTALL)[1], names)
    toolbox = Toolbox([names["pack"]])
    turn = talk(toolbox=toolbox, router=runtime.fit_router(toolbox)).say("本棚の幅は90センチ")
    assert calls(turn) == [("measure", {"name": "本棚の幅", "value": 900}, "done")]


def test_an_unsupported_type_is_refused_by_name():
    def odd(things: set[int]) -> str:
        return ""

    with pytest.raises(TypeError, match="'things'"):
        Pack("odd").tool("変なこと")(odd)


def test_a_tool_that_raises_or_hangs_is_reported_and_rolled_back(talk):
    pack = Pack("faulty")

    @pack.tool("壊れる", effects=UNDOABLE)
    def fail(context: Context, hang: bool) -> str:
        context.records.put("faulty", "key", 1)
        time.sleep(3 * hang)
        raise RuntimeError("broken")

    @pack.tool("読む", effects=READ_ONLY)
    def look(context: Context) -> str:
        return str(context.records.get("faulty", "key"))

    conversation = talk(toolbox=Toolbox([pack]), router=object(), tool_timeout=0.5)
    for hang, told in ((False, "エラー"), (True, "応答がない")):
        assert told in conversation.tap(Intent("fail", {"hang": hang})).reply
        assert conversation.tap(Intent("look")).reply == "None"
    assert "RuntimeError: broken" in next(conversation.environment.log.entries()).notes[0]


@pytest.mark.parametrize("trusted", [True, False])
def test_mcp_calls_are_proposals_unless_trusted_and_read_only(talk, runtime, tmp_path, trusted):
    orders = tmp_path / "orders"
    examples = {
        "count_screws": ["ネジの在庫を数えて", "ネジは何本ある", "ネジの残りを教えて"],
        "order_screws": ["ネジを50本発注して", "ネジを注文しといて", "ネジ200本頼んで"],
    }
    arguments = [str(ROOT / "tests/mcp_server.py"), str(orders)]
    server = McpServer(command=sys.executable, args=arguments, trusted=trusted, examples=examples)
    toolbox = Toolbox([mcp_pack("stock", server, ExitStack())])
    conversation = talk(toolbox=toolbox, router=runtime.fit_router(toolbox))
    assert conversation.say("ネジの在庫は何本？").outcome == ("done" if trusted else "proposed")
    assert calls(conversation.say("ネジを30本発注して")) == [("order_screws", {"count": 30}, "proposed")]
    assert not orders.exists()
    conversation.say("はい")
    assert orders.read_text() == "30\n"
