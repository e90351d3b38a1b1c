"""The parent's side of one parser process: it sends jobs and enforces the limits."""

import asyncio
import os
import pickle
import shutil
import signal
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Self

import psutil

from masthead import reasons
from masthead.errors import MastheadError, Unreadable
from masthead.isolation.child import LENGTH, framed

_WATCH_SECONDS = 0.1


@dataclass(frozen=True)
class Caps:
    quiet_seconds: float  # The longest time without progress, such as finishing a page.
    seconds: float  # In all.
    memory_bytes: int  # Including any program that the parser starts.


class ParserDied(Exception):
    """The parser crashed, or something else on the machine killed it."""


class ParserProcess:
    def __init__(self, process: asyncio.subprocess.Process, scratch: str) -> None:
        self._process = process
        self._scratch = scratch
        self._deadline = 0.0
        self.is_free = True  # False from when it takes a job until it has answered.

    @classmethod
    async def start(cls, modules: Sequence[str]) -> Self:
        scratch = tempfile.mkdtemp(prefix="masthead-parser-")
        path = os.pathsep.join(filter(None, sys.path))
        process = await asyncio.create_subprocess_exec(
            *(sys.executable, "-P", "-m", "masthead.isolation.child", scratch, *modules),
            stdin=asyncio.subprocess.PIPE,
            stdout=asyncio.subprocess.PIPE,
            env=os.environ | {"TMPDIR": scratch, "PYTHONPATH": path},
            start_new_session=True,  # So that its converters can be killed with it.
        )
        return cls(process, scratch)

    async def run(
        self,
        work: Callable[..., Any],
        arguments: Sequence[object],
        caps: Caps,
        on_progress: Callable[[str], None],
    ) -> Any:
        self.is_free = False
        started = time.monotonic()
        self._deadline = started + caps.seconds  # Until it has loaded, and takes the job.
        talking = asyncio.create_task(self._talk(work, arguments, caps, on_progress))
        try:
            while not (await asyncio.wait([talking], timeout=_WATCH_SECONDS))[0]:
                if await asyncio.to_thread(self.memory) > caps.memory_bytes:
                    limit = f"{caps.memory_bytes / 10**9:g} GB"
                    raise Unreadable(reasons.TOO_MUCH_MEMORY.format(limit=limit))
                if time.monotonic() > self._deadline and not talking.done():
                    limit = f"{caps.quiet_seconds:g} s"
                    raise Unreadable(reasons.PARSER_STUCK.format(limit=limit))
                if time.monotonic() > started + caps.seconds and not talking.done():
                    raise Unreadable(reasons.TOO_SLOW.format(seconds=caps.seconds))
            return talking.result()
        finally:
            talking.cancel()

    def memory(self, *, with_converters: bool = True) -> int:
        total = 0
        with suppress(psutil.Error):
            own = psutil.Process(self._process.pid)
            for member in [own, *(own.children(recursive=True) if with_converters else ())]:
                with suppress(psutil.Error):
                    total += member.memory_info().rss
        return total

    def kill(self) -> None:
        if self._process.returncode is None or not self.is_free:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self._process.pid, signal.SIGKILL)
        shutil.rmtree(self._scratch, ignore_errors=True)

    async def wait(self) -> None:
        await self._process.communicate()
        assert self._process.stdin
        # Early releases of Python 3.11 log a broken pipe that nobody has asked about.
        with suppress(ConnectionError):
            await self._process.stdin.wait_closed()

    async def _talk(
        self,
        work: Callable[..., Any],
        arguments: Sequence[object],
        caps: Caps,
        on_progress: Callable[[str], None],
    ) -> Any:
        requests, replies = self._process.stdin, self._process.stdout
        assert requests and replies
        try:
            requests.write(framed(work, arguments, caps.quiet_seconds))
            await requests.drain()
            while True:
                (length,) = LENGTH.unpack(await replies.readexactly(LENGTH.size))
                kind, value, seconds = pickle.loads(await replies.readexactly(length))
                if kind != "progress":
                    break
                self._deadline = time.monotonic() + caps.quiet_seconds + seconds
                if value:
                    on_progress(value)
        except (ConnectionError, asyncio.IncompleteReadError):
            raise ParserDied from None
        self.is_free = True
        if isinstance(value, MastheadError):
            raise value
        return value
