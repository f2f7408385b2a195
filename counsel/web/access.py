"""Who is calling, and whether they may. It is settled before any of the body is read."""

from collections.abc import Callable, Coroutine
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Request, Response, Security
from fastapi.concurrency import run_in_threadpool
from fastapi.routing import APIRoute
from fastapi.security import APIKeyHeader, HTTPBearer

from counsel.core import clock
from counsel.store import keys
from counsel.store.keys import Key, Scope
from counsel.web.refusals import Error, Refusal
from counsel.web.site import Site, site_of

DASHBOARD = Key(0, "dashboard", "", "admin", rate_limit=0)
# These only describe the two headers in /openapi.json.
_SCHEMES = (HTTPBearer(auto_error=False), APIKeyHeader(name="x-api-key", auto_error=False))


def presented(request: Request) -> str:
    scheme, _, secret = request.headers.get("authorization", "").partition(" ")
    return (secret if scheme.lower() == "bearer" else request.headers.get("x-api-key", "")).strip()


def identified(site: Site, secret: str) -> Key | None:
    return DASHBOARD if site.browsers.knows(secret) else keys.in_force(site.db, secret)


async def _admitted(request: Request, scope: Scope) -> Key:
    site, secret = await site_of(request), presented(request)
    if (key := await run_in_threadpool(identified, site, secret)) is None:
        message = "That key is unknown or revoked." if secret else "This needs an API key."
        hint = f"Make one with: counsel keys create NAME --scope {scope}"
        raise Refusal(401, message, hint, {"WWW-Authenticate": "Bearer"})
    if not key.allows(scope):
        raise Refusal(403, f"This needs a key with the {scope} scope.")
    limit = site.settings.rate_limit if key.rate_limit is None else key.rate_limit
    if wait := site.allowances.spend(key.id, limit):
        message = f"This key may make {limit:,} requests a minute."
        raise Refusal(429, message, f"Try again in {wait} s.", {"Retry-After": str(wait)})
    if key is not DASHBOARD:
        site.used[key.id] = clock.now()
    return key


async def _check_nothing_is_lost(request: Request, route: APIRoute) -> None:
    """What is sent with a change is stored or refused. A body's model refuses its own extras."""
    if unknown := request.query_params.keys() - {p.alias for p in route.dependant.query_params}:
        message = f"This takes no “{min(unknown)[:100]}” in its address."
    elif not route.body_field and (await request.body()).strip() not in (b"", b"{}"):
        message = "This takes no body."
    else:
        return
    raise Refusal(422, message, "/docs describes each field.")


def scoped(scope: Scope, tag: str) -> APIRouter:
    """A router under /v1, all of whose routes need a key with this scope."""

    class Route(APIRoute):
        def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
            handle = super().get_route_handler()

            async def guarded(request: Request) -> Response:
                request.state.key = await _admitted(request, scope)
                if request.method != "GET":
                    await _check_nothing_is_lost(request, self)
                return await handle(request)

            return guarded

    return APIRouter(
        prefix="/v1",
        tags=[tag],
        route_class=Route,
        dependencies=[Security(scheme, scopes=[scope]) for scheme in _SCHEMES],
        responses={"4XX": {"model": Error, "description": "Refused, with the reason."}},
    )


async def _caller(request: Request) -> Key:
    key: Key = request.state.key
    return key


Caller = Annotated[Key, Depends(_caller)]
