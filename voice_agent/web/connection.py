"""One page's WebSocket: sound and taps in, sound and screens out."""

import asyncio
import io
import re
import time
import uuid
from contextlib import suppress
from typing import Any

from PIL import Image
from pydantic import ValidationError
from starlette import status
from starlette.concurrency import run_in_threadpool
from starlette.websockets import WebSocket, WebSocketDisconnect

from voice_agent.errors import UserError
from voice_agent.web import messages
from voice_agent.web.guard import is_loopback
from voice_agent.web.messages import Allowance
from voice_agent.web.seat import Audio, Seat
from voice_agent.web.seating import Full, Seating
from voice_agent.web.site import Site

_BOOT = uuid.uuid4().hex  # after a restart, nobody remembers which taps were carried out, so a page must not resend
_MOST_UNSENT = 500
_MOST_PIXELS = 30 * 10**6


class _Refused(Exception):
    pass


async def converse(socket: WebSocket, site: Site, seating: Seating) -> None:
    loop = asyncio.get_running_loop()
    outbox: asyncio.Queue[dict[str, Any] | bytes] = asyncio.Queue()

    def put(message: dict[str, Any] | bytes) -> None:
        if outbox.qsize() < _MOST_UNSENT:
            outbox.put_nowait(message)

    def send(message: dict[str, Any] | bytes) -> None:
        with suppress(RuntimeError):  # the server is shutting down
            loop.call_soon_threadsafe(put, message)

    await socket.accept()
    wanted = re.sub(r"\W", "", socket.query_params.get("seat", ""))[:64]
    label = socket.query_params.get("name", "").replace("/", "")[:20]
    is_local = is_loopback(socket.client.host if socket.client else "")
    try:
        id, seat = await run_in_threadpool(seating.enter, site, wanted, label, is_local, send)
    except (Full, UserError) as error:
        await socket.close(status.WS_1013_TRY_AGAIN_LATER, str(error)[:40] or "too many connections")
        return
    writer = asyncio.create_task(_write(socket, {"type": "hello", "seat": id, "boot": _BOOT}, outbox))
    try:
        await _read(socket, seat)
    except _Refused as reason:
        with suppress(RuntimeError, WebSocketDisconnect):
            await socket.close(status.WS_1008_POLICY_VIOLATION, str(reason))
    finally:
        seat.detach(send)
        writer.cancel()


async def _write(socket: WebSocket, hello: dict[str, Any], outbox: asyncio.Queue[dict[str, Any] | bytes]) -> None:
    with suppress(RuntimeError, WebSocketDisconnect):
        await socket.send_json(hello)
        while (message := await outbox.get()) != {"type": "replaced"}:
            await (socket.send_bytes(message) if isinstance(message, bytes) else socket.send_json(message))
        await socket.close(4000, "opened elsewhere")


async def _read(socket: WebSocket, seat: Seat) -> None:
    """The bursts allow for half a minute's worth arriving at once, after a stall in the network."""
    frames, seconds, commands, photos = Allowance(200, 3000), Allowance(2, 30), Allowance(10, 50), Allowance(2, 10)
    rate = 8000
    while (event := await socket.receive())["type"] != "websocket.disconnect":
        content, text = event.get("bytes"), event.get("text")
        if text is not None:
            message = _parse(text)
            _limit(commands.spend())
            rate = message.rate if isinstance(message, messages.MicrophoneOpened) else rate
            seat.post(message)
        elif content and content[0] == messages.PHOTO:
            _limit(photos.spend())
            seat.deliver_photo(content[2:] if await run_in_threadpool(_is_jpeg, content[2:]) else None)
        elif content and len(content) % 2 == 0 and len(content) <= messages.MOST_AUDIO_BYTES:
            _limit(frames.spend() and seconds.spend(len(content) / 2 / rate))
            seat.post(Audio(content[2:], content[0] == messages.AUDIO_OVER_REPLY, time.perf_counter()))
        else:
            raise _Refused("audio must be 16-bit samples, at most 200 kB at a time")


def _limit(allowed: bool) -> None:
    if not allowed:
        raise _Refused("too many messages")


def _parse(text: str) -> messages.Message:
    if len(text) > messages.MOST_TEXT_BYTES:
        raise _Refused("the message is too long")
    try:
        return messages.MESSAGE.validate_json(text)
    except ValidationError as error:
        raise _Refused(f"bad message: {error.errors()[0]['type']}") from error


def _is_jpeg(content: bytes) -> bool:
    try:
        with Image.open(io.BytesIO(content), formats=["JPEG"]) as image:
            return image.width * image.height <= _MOST_PIXELS
    except OSError, Image.DecompressionBombError:
        return False
