"""Limits the size of a request's body."""

import re

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from masthead.phrases import Phrase
from starter.web.failures import failure

MEGABYTE = 1024 * 1024
MAX_BODY_BYTES = 4 * MEGABYTE
MAX_UPLOAD_BYTES = 250 * MEGABYTE  # All the files of one request.
UPLOAD_PATHS = re.compile(r"/api/(runs|library|check/text|runs/[^/]+/redo)")


class BodyLimit:
    """Unlike Starlette's own, this refuses before the route runs, and says what the limit is."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        headers = Headers(scope=scope)
        has_files = headers.get("content-type", "").startswith("multipart/form-data")
        limit = (
            MAX_UPLOAD_BYTES
            if has_files and UPLOAD_PATHS.fullmatch(scope["path"])
            else MAX_BODY_BYTES
        )
        advice = "Send the files in smaller batches." if has_files else "Send less at a time."
        refusal = Phrase(
            "too_large",
            f"The request is larger than {limit // MEGABYTE} MB. {advice}",
            megabytes=limit // MEGABYTE,
        )
        if int(headers.get("content-length", 0)) > limit:
            await failure(413, refusal)(scope, receive, send)
            return
        received = 0

        async def receive_counted() -> Message:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            if received > limit:
                raise HTTPException(413, refusal)
            return message

        await self._app(scope, receive_counted, send)
