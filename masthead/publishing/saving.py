"""Writes a published file whole, or not at all."""

import os
import uuid
from contextlib import suppress
from pathlib import Path

from masthead.errors import MastheadError


def save(folder: Path, name: str, data: bytes) -> Path:
    """Write `folder/name`. If that fails, the file that was there stays as it was."""
    path = folder / name
    unfinished = folder / f".{name}.{uuid.uuid4().hex[:8]}.part"
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with unfinished.open("xb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        unfinished.replace(path)
    except OSError as error:
        raise MastheadError(
            f"Could not write {path}: {error.strerror}. Choose another folder with --out."
        ) from error
    finally:
        with suppress(OSError):
            unfinished.unlink()
    return path
