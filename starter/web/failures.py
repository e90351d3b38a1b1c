"""Turns every error into the same JSON body, which OpenAI's clients also understand."""

from typing import Any

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException

from masthead.errors import InputError, MastheadError
from masthead.models.base import Frozen
from masthead.models.said import said
from masthead.phrases import message_of
from masthead.settings.problems import invalid
from masthead.text import one_line
from starter.app.errors import Conflict, NotFound

_STATUSES = ((NotFound, 404), (Conflict, 409), (InputError, 400), (MastheadError, 503))
_CODES = {
    400: "bad_input",
    401: "no_token",
    403: "forbidden",
    404: "not_found",
    409: "conflict",
    413: "too_large",
    503: "unavailable",
}


class FailureDetail(Frozen):
    message: str  # What happened and what to do, written for the user.
    code: str
    type: str  # The same as `code`. Some of OpenAI's clients show no error that lacks it.
    kind: str  # Which message it is, for a page to put in its own words. It may be empty.
    values: dict[str, Any]


class FailureBody(Frozen):
    error: FailureDetail


def failure(status: int, message: str) -> JSONResponse:
    code = _CODES.get(status, "failed")
    told = said(message)
    detail = FailureDetail(
        message=told.text, code=code, type=code, kind=told.kind, values=told.values
    )
    headers = {"WWW-Authenticate": "Bearer"} if status == 401 else None
    return JSONResponse(FailureBody(error=detail).model_dump(), status, headers)


def explain(app: FastAPI) -> None:
    @app.exception_handler(MastheadError)
    async def ours(_: Request, error: MastheadError) -> JSONResponse:
        status = next(status for kind, status in _STATUSES if isinstance(error, kind))
        return failure(status, message_of(error))

    @app.exception_handler(Exception)
    async def unforeseen(_: Request, error: Exception) -> JSONResponse:
        return failure(500, "Masthead met a fault of its own. The server's output has the details.")

    @app.exception_handler(HTTPException)
    async def of_http(_: Request, error: HTTPException) -> JSONResponse:
        return failure(error.status_code, error.detail)

    @app.exception_handler(RequestValidationError)
    async def malformed(_: Request, error: RequestValidationError) -> JSONResponse:
        problems = [
            f"{'.'.join(map(str, each['loc'][1:] or each['loc']))}: {each['msg']}."
            for each in error.errors()[:5]
        ]
        first = error.errors()[0]
        field = [step for step in first["loc"] if isinstance(step, str)][-1]
        return failure(400, invalid(one_line(" ".join(problems), 1000), field, first))
