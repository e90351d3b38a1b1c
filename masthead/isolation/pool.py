"""A pool of parser processes. They are reused, since starting one takes longer than a page."""

import asyncio
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import TypeVar

from masthead import reasons
from masthead.errors import Unreadable
from masthead.isolation.process import Caps, ParserDied, ParserProcess

T = TypeVar("T")

DOCUMENT_CAPS = Caps(quiet_seconds=90, seconds=4 * 3600, memory_bytes=2_000_000_000)
PAGE_CAPS = Caps(quiet_seconds=30, seconds=180, memory_bytes=1_000_000_000)

_TRIES = 2  # A process may die for a reason that has nothing to do with the file.
_SECONDS_BEFORE_ANOTHER = 1.0  # Wait this long for a busy process before starting another.
_IDLE_SECONDS = 60
_BLOATED_BYTES = 300_000_000  # Python seldom frees memory, so a process this large is replaced.


class ParserPool:
    def __init__(self, caps: Caps, most: int, modules: Sequence[str] = ()) -> None:
        """`modules` are loaded by each process before it takes a job."""
        self._caps = caps
        self._modules = modules
        self._places = asyncio.Semaphore(most)
        self._starting = asyncio.Lock()
        self._living: set[ParserProcess] = set()
        self._idle: asyncio.LifoQueue[ParserProcess] = asyncio.LifoQueue()
        self._kept = 0
        self._resting: asyncio.TimerHandle | None = None
        self._burials: set[asyncio.Task[None]] = set()

    async def warm(self) -> None:
        """Keep one process ready from now on."""
        self._kept = 1
        self._idle.put_nowait(await self._start())

    async def run(
        self,
        work: Callable[..., T],
        *arguments: object,
        on_progress: Callable[[str], None] = lambda told: None,
    ) -> T:
        """Raises Unreadable if the work passes a cap or crashes. `work` must be importable."""
        async with self._places:
            for attempt in range(_TRIES):
                process = await (self._start() if attempt else self._take())
                try:
                    with suppress(ParserDied):
                        result: T = await process.run(work, arguments, self._caps, on_progress)
                        return result
                finally:
                    self._release(process)
        raise Unreadable(reasons.PARSER_CRASHED)

    async def aclose(self) -> None:
        for process in list(self._living):
            self._end(process)
        await asyncio.gather(*self._burials, return_exceptions=True)

    async def _take(self) -> ParserProcess:
        async with self._starting:  # Callers take turns, or each would start its own process.
            if self._living:
                with suppress(TimeoutError):
                    async with asyncio.timeout(_SECONDS_BEFORE_ANOTHER):
                        return await self._idle.get()
            return await self._start()

    async def _start(self) -> ParserProcess:
        process = await ParserProcess.start(self._modules)
        self._living.add(process)
        return process

    def _release(self, process: ParserProcess) -> None:
        if process.is_free and process.memory(with_converters=False) < _BLOATED_BYTES:
            self._idle.put_nowait(process)
        else:
            self._end(process)
        if self._resting:
            self._resting.cancel()
        self._resting = asyncio.get_running_loop().call_later(_IDLE_SECONDS, self._rest)

    def _rest(self) -> None:
        while self._idle.qsize() > self._kept:
            self._end(self._idle.get_nowait())

    def _end(self, process: ParserProcess) -> None:
        if process in self._living:
            self._living.remove(process)
            process.kill()
            burial = asyncio.create_task(process.wait())
            self._burials.add(burial)
            burial.add_done_callback(self._burials.discard)


def for_documents() -> ParserPool:
    return ParserPool(DOCUMENT_CAPS, most=2)


def for_pages() -> ParserPool:
    """Pages have their own pool, so that they never wait behind a long scanned document."""
    return ParserPool(PAGE_CAPS, most=4, modules=["masthead.tabular.pages", "trafilatura"])
