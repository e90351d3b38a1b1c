"""One site's robots.txt, fetched once however many pages are waiting for it."""

import asyncio
import time
from collections.abc import Callable, Coroutine
from typing import Any

from protego import Protego

from masthead.providers.http import ROBOT_NAME

MAX_BYTES = 500 * 1024  # The least that RFC 9309 lets a crawler read.
KEPT_SECONDS = 3600

Download = Callable[[], Coroutine[Any, Any, str]]


class Robots:
    def __init__(self) -> None:
        self._rules: asyncio.Task[Protego] | None = None
        self._expires = 0.0

    async def allows(self, url: str, download: Download) -> bool:
        if self._rules is None or time.monotonic() > self._expires:
            self._expires = time.monotonic() + KEPT_SECONDS
            self._rules = asyncio.create_task(self._load(download))
            self._rules.add_done_callback(self._forget_failure)
        # Other pages wait for the same download, so cancelling this one must not cancel it.
        rules = await asyncio.shield(self._rules)
        return bool(rules.can_fetch(url, ROBOT_NAME))

    def close(self) -> None:
        if self._rules:
            self._rules.cancel()

    async def _load(self, download: Download) -> Protego:
        return Protego.parse(await download())

    def _forget_failure(self, task: asyncio.Task[Protego]) -> None:
        if task.cancelled() or task.exception():
            self._rules = None
