"""How an operation fails: always with one of Masthead's errors, whichever server was at fault."""

from collections.abc import Awaitable, Callable, Coroutine, Iterator
from contextlib import contextmanager
from functools import wraps
from typing import Any, ParamSpec, TypeVar

from masthead.errors import InputError, MastheadError, Transient, is_full_disk
from masthead.phrases import Phrase
from masthead.text import one_line

P = ParamSpec("P")
T = TypeVar("T")


class NotFound(InputError):
    """There is no such run, version, document or memory."""


class Conflict(InputError):
    """The request is sound, but the run is not in a state for it."""


class Unavailable(Transient):
    """Temporal or Postgres does not answer."""

    def __init__(self, message: str, server: str = "Temporal") -> None:
        super().__init__(message)
        self.server = server


class Stopped(MastheadError):
    """The user stopped the services while an operation was waiting on them."""


def operation(work: Callable[P, Awaitable[T]]) -> Callable[P, Coroutine[Any, Any, T]]:
    @wraps(work)
    async def explaining(*arguments: P.args, **named: P.kwargs) -> T:
        with explained():
            return await work(*arguments, **named)

    return explaining


@contextmanager
def explained() -> Iterator[None]:
    try:
        yield
    except MastheadError:
        raise
    except Exception as error:
        if is_full_disk(error):
            raise MastheadError(
                Phrase("disk_full", "The disk is full. Make room, and try again.")
            ) from error
        # Slow to load, and many an operation needs neither server.
        from temporalio.service import RPCError

        from starter.app.outages import is_outage, server_of

        if is_outage(error):
            server = server_of(error)
            raise Unavailable(
                Phrase("service_down", f"{server} stopped answering. Try again.", service=server),
                server,
            ) from error
        if isinstance(error, RPCError):
            refusal = one_line(error.message)
            raise MastheadError(
                Phrase(
                    "temporal_refused", f"Temporal refused the request: {refusal}", detail=refusal
                )
            ) from error
        raise
