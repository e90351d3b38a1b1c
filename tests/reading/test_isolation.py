"""Each job here stands for a parser: it hangs, hoards or dies in a real child process."""

import asyncio
import gc
import os
import re
import subprocess
import sys
import time
from contextlib import suppress

import psutil
import pytest

from masthead.errors import Unreadable
from masthead.isolation.pool import ParserPool
from masthead.isolation.process import Caps
from masthead.isolation.progress import advance

HOARD = "import signal; kept = b'x' * 300_000_000; signal.pause()"


@pytest.fixture
async def pool():
    made = ParserPool(Caps(quiet_seconds=60, seconds=60, memory_bytes=200_000_000), most=2)
    yield made
    await made.aclose()


async def test_a_parser_that_hangs_is_killed():
    pool = ParserPool(Caps(quiet_seconds=0.5, seconds=60, memory_bytes=10**9), most=1)
    first = await pool.run(os.getpid)
    with pytest.raises(Unreadable, match=r"no progress for 0\.5 s"):
        await pool.run(re.match, "(a+)+b", "a" * 99)  # It never lets go of the interpreter.
    assert await pool.run(os.getpid) != first
    await pool.aclose()
    assert not psutil.pid_exists(first)


@pytest.mark.parametrize(
    ("job", "reason"),
    [
        ((exec, HOARD), "0.2 GB of memory"),
        ((subprocess.run, [sys.executable, "-c", HOARD]), "0.2 GB of memory"),
        ((os._exit, 1), "crashed its parser"),
        ((int, "x"), "ValueError"),
    ],
)
async def test_a_bad_file_costs_that_file_alone(pool, job, reason):
    bad, good = await asyncio.gather(pool.run(*job), pool.run(len, "four"), return_exceptions=True)
    assert isinstance(bad, Unreadable) and reason in str(bad)
    assert good == await pool.run(len, "four") == 4


async def test_a_process_is_kept_and_one_killed_from_outside_costs_no_file(pool):
    told = []
    first = await pool.run(os.getpid)
    await pool.run(print, "A library's chatter.")
    await pool.run(advance, "page 2", on_progress=told.append)
    assert (told, await pool.run(os.getpid)) == (["page 2"], first)
    psutil.Process(first).kill()
    assert await pool.run(os.getpid) != first


async def test_a_job_sent_to_a_dead_process_leaves_no_traceback_in_the_log(pool, caplog):
    first = psutil.Process(await pool.run(os.getpid))
    first.kill()
    with suppress(psutil.NoSuchProcess):
        while first.status() != psutil.STATUS_ZOMBIE:  # No await: the pool must not see it die.
            time.sleep(0.01)
    assert await pool.run(len, "four") == 4
    await pool.aclose()
    gc.collect()
    assert "BrokenPipeError" not in caplog.text
