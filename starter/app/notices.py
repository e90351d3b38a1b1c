"""Progress messages and warnings from operations. Each caller gets only those of its own work."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import NamedTuple


class Notice(NamedTuple):
    text: str
    is_warning: bool = False


Listener = Callable[[Notice], None]

_listener: ContextVar[Listener | None] = ContextVar("listener", default=None)


@contextmanager
def listening(listener: Listener) -> Iterator[None]:
    """Send the notices of work started in this block to `listener`, from any thread."""
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


def tell(text: str) -> None:
    _send(Notice(text))


def warn(text: str) -> None:
    _send(Notice(text, is_warning=True))


def _send(notice: Notice) -> None:
    if listener := _listener.get():
        listener(notice)
