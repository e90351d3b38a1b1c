"""What an operation has to tell on its way. Each caller hears only of its own work."""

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
    """Hear the work that is begun within. The listener may be called from another thread."""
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
