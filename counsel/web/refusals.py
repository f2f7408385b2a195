"""Every error, as one JSON shape."""

import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import BaseModel, Field
from starlette.exceptions import HTTPException

from counsel.core.errors import CounselError
from counsel.core.redaction import redact
from counsel.sessions.ids import NoSuchSession
from counsel.store.connection import explained

_MOST_PROBLEMS = 1000


class Problem(BaseModel):
    at: list[str | int] = Field(description='Where it is, such as `["body", "events", 3, "seq"]`.')
    message: str


class Error(BaseModel):
    error: str
    hint: str = Field("", description="What to do about it.")
    problems: list[Problem] = []


class Refusal(HTTPException):
    def __init__(
        self, status: int, message: str, hint: str = "", headers: Mapping[str, str] | None = None
    ) -> None:
        super().__init__(status, message, headers)
        self.hint = hint


@contextmanager
def refusing(status: int) -> Iterator[None]:
    """Give a `CounselError` from this block a more telling status than 409."""
    try:
        yield
    except CounselError as error:
        raise Refusal(status, error.message, error.hint) from error


def refused(error: HTTPException, problems: list[Problem] | None = None) -> JSONResponse:
    hint = error.hint if isinstance(error, Refusal) else ""
    body = Error(error=_safe(error.detail), hint=_safe(hint), problems=problems or [])
    return JSONResponse(body.model_dump(), error.status_code, error.headers)


def _safe(text: str) -> str:
    """A message can repeat what the caller sent."""
    return redact(text.encode(errors="replace").decode())


def handle_errors(app: FastAPI) -> None:
    @app.exception_handler(HTTPException)
    async def http(_: Request, error: HTTPException) -> JSONResponse:
        return refused(error)

    @app.exception_handler(CounselError)
    async def ours(_: Request, error: CounselError) -> JSONResponse:
        status = 404 if isinstance(error, NoSuchSession) else 409
        return refused(Refusal(status, error.message, error.hint))

    @app.exception_handler(sqlite3.DatabaseError)
    async def store(_: Request, error: sqlite3.DatabaseError) -> JSONResponse:
        failure = explained(error)
        return refused(Refusal(503, failure.message, failure.hint, {"Retry-After": "5"}))

    @app.exception_handler(RequestValidationError)
    async def invalid(_: Request, error: RequestValidationError) -> JSONResponse:
        problems = [_problem(found) for found in error.errors()[:_MOST_PROBLEMS]]
        message = f"{'.'.join(map(str, problems[0].at))}: {problems[0].message}"
        return refused(Refusal(422, message, "/docs describes each field."), problems)


def _problem(found: Mapping[str, Any]) -> Problem:
    at = [part if isinstance(part, int) else _safe(part[:100]) for part in found["loc"]]
    return Problem(at=at, message=_safe(found["msg"]))
