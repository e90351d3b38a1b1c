"""Makes Pango loadable, which WeasyPrint needs before it is imported."""

import ctypes
import os
import subprocess
import sys
from contextlib import suppress
from functools import cache
from pathlib import Path

from masthead import programs

_LIBRARIES = {
    "gobject-2.0": 0,
    "fontconfig": 1,
    "harfbuzz": 0,
    "harfbuzz-subset": 0,
    "pango-1.0": 0,
    "pangoft2-1.0": 0,
}


@cache
def load() -> None:
    """Use the system's libraries if it has them all, or else conda-forge's."""
    names = [
        f"lib{name}.{version}.dylib" if sys.platform == "darwin" else f"lib{name}.so.{version}"
        for name, version in _LIBRARIES.items()
    ]
    if not _system_has(names):
        _load_from(programs.ensure("pango"), names)


def _system_has(names: list[str]) -> bool:
    """Asked in a child, since half of the system's libraries would clash with the other set."""
    script = "import ctypes, sys; [ctypes.CDLL(name) for name in sys.argv[1:]]"
    command = [sys.executable, "-I", "-S", "-c", script, *names]
    return subprocess.run(command, capture_output=True, check=False).returncode == 0


def _load_from(prefix: Path, names: list[str]) -> None:
    os.environ.setdefault("FONTCONFIG_FILE", str(prefix / "etc" / "fonts" / "fonts.conf"))
    for name in names:
        ctypes.CDLL(str(prefix / "lib" / name), mode=ctypes.RTLD_GLOBAL)
    if sys.platform == "darwin":
        _offer_to_ctypes(prefix / "lib")


def _offer_to_ctypes(folder: Path) -> None:
    """On macOS, WeasyPrint's names match no loaded library, so it asks ctypes to find each one.

    ctypes reads this variable at every search, and looks for names without a version.
    """
    for name, version in _LIBRARIES.items():
        with suppress(FileExistsError):
            (folder / f"lib{name}.dylib").symlink_to(f"lib{name}.{version}.dylib")
    others = os.environ.get("DYLD_FALLBACK_LIBRARY_PATH") or "/usr/local/lib:/usr/lib"
    os.environ["DYLD_FALLBACK_LIBRARY_PATH"] = f"{folder}:{others}"
