"""The routes."""

import asyncio
import mimetypes
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, closing, suppress
from functools import partial

from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import FileResponse, JSONResponse, PlainTextResponse, RedirectResponse, Response
from starlette.routing import BaseRoute, Mount, Route, WebSocketRoute
from starlette.staticfiles import StaticFiles

from voice_agent.errors import UserError
from voice_agent.runtime import Runtime
from voice_agent.store.database import StorageError
from voice_agent.web.connection import converse
from voice_agent.web.guard import Guard, Rules
from voice_agent.web.page_requests import PageRequests
from voice_agent.web.seating import Seating
from voice_agent.web.site import STATIC, Site

_TIDY_SECONDS = 600


def create_app(runtime: Runtime, sites: Sequence[Site], rules: Rules) -> Starlette:
    """The first site is the front page."""
    seating = Seating(runtime)
    mimetypes.add_type("text/javascript", ".js")  # Windows' registry may say otherwise, and modules would not load

    def check_storage() -> None:
        with closing((environment := runtime.environment()).database):
            environment.tidy()

    def health(request: Request) -> Response:
        try:
            check_storage()
        except UserError:
            return JSONResponse({"status": "storage failed"}, 503)
        return JSONResponse({"status": "ok", "connections": seating.connected})

    def front_page(request: Request) -> Response:
        return RedirectResponse(request.url.replace(path=f"/{sites[0].name}/"))

    def explain(request: Request, error: Exception) -> Response:
        return PlainTextResponse(str(error), 503 if isinstance(error, StorageError) else 400)

    async def tidy() -> None:
        while True:
            await asyncio.sleep(_TIDY_SECONDS)
            with suppress(UserError):
                await run_in_threadpool(check_storage)

    @asynccontextmanager
    async def lifespan(app: Starlette) -> AsyncIterator[None]:
        task = asyncio.create_task(tidy())
        yield
        task.cancel()

    routes = [
        Route("/", front_page),
        Route("/health", health),
        Mount("/static", StaticFiles(directory=STATIC)),
        *(Mount(f"/{site.name}", routes=_routes(site, seating)) for site in sites),
    ]
    middleware = [Middleware(Guard, rules)]
    return Starlette(routes=routes, middleware=middleware, exception_handlers={UserError: explain}, lifespan=lifespan)


def _routes(site: Site, seating: Seating) -> list[BaseRoute]:
    requests = PageRequests(seating.runtime, site)
    routes: list[BaseRoute] = [
        WebSocketRoute("/socket", partial(converse, site=site, seating=seating)),
        Route("/export/list", requests.listing),
        Route("/export/{format}", requests.export),
    ]
    if site.is_kiosk:
        routes += [
            Route("/staff", lambda request: FileResponse(site.web.folder / "staff.html")),
            Route("/staff/view", requests.staff_view),
            Route("/staff/call", requests.staff_tap, methods=["POST"]),
        ]
    routes.append(Route("/staff/{name}", requests.post, methods=["POST"]))
    if site.web.shared:
        routes.append(Mount("/shared", StaticFiles(directory=site.web.shared)))
    if site.web.files:
        folder = seating.runtime.settings.data / site.web.files
        folder.mkdir(mode=0o700, exist_ok=True)
        routes.append(Mount("/files", StaticFiles(directory=folder)))
    return [*routes, Mount("/", StaticFiles(directory=site.web.folder, html=True))]
