import json
import queue
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

from conftest import ROOT

from voice_agent.agent.turn import Intent

SAMPLE = (ROOT / "tools/showroom/showroom.toml").read_text(encoding="utf-8")
THURSDAY = Intent("book_visit", {"date": "2027-01-14", "time": "14:00"})


def staff_view(kiosk):
    return kiosk.toolbox.packs["showroom"].web.staff_view(kiosk.context("showroom"))


def test_prices_say_what_they_cover_and_subsidies_are_not_invented(talk):
    kiosk = talk("showroom")
    assert "工事費と消費税は別" in kiosk.say("洗面台はいくらですか").reply
    assert "お答えできません" in kiosk.say("補助金はいくら出ますか").reply


def test_two_kiosks_cannot_book_one_slot(talk):
    first, second = talk("showroom", seat="a"), talk("showroom", seat="b")
    assert first.tap(THURSDAY).outcome == second.tap(THURSDAY).outcome == "proposed"
    assert first.say("はい").outcome == "done"
    assert "埋まっています" in second.say("はい").reply


def test_contact_details_are_neither_spoken_nor_logged(talk):
    kiosk = talk("showroom")
    kiosk.tap(THURSDAY)
    kiosk.say("はい")
    turn = kiosk.tap(Intent("give_contact", {"name": "見本", "phone": "03-0000-0000"}))
    assert [booking["phone"] for booking in staff_view(kiosk)["bookings"]] == ["0300000000"]
    assert "0000" not in turn.reply + json.dumps([entry.turn for entry in kiosk.environment.log.entries()])


def test_a_goodbye_forgets_the_proposal(talk):
    kiosk = talk("showroom")
    kiosk.tap(THURSDAY)
    kiosk.tap(Intent("goodbye"))
    assert kiosk.say("はい").calls == []


def test_a_mistake_is_named_by_line_and_the_last_good_file_runs(talk, data):
    kiosk = talk("showroom")
    (data / "showroom.toml").write_text(SAMPLE.replace('"17:00"', '"１８時"'), encoding="cp932")
    assert "18時" in kiosk.say("何時までやってますか").reply
    (data / "showroom.toml").write_text(SAMPLE.replace('"17:00"', '"夕方"'), encoding="utf-8")
    assert "18時" in kiosk.say("何時までやってますか").reply
    assert "line 6" in staff_view(kiosk)["mistake"]


def test_the_webhook_is_called_without_the_visitors_words(talk):
    posted = queue.Queue()

    class Hook(BaseHTTPRequestHandler):
        def do_POST(self):
            posted.put(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            self.send_response(204)
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Hook) as hook:
        threading.Thread(target=hook.handle_request, daemon=True).start()
        settings = {"showroom": {"webhook": f"http://127.0.0.1:{hook.server_port}"}}
        talk("showroom", pack_settings=settings, seat="入口/1").say("値引きしてもらえませんか")
        body = posted.get(timeout=30)
    assert body["kiosk"] == "入口" and "値引き" not in str(body)
