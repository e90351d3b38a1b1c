"""Where Masthead keeps its data, and the programs and models that it downloads."""

import errno
import os
from collections.abc import Mapping
from pathlib import Path

from masthead.errors import InputError


def home(environment: Mapping[str, str] = os.environ) -> Path:
    """The folder of the embedded services' data and logs. It may not exist yet."""
    return _folder(environment, "MASTHEAD_HOME", "XDG_DATA_HOME", "~/.local/share")


def cache(environment: Mapping[str, str] = os.environ) -> Path:
    """The folder of everything that can be downloaded again. Several homes may share it."""
    return _folder(environment, "MASTHEAD_CACHE", "XDG_CACHE_HOME", "~/.cache")


def expanded(path: Path | str) -> Path:
    """A path as the user typed it, with `~` spelt out."""
    try:
        return Path(path).expanduser()
    except RuntimeError:
        user = Path(path).parts[0]
        raise InputError(
            f"The home folder {user} is not known. If that is a plain name, write ./{path}."
        ) from None


def private(folder: Path) -> Path:
    """Make a folder that only its owner can enter. One that exists is left as it is."""
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        if not os.access(folder, os.W_OK | os.X_OK):
            raise PermissionError(errno.EACCES, "Permission denied")
    except OSError as error:
        raise InputError(
            f"Cannot write to the folder {folder}: {error.strerror}. "
            "Set MASTHEAD_HOME and MASTHEAD_CACHE to folders that you can write to."
        ) from error
    return folder


def _folder(environment: Mapping[str, str], own: str, standard: str, default: str) -> Path:
    chosen = environment.get(own) or Path(environment.get(standard) or default, "masthead")
    return expanded(chosen).resolve()
