"""Remembers which browsers have signed out, so that a copy of their cookie is of no use."""

import asyncio
from contextlib import suppress
from datetime import timedelta

from masthead.errors import MastheadError
from memory.coordination import cache
from starter.app.errors import explained
from starter.app.session import Session

COOKIE_LIFETIME = timedelta(days=30)
_KEY_PREFIX = "signed-out-"
_SHARE_SECONDS = 2


class SignOuts:
    """The ids of the ended sign-ins. Requests are checked against memory, so that the app opens
    while Postgres is down. Postgres passes the ids to other servers, and keeps them over a restart.
    """

    def __init__(self) -> None:
        self._ended: set[str] = set()
        self._unshared: set[str] = set()

    def __contains__(self, sign_in: str) -> bool:
        return sign_in in self._ended

    def add(self, sign_in: str) -> None:
        self._ended.add(sign_in)
        self._unshared.add(sign_in)

    async def share(self, session: Session) -> None:
        """Stores this server's sign-outs and reads those of others, if Postgres answers."""
        with suppress(MastheadError), explained():
            db = await session.db()
            for sign_in in list(self._unshared):
                async with db.begin() as connection:
                    await cache.put(connection, _KEY_PREFIX + sign_in, True, COOKIE_LIFETIME, None)
                self._unshared.discard(sign_in)
            keys = await cache.keys_starting(db, _KEY_PREFIX)
            self._ended.update(key.removeprefix(_KEY_PREFIX) for key in keys)

    async def keep_sharing(self, session: Session) -> None:
        while True:
            await asyncio.sleep(_SHARE_SECONDS)
            await self.share(session)
