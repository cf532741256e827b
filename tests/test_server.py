"""What each kind of client can reach, against a real server on loopback."""

import http.client
import json
import queue
import ssl
import time
import uuid
from contextlib import ExitStack, contextmanager

import pytest
from browsing import Server
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

from voice_agent.web import seat as seats
from voice_agent.web.messages import MicrophoneOpened
from voice_agent.web.seating import MOST_SEATS
from voice_agent.web.site import sites_for


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("served")
    (folder / "config.toml").write_text("kiosk_idle = 0.5\n[packs.showroom]\nstaff_seconds = 1")
    with Server(folder / "data", "--pack", "showroom,survey", "--kiosk", "--config", folder / "config.toml") as server:
        yield server


def status(server, path, connection=None, **headers):
    connection = connection or http.client.HTTPConnection("127.0.0.1", server.port)
    connection.request("GET", path, headers=headers)
    return connection.getresponse().status


@contextmanager
def page(server, pack="showroom", query="", **options):
    with connect(
        f"ws://127.0.0.1:{server.port}/{pack}/socket?{query}", proxy=None, max_queue=None, **options
    ) as socket:
        yield socket


def until(socket, wanted):
    while isinstance(message := socket.recv(60), bytes) or not wanted(message := json.loads(message)):
        pass
    return message


def next_turn(socket):
    return until(socket, lambda message: message["type"] == "turn")["turn"]


def ask(socket, **command):
    socket.send(json.dumps({"id": uuid.uuid4().hex, **command}))
    return next_turn(socket)


def test_host_and_origin(server):
    assert status(server, "/health") == 200
    assert status(server, "/health", Host="elsewhere.example") == 400
    with pytest.raises(InvalidStatus), page(server, origin="http://elsewhere.example"):
        pass


@pytest.mark.parametrize("path", ["/survey/", "/survey/export/list", "/showroom/staff", "/showroom/staff/view"])
def test_staff_pages_need_the_token(server, path):
    assert status(server, path) == status(server, path, Cookie="voice-agent-staff=guess") == 403
    assert status(server, path, Cookie=f"voice-agent-staff={server.token('staff')}") == 200


def test_a_kiosk_reaches_no_survey_and_no_staff_tool(server):
    with pytest.raises(InvalidStatus), page(server, "survey"):
        pass
    with page(server) as kiosk:
        for tool, arguments in (("record", {"field": "width", "value": 1650}), ("cancel_booking", {"start": ""})):
            turn = ask(kiosk, type="call", tool=tool, arguments=arguments)
            assert (turn["outcome"], turn["calls"]) == ("failed", [])


def test_a_resent_tap_is_carried_out_once(server):
    query = f"seat=phone&token={server.token('staff')}"
    for _ in range(2):
        with page(server, "survey", query) as phone:
            phone.send(json.dumps({"type": "call", "id": "one", "tool": "navigate", "arguments": {"action": "next"}}))
            until(phone, lambda message: message["type"] == "received")
    with page(server, "survey", query) as phone:
        assert until(phone, lambda message: message["type"] == "screen")["view"]["room"] == "washroom"


def test_open_kiosk_tabs_leave_the_surveyors_their_seats(server):
    with ExitStack() as tabs:
        for _ in range(MOST_SEATS):
            until(tabs.enter_context(page(server)), lambda message: message["type"] == "hello")
        with page(server, "survey", f"token={server.token('staff')}") as phone:
            assert until(phone, lambda message: message["type"] == "screen")["view"]["room"]


def test_unanswered_staff_calls_point_to_reception(server):
    with page(server) as kiosk:
        ask(kiosk, type="call", tool="call_staff")
        assert "受付へ" in next_turn(kiosk)["reply"]


def test_idleness_clears_the_kiosk(server):
    with page(server) as kiosk:
        assert ask(kiosk, type="say", text="トイレどこ？")["outcome"] == "asked"
        until(kiosk, lambda message: message.get("question"))
        assert until(kiosk, lambda message: message["type"] == "screen")["question"] is None


@pytest.mark.parametrize("flood", [["{"], [b"\0\0\0"], [bytes(300_000)], ['{"type": "activity"}'] * 200])
def test_limits_close_the_connection(server, flood):
    with page(server) as kiosk, pytest.raises(ConnectionClosed, match="1008"):
        for message in flood:
            kiosk.send(message)
        until(kiosk, lambda message: False)


def test_overload_is_said_once_and_the_backlog_is_dropped(runtime):

    (site,), told = sites_for(runtime), queue.Queue()
    seat = seats.Seat("overloaded", site, runtime, runtime.recognizer(site.toolbox))
    seat.attach(told.put)
    seat.post(MicrophoneOpened(type="microphone", rate=16000))
    seat._heard_at = long_ago = time.perf_counter() - 2 * seats.LONGEST_BACKLOG
    for index in range(50):
        seat.post(seats.Audio(bytes(640), False, long_ago + index / 50))
    seat.post(seats.Say(type="say", id="last", text="次へ"))
    turns = (
        m["turn"]["reply"]
        for m in iter(lambda: told.get(timeout=60), None)
        if isinstance(m, dict) and "turn" in m["type"]
    )
    assert [next(turns), next(turns)] == [seats.OVERLOADED, "洗面所です。"]
    seat.close()


def test_lan_is_https_behind_a_token(data):
    with Server(data, "--lan") as server:
        trusting = ssl.create_default_context(cafile=data / "lan.pem")

        def get(path):
            return status(server, path, http.client.HTTPSConnection("127.0.0.1", server.port, context=trusting))

        assert (get("/survey/"), get(f"/survey/?token={server.token('survey')}")) == (403, 303)
