"""Finds out quickly whether a file can be read, without reading all of a long one."""

from contextlib import suppress

from masthead.isolation import progress
from masthead.reading.documents import read_document


class _Opened(BaseException):
    """Not an Exception, which a parser would take for damage to the file."""


def try_reading(name: str, data: bytes) -> None:
    """Raises Unreadable. A reader that reports progress has opened its file, which is enough."""

    def stop(told: str, seconds: float) -> None:
        raise _Opened

    usual = progress.listener.set(stop)
    try:
        with suppress(_Opened):
            read_document(name, data)
    finally:
        progress.listener.reset(usual)
