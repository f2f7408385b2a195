"""Routes for API keys, and for signing a browser in."""

from typing import Annotated

from fastapi import APIRouter, Request
from pydantic import BaseModel, Field, StringConstraints

from counsel.store import keys
from counsel.store.keys import Scope
from counsel.web.access import presented, scoped
from counsel.web.paging import Json, Page, Paged
from counsel.web.refusals import Refusal
from counsel.web.shapes import Given
from counsel.web.site import ThisSite

admin = scoped("admin", "Keys")
public = APIRouter(include_in_schema=False)


class NewKey(Given):
    name: Annotated[
        str, StringConstraints(strip_whitespace=True, min_length=1, max_length=keys.NAME_LIMIT)
    ] = Field(description="What it is for.", examples=["nightly agent"])
    scopes: list[Scope] = Field(["ingest"], min_length=1, description="`admin` includes the rest.")
    rate_limit: int | None = Field(
        None,
        ge=0,
        le=keys.MOST_REQUESTS,
        description="Requests a minute, or 0 for no limit. The `rate_limit` setting by default.",
    )


class KnownKey(BaseModel):
    id: int
    name: str
    prefix: str = Field(description="The first characters of the key.")
    scopes: list[Scope]
    rate_limit: int | None
    created: str
    used: str | None
    revoked: str | None


class MadeKey(KnownKey):
    key: str = Field(description="The secret. It is never shown again.")


@admin.post("/keys", status_code=201, response_model=MadeKey)
def create_key(site: ThisSite, given: NewKey) -> Json:
    """Make a key. Only its hash is stored, so this answer is the one sight of it."""
    key, secret = keys.create(site.db, given.name, given.scopes, given.rate_limit)
    return key.as_json() | {"key": secret}


@admin.get("/keys", response_model=Page[KnownKey])
def list_keys(site: ThisSite, paging: Paged) -> Json:
    """Every key, revoked ones included, without its secret."""
    known = keys.listed(site.db)
    return paging.page([key.as_json() for key in paging.part(known)], len(known))


@admin.delete("/keys/{id}", response_model=KnownKey)
def revoke_key(site: ThisSite, id: int) -> Json:
    """Revoke a key. It is refused from the next request on."""
    if (key := keys.revoke(site.db, id)) is None:
        raise Refusal(404, f"There is no key {id}.")
    return key.as_json()


class SignIn(BaseModel):
    code: str = Field(max_length=200)


@public.post("/sign-in")
async def sign_in(site: ThisSite, request: Request, given: SignIn) -> Json:
    if (token := site.browsers.admit(given.code, presented(request))) is None:
        raise Refusal(401, "That link has expired or was already used.", "counsel serve")
    return {"token": token}


@public.post("/sign-out", status_code=204)
async def sign_out(site: ThisSite, request: Request) -> None:
    site.browsers.sign_out(presented(request))
