"""Does a command's work in a session of its own."""

import asyncio
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Any, TypeVar

from starter.app import notices
from starter.cli import terminal
from starter.cli.exits import Exit

T = TypeVar("T")

_farewell: list[Callable[[], None]] = []


def on_interrupt(farewell: Callable[[], None] | None) -> None:
    """What to say if the user presses Ctrl-C from now on."""
    _farewell[:] = [farewell] if farewell else []


def perform(work: Callable[..., Awaitable[int | None]], *arguments: Any, pool_size: int = 0) -> int:
    """`work` takes a session and the arguments, and may give an exit code."""
    on_interrupt(None)
    try:
        return in_session(work, *arguments, pool_size=pool_size) or Exit.OK
    except KeyboardInterrupt:
        for farewell in _farewell:
            farewell()
        return Exit.INTERRUPTED


def in_session(work: Callable[..., Awaitable[T]], *arguments: Any, pool_size: int = 0) -> T:
    from starter.app.disk import lack_of_room
    from starter.app.errors import explained
    from starter.app.session import Session

    session = Session(Path.cwd(), pool_size=pool_size)
    # Not asyncio.run, under which Ctrl-C would wait for a download or a question to end.
    loop = asyncio.new_event_loop()
    with notices.listening(_print), explained():
        if full := lack_of_room(session.environment):
            notices.warn(full)
        try:
            return loop.run_until_complete(work(session, *arguments))
        finally:
            for task in asyncio.all_tasks(loop):
                task.cancel()
            loop.run_until_complete(session.close())


def _print(notice: notices.Notice) -> None:
    (terminal.warn if notice.is_warning else terminal.say)(notice.text)
