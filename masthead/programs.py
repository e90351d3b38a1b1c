"""Fetches the programs that Masthead runs from conda-forge, each into a prefix of its own.

On Linux x86-64 the exact builds and checksums in `programs.json` are installed; elsewhere the
same versions are solved for. After changing a version, run `python -m masthead.installer pin`.
"""

import hashlib
import json
import subprocess
import sys
from collections.abc import Callable
from functools import cache as remembered
from pathlib import Path
from typing import Any, Literal, NamedTuple

from masthead import folders
from masthead.errors import InputError, MastheadError

Name = Literal["temporal", "postgres", "pango", "cjk-fonts", "ollama", "tesseract"]
Say = Callable[[str], None]


class Program(NamedTuple):
    title: str
    specs: tuple[str, ...]


PROGRAMS: dict[Name, Program] = {
    "temporal": Program("Temporal", ("temporalio-cli 1.7.*",)),
    "postgres": Program("PostgreSQL with pgvector", ("postgresql 18.*", "pgvector 0.8.*")),
    "pango": Program("Pango and fonts", ("pango 1.58.*", "font-ttf-dejavu", "font-ttf-noto")),
    "cjk-fonts": Program("the Noto CJK fonts", ("font-ttf-noto-cjk 2.*",)),
    "ollama": Program("Ollama", ("ollama 0.24.* cpu*",)),
    "tesseract": Program("Tesseract, which reads scans", ("tesseract 5.5.*",)),
}

PINS = Path(__file__).with_suffix(".json")
# This file is written last, so a folder without it holds an interrupted installation.
FINISHED = ".installed"
# conda-forge's binaries leave this much room for the path that they are installed at.
_LONGEST_PREFIX = 255


def installed(name: Name, cache: Path | None = None) -> Path | None:
    """The program's folder, or None unless it is completely installed."""
    prefix = prefix_of(name, cache or folders.cache())
    finished = prefix / FINISHED
    # The prefix is written into the binaries, so a cache that has moved must be linked again.
    return prefix if finished.is_file() and finished.read_bytes() == bytes(prefix) else None


def ensure(name: Name, say: Say = lambda _: None, cache: Path | None = None) -> Path:
    """Install the program if it is missing, and return its folder."""
    cache = cache or folders.cache()
    if found := installed(name, cache):
        return found
    if len(bytes(prefix_of(name, cache))) > _LONGEST_PREFIX:
        raise InputError(f"The path {cache} is too long. Set MASTHEAD_CACHE to a shorter one.")
    folders.private(folders.private(cache) / "programs")
    # In a process of its own, because rattler's threads can crash an interpreter as it exits.
    with subprocess.Popen(
        [sys.executable, "-P", "-m", "masthead.installer", "install", name, cache],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        errors="replace",
    ) as installer:
        last_words = "it was interrupted"
        for line in installer.stdout or ():
            if line.startswith("Fetching "):
                say(line.strip())
            elif line.strip():
                last_words = line.strip()
    if found := installed(name, cache):
        return found
    raise MastheadError(
        f"Could not install {PROGRAMS[name].title} from conda-forge into {cache}: {last_words}. "
        "Check the network and the free disk space, then try again."
    )


@remembered
def pins() -> dict[str, list[dict[str, Any]]]:
    return dict(json.loads(PINS.read_text(encoding="utf-8")))


def prefix_of(name: Name, cache: Path) -> Path:
    """The program's folder. It is named after its builds, so an upgrade spares a running server."""
    digest = hashlib.sha256(json.dumps(pins()[name]).encode()).hexdigest()
    return cache / "programs" / f"{name}-{digest[:8]}"
