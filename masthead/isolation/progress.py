"""How a parser shows that it is still at work. One that falls silent for too long is stopped."""

from collections.abc import Callable
from contextvars import ContextVar

listener: ContextVar[Callable[[str, float], None] | None] = ContextVar("listener", default=None)


def advance(told: str = "", *, seconds: float = 0) -> None:
    """Report progress. `told` is shown to the user. `seconds` gives the next step more time."""
    if hear := listener.get():
        hear(told, seconds)
