"""The ASGI application."""

from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from functools import partial
from pathlib import Path
from typing import Any

from fastapi import FastAPI
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import Receive, Scope, Send

from conceptmatch.errors import ConceptMatchError
from conceptmatch.service import api, bioportal, classes, decisions, models, review, search
from conceptmatch.service.engine import Engine
from conceptmatch.service.guard import wants_page
from conceptmatch.service.replies import Refusal, refusal, reply
from conceptmatch.version import __version__

Handler = Callable[[Request], Awaitable[Response]]

_PAGE = Path(__file__).with_name("page")
_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript"}
_POLICY = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src data:; "
    "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "Referrer-Policy": "same-origin",
}


class App:
    """FastAPI, but for the routes in `direct`: its routing costs more than annotating an abstract does."""

    def __init__(self, engine: Engine, example: str = "") -> None:
        self.described = _described(engine, example)
        self.direct: dict[tuple[str, str], Handler] = {
            ("POST", "/api/annotate"): partial(api.annotate, engine)
        }
        for method in "GET", "POST":
            for path in "/annotator", "/annotator/":
                self.direct[method, path] = partial(bioportal.annotator, engine)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if handler := self.direct.get((scope.get("method", ""), scope.get("path", ""))):
            await (await handler(Request(scope, receive)))(scope, receive, send)
        else:
            await self.described(scope, receive, send)


def _described(engine: Engine, example: str) -> FastAPI:
    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        engine.start()
        yield
        engine.stop()

    refused: dict[int | str, Any] = {
        "4XX": {"model": models.Error, "description": "Refused, with the cause."}
    }
    # FastAPI's pages of documentation would load their scripts from another site.
    app = FastAPI(
        title="conceptmatch",
        version=__version__,
        docs_url=None,
        redoc_url=None,
        lifespan=lifespan,
        responses=refused,
    )
    files = {
        path.name: (path.read_bytes(), _TYPES[path.suffix])
        for path in _PAGE.iterdir()
        if path.suffix in _TYPES
    }

    @app.exception_handler(ConceptMatchError)
    async def bad_input(_: Request, error: ConceptMatchError) -> Response:
        return refusal(getattr(error, "status", 400), str(error))

    @app.exception_handler(RequestValidationError)
    async def invalid(request: Request, error: RequestValidationError) -> Response:
        is_json = request.method != "POST" or "json" in request.headers.get("content-type", "")
        return refusal(
            400, api.described(error.errors()) if is_json else "Send the body as application/json."
        )

    @app.exception_handler(HTTPException)
    async def unrouted(request: Request, error: HTTPException) -> Response:
        return refusal(error.status_code, f"{error.detail}. The routes are listed at /openapi.json.")

    @app.api_route("/health", methods=["HEAD"], include_in_schema=False)
    @app.get("/health")
    async def health() -> Response:
        """The server answers only once its kernels are warm."""
        return reply({"status": "ok", "version": __version__})

    @app.get("/page/{name}", include_in_schema=False)
    async def page(name: str) -> Response:
        if name not in files:
            raise Refusal(404, "The page has no such file.")
        return Response(files[name][0], headers=_POLICY, media_type=files[name][1])

    @app.get("/", include_in_schema=False)
    async def home(request: Request) -> Response:
        if wants_page(request.scope):
            return await page("index.html")
        return reply(
            {
                "links": {
                    name: f"{request.state.base}/{name}" for name in ("annotator", "ontologies", "search")
                }
            }
        )

    async def annotator(request: Request) -> Response:
        """BioPortal's Annotator. POST also takes its parameters as a form or as JSON."""
        return await bioportal.annotator(engine, request)

    async def search_classes(request: Request) -> Response:
        """BioPortal's search: the classes that some words may name, best first."""
        return await search.search(engine, request)

    for path, handler, names in (
        ("/annotator", annotator, bioportal.PARAMETERS),
        ("/search", search_classes, search.PARAMETERS),
    ):
        parameters = [{"name": name, "in": "query", "schema": {"type": "string"}} for name in names]
        for route in app.get, app.post:
            route(path, tags=["BioPortal"], openapi_extra={"parameters": parameters})(handler)

    @app.get("/ontologies/{rest:path}", include_in_schema=False)
    @app.get("/ontologies", tags=["BioPortal"])
    async def ontologies(request: Request) -> Response:
        """BioPortal's list of ontologies, whose links lead to their classes."""
        return await engine.aside(lambda: classes.browse(engine.vocabularies, request))

    app.include_router(api.routes(engine))
    for router in review.routes(engine, example), decisions.routes(engine):
        app.include_router(router, tags=["Curation"])
    return app
