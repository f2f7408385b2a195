"""The app: the API, and the static page, which holds no data."""

import mimetypes
from importlib.metadata import version
from pathlib import Path

from fastapi import FastAPI
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles

from counsel.web import api_advice, api_ingest, api_keys, api_live, api_record
from counsel.web.gate import Gate
from counsel.web.refusals import handle_errors
from counsel.web.site import Site

_PACKAGE = Path(__file__).parents[1]
_STATIC = _PACKAGE / "web/static"
# The page finds its own way from the address.
_PAGES = """/ /suggestions/{id} /rules /lessons /overview /limits /compare /sessions
    /sessions/{id:path} /keys /docs"""
_ROUTERS = (
    api_ingest.ingest,
    api_record.read,
    api_record.admin,
    api_advice.read,
    api_advice.admin,
    api_live.read,
    api_keys.admin,
    api_keys.public,
)


def create_app(site: Site) -> FastAPI:
    app = FastAPI(
        title="counsel",
        version=version("counsel-cli"),
        summary="Record an agent's sessions, and read the record and the advice drawn from it.",
        # The stock pages load from a CDN.
        docs_url=None,
        redoc_url=None,
        generate_unique_id_function=lambda route: route.name,
    )
    app.state.site = site
    app.add_middleware(Gate)
    handle_errors(app)
    for router in _ROUTERS:
        app.include_router(router)

    @app.get("/health", tags=["Server"])
    async def health() -> dict[str, str]:
        """Whether the server is up. It needs no key."""
        return {"status": "ok", "version": app.version}

    async def page() -> FileResponse:
        return FileResponse(_STATIC / "index.html")

    for path in _PAGES.split():
        app.get(path, include_in_schema=False)(page)
    # Windows may have another type on record, and browsers refuse a module served as that.
    mimetypes.add_type("text/javascript", ".js")
    app.mount("/static", StaticFiles(directory=_STATIC))
    app.mount("/faces", StaticFiles(directory=_PACKAGE / "pet/faces"))
    return app
