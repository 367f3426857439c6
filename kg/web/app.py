"""The application: the page's files, and the API under `/api`."""

import mimetypes
from pathlib import Path

from fastapi import APIRouter, Depends, FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, JSONResponse, PlainTextResponse, RedirectResponse
from fastapi.security import HTTPBearer
from fastapi.staticfiles import StaticFiles

import kg
from kg.errors import InputError, KgError, NotFoundError
from kg.jobs.query import TIMEOUT
from kg.web import exporting, reading, reviewing
from kg.web.guard import DOCS, HEALTH, OPENAPI, Access, Guard
from kg.workspace import Workspace

_STATIC = Path(__file__).parent / "static"
_DESCRIPTION = (
    "Send the password of `kg serve` as `Authorization: Bearer PASSWORD`. Rows come as one JSON array, and "
    "the header `X-Total-Count` gives their number before `offset` and `limit`. An error is an object whose "
    "`detail` names the cause."
)


def create_app(workspace: Workspace, access: Access, timeout: float = TIMEOUT) -> FastAPI:
    """An ASGI application on an open workspace. `timeout` limits a named query or a count service."""
    # FastAPI's own documentation pages load their scripts from other sites.
    app = FastAPI(
        title="kg",
        version=kg.__version__,
        description=_DESCRIPTION,
        openapi_url=OPENAPI,
        docs_url=None,
        redoc_url=None,
        exception_handlers={KgError: _refuse, RequestValidationError: _refuse_malformed},
    )
    app.state.workspace, app.state.timeout = workspace, timeout
    app.add_middleware(Guard, access=access)

    # The guard checks the token. This dependency only puts it into the OpenAPI description.
    api = APIRouter(prefix="/api", dependencies=[Depends(HTTPBearer(auto_error=False))])
    api.include_router(reading.router)
    api.include_router(reviewing.router)
    api.include_router(exporting.router)
    app.include_router(api)

    fixed = APIRouter(include_in_schema=False)
    fixed.get("/")(lambda: FileResponse(_STATIC / "index.html"))
    fixed.get(DOCS)(lambda: RedirectResponse("/#/api"))
    fixed.get(HEALTH)(lambda: PlainTextResponse("ok"))
    fixed.post("/api/session")(lambda: {"key": access.key})
    app.include_router(fixed)

    # Windows' registry may say text/plain, which browsers refuse to run.
    mimetypes.add_type("text/javascript", ".js")
    app.mount("/static", StaticFiles(directory=_STATIC))
    return app


async def _refuse(request: Request, error: KgError) -> Response:
    status = 404 if isinstance(error, NotFoundError) else 400 if isinstance(error, InputError) else 503
    return JSONResponse({"detail": str(error)}, status)


async def _refuse_malformed(request: Request, error: RequestValidationError) -> Response:
    """Name the first few faults. The default answer would repeat the whole input."""
    faults = (f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}" for fault in error.errors()[:5])
    return JSONResponse({"detail": "; ".join(faults)}, 422)
