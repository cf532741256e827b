"""What pages fetch outside a conversation: exports, and the staff page's lists."""

import json
import mimetypes
import re
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from urllib.parse import quote, unquote

from pydantic import ValidationError
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from voice_agent.agent.carrying_out import UNANSWERED
from voice_agent.agent.conversation import Conversation
from voice_agent.agent.environment import Environment
from voice_agent.agent.turn import Intent
from voice_agent.runtime import Runtime
from voice_agent.web.messages import MOST_TEXT_BYTES, Tap
from voice_agent.web.site import Site

_MOST_UPLOADED = 100 * 10**6
_NOT_IN_FILE_NAMES = re.compile(r'[\x00-\x1f\\/:*?"<>|]')


class PageRequests:
    def __init__(self, runtime: Runtime, site: Site) -> None:
        self._runtime, self._site = runtime, site

    @contextmanager
    def _environment(self) -> Iterator[Environment]:
        environment = replace(self._runtime.environment(), seat="desk")
        with closing(environment.database), environment.database.reading():
            yield environment

    def listing(self, request: Request) -> Response:
        listing = self._site.toolbox.packs[self._site.name].listing
        with self._environment() as environment:
            return JSONResponse(listing(environment.context(self._site.name)) if listing else [])

    def export(self, request: Request) -> Response:
        site = self._site
        export = site.toolbox.packs[site.name].exports.get(request.path_params["format"])
        if export is None:
            raise HTTPException(404)
        with self._environment() as environment:
            context, which = environment.context(site.name), request.query_params.get("id", "")
            content, title = export.make(context, which), export.title(context, which) if export.title else ""
        kind = mimetypes.guess_type(export.file_name)[0]
        shown = "attachment" if "download" in request.query_params or kind != "text/html" else "inline"
        name = _NOT_IN_FILE_NAMES.sub("_", title) + Path(export.file_name).suffix if title else export.file_name
        disposition = f"{shown}; filename=\"{export.file_name}\"; filename*=UTF-8''{quote(name, safe='')}"
        headers = {"Content-Disposition": disposition}
        return Response(content, media_type=kind or "application/octet-stream", headers=headers)

    async def post(self, request: Request) -> Response:
        handle = self._site.web.posts.get(request.path_params["name"])
        length = request.headers.get("content-length", "")
        if handle is None:
            raise HTTPException(404)
        if not length.isdigit() or int(length) > _MOST_UPLOADED:
            raise HTTPException(413, f"ファイルが、上限の{_MOST_UPLOADED // 10**6} MBを超えています。")
        try:
            options = json.loads(unquote(request.headers.get("options", "{}")))
        except (ValueError, RecursionError) as error:
            raise HTTPException(400, "The options are not JSON.") from error

        def answer(body: bytes) -> Response:
            with self._environment() as environment:
                result = handle(environment.context(self._site.name), options, body)
            return Response(result) if isinstance(result, bytes) else JSONResponse(result)

        return await run_in_threadpool(answer, await request.body())

    def staff_view(self, request: Request) -> Response:
        site, zone = self._site, self._runtime.settings.timezone
        assert site.web.staff_view
        midnight = datetime.now(zone).replace(hour=0, minute=0, second=0).timestamp()
        with self._environment() as environment:
            asked = environment.log.unanswered(site.toolbox.name, midnight, UNANSWERED)
            view = site.web.staff_view(environment.context(site.name))
        unanswered = [{"at": f"{datetime.fromtimestamp(at, zone):%H:%M}", "heard": heard} for at, heard in asked]
        return JSONResponse(view | {"unanswered": unanswered})

    async def staff_tap(self, request: Request) -> Response:
        length = request.headers.get("content-length", "")
        if not length.isdigit() or int(length) > MOST_TEXT_BYTES:
            raise HTTPException(413)
        try:
            tap = Tap.model_validate_json(await request.body())
        except ValidationError as error:
            raise HTTPException(400, "Not a call.") from error
        if tap.tool not in self._site.web.staff_tools:
            raise HTTPException(404)
        return await run_in_threadpool(self._carry_out, Intent(tap.tool, tap.arguments))

    def _carry_out(self, intent: Intent) -> Response:
        toolbox = self._site.toolbox
        with self._environment() as environment:
            turn = Conversation(toolbox, self._runtime.router(toolbox), environment).tap(intent)
        return JSONResponse(turn.model_dump(mode="json"))
