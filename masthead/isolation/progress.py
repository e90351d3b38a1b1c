"""How a parser shows that it is still at work. One that falls silent for too long is stopped."""

from collections.abc import Callable
from contextvars import ContextVar

listener: ContextVar[Callable[[str, float], None] | None] = ContextVar("listener", default=None)


def advance(told: str = "", *, seconds: float = 0) -> None:
    """A step is done. `told` is for the user, and `seconds` is more time for the next step."""
    if hear := listener.get():
        hear(told, seconds)
