"""What pages fetch outside a conversation: exports, and the staff page's lists."""

import mimetypes
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from datetime import datetime

from pydantic import ValidationError
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from voice_agent.agent.conversation import Conversation
from voice_agent.agent.response import UNANSWERED
from voice_agent.agent.turn import Intent
from voice_agent.agent.workplace import Workplace
from voice_agent.assistant import Assistant
from voice_agent.web.messages import MOST_TEXT_BYTES, Tap
from voice_agent.web.site import Site


class Desk:
    def __init__(self, assistant: Assistant, site: Site) -> None:
        self._assistant, self._site = assistant, site

    @contextmanager
    def _workplace(self) -> Iterator[Workplace]:
        workplace = replace(self._assistant.workplace(), seat="desk")
        with closing(workplace.database), workplace.database.reading():
            yield workplace

    def export(self, request: Request) -> Response:
        site = self._site
        export = site.toolbox.packs[site.name].exports.get(request.path_params["format"])
        if export is None:
            raise HTTPException(404)
        with self._workplace() as workplace:
            content = export.make(workplace.context(site.name), request.query_params.get("id", ""))
        kind = mimetypes.guess_type(export.file_name)[0] if export.file_name else "application/json"
        shown = "attachment" if "download" in request.query_params or kind != "text/html" else "inline"
        headers = {"Content-Disposition": f'{shown}; filename="{export.file_name}"'} if export.file_name else {}
        return Response(content, media_type=kind or "application/octet-stream", headers=headers)

    def staff_view(self, request: Request) -> Response:
        site, zone = self._site, self._assistant.settings.timezone
        assert site.web.staff_view
        midnight = datetime.now(zone).replace(hour=0, minute=0, second=0).timestamp()
        with self._workplace() as workplace:
            asked = workplace.log.unanswered(site.toolbox.name, midnight, UNANSWERED)
            view = site.web.staff_view(workplace.context(site.name))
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
        with self._workplace() as workplace:
            turn = Conversation(toolbox, self._assistant.router(toolbox), workplace).tap(intent)
        return JSONResponse(turn.model_dump(mode="json"))
