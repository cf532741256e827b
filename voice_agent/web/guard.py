"""Who may reach what: the Host and Origin checks, and the pairing tokens."""

import ipaddress
import os
import secrets
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

STAFF, KIOSK = "staff", "kiosk"
_YEAR = 365 * 86_400
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; "
    "frame-ancestors 'none'; base-uri 'none'; form-action 'self'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "no-store",
}


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def write_secret(path: Path, content: bytes) -> None:
    with open(path, "wb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        file.write(content)


def token_for(role: str, data: Path) -> str:
    """Kept, so that paired devices survive a restart. Deleting the file unpairs them all."""
    path = data / f"{role}.token"
    if not path.is_file() or not path.read_text().strip():
        write_secret(path, secrets.token_urlsafe(24).encode())
    return path.read_text().strip()


@dataclass(frozen=True)
class Rules:
    hosts: Collection[str]  # besides loopback
    tokens: dict[str, str]  # by role; a role with none is open
    kiosks: Collection[str]  # site names

    def role_for(self, path: str) -> str | None:
        """Anything not known to be public, or a kiosk's own, is for staff."""
        first, _, rest = path.lstrip("/").partition("/")
        if ".." in path or "\\" in path:
            return STAFF
        if first in ("", "health", "static", "favicon.ico"):
            return None
        return KIOSK if first in self.kiosks and STAFF not in rest.lower() and "export" not in rest else STAFF

    def grants(self, token: str) -> str | None:
        offered = token.encode(errors="replace")
        return next((role for role, own in self.tokens.items() if secrets.compare_digest(offered, own.encode())), None)


class Guard:
    def __init__(self, app: ASGIApp, rules: Rules) -> None:
        self._app, self._rules = app, rules

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        stop = self._stop(HTTPConnection(scope)) if scope["type"] != "lifespan" else None
        app = self._app if stop is None else WebSocketClose(1008) if scope["type"] == "websocket" else stop
        await app(scope, receive, with_headers)

    def _stop(self, request: HTTPConnection) -> Response | None:
        rules, host, origin = self._rules, request.headers.get("host", ""), request.headers.get("origin")
        try:
            name = urlsplit(f"//{host}").hostname or ""
        except ValueError:
            name = ""
        if not is_loopback(name) and name not in rules.hosts:
            return PlainTextResponse("Unknown Host. --allow-host adds a name.", 400)
        if origin is not None and origin.partition("://")[2] != host:
            return PlainTextResponse("Requests from other sites are refused.", 403)
        offered = request.query_params.get("token", "")
        if (role := rules.grants(offered)) and request.scope.get("method") == "GET":
            # The token leaves the address bar, and so the browser's history.
            response = RedirectResponse(request.url.remove_query_params("token"), 303)
            response.set_cookie(f"voice-agent-{role}", offered, _YEAR, secure=request.url.is_secure, httponly=True)
            return response
        held = {role, *(rules.grants(request.cookies.get(f"voice-agent-{each}", "")) for each in (STAFF, KIOSK))}
        needed = rules.role_for(request.scope["path"])
        if needed in rules.tokens and not held & {needed, STAFF}:
            return PlainTextResponse("この端末は登録されていません。起動時に表示されるリンクから開いてください。", 403)
        return None
