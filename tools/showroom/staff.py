"""Calling a member of staff, and telling the visitor what came of it."""

import json
import sys
import threading
import time
import urllib.request
from typing import Annotated, Any

from pydantic import BaseModel

from voice_agent.api import UNDOABLE, Context, Impossible, Pack, Reply, Utterance

from .facts import load_facts
from .state import Calling, Stage

_CALLS = "showroom.calls"
_KEPT_SECONDS, _WEBHOOK_SECONDS = 12 * 3600, 10


class Settings(BaseModel):
    webhook: str = ""
    staff_seconds: float = 60  # how long a call waits for an answer


def declare(pack: Pack) -> None:
    @pack.tool("スタッフを呼ぶ。苦情、契約、値引き、緊急のときも", effects=UNDOABLE)
    def call_staff(context: Context, reason: Annotated[str, Utterance()] = "") -> Reply:
        records, now = context.records, time.time()
        waiting = records.get(_CALLS, context.state(Calling).id)
        if waiting and not waiting["answered"]:
            return Reply("ただいま、お呼びしています。お急ぎの場合は、受付へお願いします。")
        call = {
            "at": f"{context.now:%H:%M}",
            "kiosk": records.seat.partition("/")[0],
            "reason": reason,
            "answered": False,
        }
        records.put(_CALLS, key := f"{now:.6f}", call)
        records.forget_history()
        if (url := context.settings_as(Settings).webhook) and not context.rehearsal:
            threading.Thread(target=_post, args=(url, call["kiosk"])).start()
        return Reply("スタッフをお呼びします。少々お待ちください。", states=[Calling(key)])

    @pack.tool("呼び出しに応じる", effects=UNDOABLE, reach="touch")
    def answer_call(context: Context, id: str) -> str:
        call = context.records.get(_CALLS, id)
        if call is None:
            raise Impossible("その呼び出しは、ありません。")
        context.records.put(_CALLS, id, call | {"answered": True})
        context.records.forget_history()
        return "お客様にお伝えしました。"


def _post(url: str, kiosk: str) -> None:
    """The visitor's words stay on the device."""
    body = json.dumps(
        {"event": "call_staff", "kiosk": kiosk, "text": "案内機で、お客様がスタッフをお呼びです。"}
    ).encode()
    try:
        urllib.request.urlopen(
            urllib.request.Request(url, body, {"Content-Type": "application/json"}), timeout=_WEBHOOK_SECONDS
        ).close()
    except (OSError, ValueError) as error:
        print(f"The staff webhook failed: {error}", file=sys.stderr)


def announce(context: Context) -> Reply | None:
    key = context.state(Calling).id
    call = context.records.get(_CALLS, key) if key else None
    if call and call["answered"]:
        return Reply("スタッフが、ただいま参ります。", states=[Calling()])
    if key and time.time() - float(key) > context.settings_as(Settings).staff_seconds:
        reception = load_facts(context.folder).facts.places.get("reception")
        text = (
            f"申し訳ありません、スタッフの応答がありません。受付へお越しください。{reception.way if reception else ''}"
        )
        return Reply(text, states=[Calling(), *[Stage(place="reception")] * bool(reception)])
    return None


def forget_words(context: Context, *, all_of_them: bool) -> None:
    """Old calls go. A purge also takes the visitors' words out of those that staff may still need to answer."""
    records = context.records
    changed = dict.fromkeys(records.between(_CALLS, "", f"{time.time() - _KEPT_SECONDS:.6f}"))
    if all_of_them:
        changed = {key: call | {"reason": ""} for key, call in records.items(_CALLS).items()} | changed
    if changed:
        records.load(_CALLS, changed.items())
        records.leave_no_trace()


def recent_calls(context: Context) -> list[dict[str, Any]]:
    calls = context.records.between(_CALLS, f"{time.time() - _KEPT_SECONDS:.6f}", ":")
    return [{"id": key, **call} for key, call in reversed(calls.items())]
