"""Runs a command in a process of its own, forked from one that has already made its imports.

Those take a command over a second, and the tests type some hundreds.
"""

import multiprocessing
import os
import sys
import tempfile
import time
from pathlib import Path

from benchmarks import harness
from starter.entry import main

_FORKS = multiprocessing.get_context("forkserver")
_FORKS.set_forkserver_preload(
    [__name__, *(f"starter.cli.views.{v}" for v in ("starting", "control", "followups", "library"))]
)


class Installation(harness.Installation):
    def __call__(self, *arguments, timeout=300, cwd=None, **settings):
        return _run(arguments, cwd or self.folder, self.environment | settings, timeout)


def _run(arguments, folder, environment, timeout):
    started = time.monotonic()
    with tempfile.TemporaryDirectory() as scratch:
        streams = [Path(scratch, name) for name in ("out", "err")]
        process = _FORKS.Process(target=_command, args=(arguments, folder, environment, streams))
        process.start()
        process.join(timeout)
        process.kill()
        process.join()
        out, err = (stream.read_text() for stream in streams)
    return harness.Result(process.exitcode, out, err, time.monotonic() - started)


def _command(arguments, folder, environment, streams):
    for descriptor, stream in enumerate(streams, 1):
        os.dup2(os.open(stream, os.O_WRONLY | os.O_CREAT), descriptor)
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    sys.argv = ["masthead", *map(str, arguments)]
    main()
