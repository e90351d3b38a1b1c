"""A parser's process: it does one job at a time, and tells its parent how each is going."""

import gc
import importlib
import os
import pickle
import queue
import shutil
import signal
import struct
import sys
import threading
import traceback
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from masthead import reasons
from masthead.errors import MastheadError, Unreadable
from masthead.isolation import progress

LENGTH = struct.Struct("!Q")  # Comes before each pickled message.
_SECONDS_PAST_THE_CAP = 30


def framed(*message: object) -> bytes:
    body = pickle.dumps(message, pickle.HIGHEST_PROTOCOL)
    return LENGTH.pack(len(body)) + body


def serve(scratch: str, *modules: str) -> None:
    jobs: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    requests, replies = _private_pipes()
    threading.Thread(target=_listen, args=(requests, jobs, scratch), daemon=True).start()
    with suppress(OSError):  # If memory runs out, Linux should kill this process before any other.
        Path("/proc/self/oom_score_adj").write_text("1000")
    gc.set_threshold(50_000)  # Parsers make many objects, and little garbage.
    for module in modules:
        importlib.import_module(module)
    while True:
        _do(jobs.get(), replies)


def _do(job: bytes, replies: BinaryIO) -> None:
    work, arguments, quiet_seconds = pickle.loads(job)
    del job

    def tell(kind: str, value: object, seconds: float = 0) -> None:
        signal.alarm(0)
        replies.write(framed(kind, value, seconds))
        replies.flush()

    def advance(told: str, seconds: float) -> None:
        tell("progress", told, seconds)
        # If the parent has died, only the kernel can stop a parser that is stuck in C.
        signal.alarm(int(quiet_seconds + seconds) + _SECONDS_PAST_THE_CAP)

    progress.listener.set(advance)
    advance("", 0)
    try:
        tell("result", work(*arguments))
    except MastheadError as error:
        tell("error", error)
    except Exception as error:
        traceback.print_exc()
        tell("error", Unreadable(reasons.PARSER_FAILED.format(detail=type(error).__name__)))


def _private_pipes() -> tuple[BinaryIO, BinaryIO]:
    """Move the messages off stdin and stdout, which libraries and converters may also use."""
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    return requests, replies


def _listen(requests: BinaryIO, jobs: queue.SimpleQueue[bytes], scratch: str) -> None:
    while len(head := requests.read(LENGTH.size)) == LENGTH.size:
        jobs.put(requests.read(*LENGTH.unpack(head)))
    # The parent has gone, so this process and its converters go too.
    shutil.rmtree(scratch, ignore_errors=True)
    os.killpg(os.getpid(), signal.SIGKILL)


if __name__ == "__main__":
    serve(*sys.argv[1:])
