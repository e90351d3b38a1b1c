"""A database for a benchmark, in an embedded Postgres that is stopped afterwards."""

import os
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from masthead import folders
from memory.database import Database
from starter.services.stack import Stack


@asynccontextmanager
async def scratch_database(home: Path | None) -> AsyncIterator[Database]:
    """Its data stays in `home`, if one is given. The user's own database is never touched."""
    with TemporaryDirectory() as temporary:
        environment = {
            "MASTHEAD_HOME": str(home or temporary),
            "MASTHEAD_CACHE": str(folders.cache(os.environ)),
        }
        stack = Stack(environment, say=note)
        try:
            db = await Database.open(stack.ensure_database())
            try:
                yield db
            finally:
                await db.close()
        finally:
            stack.down()


def note(message: str) -> None:
    print(message, file=sys.stderr, flush=True)
