"""Detects a full disk, since the embedded servers stop without reporting it."""

import shutil
from collections.abc import Mapping

from masthead import folders

_LEAST_ROOM = 20_000_000  # Postgres writes its log in files of 16 MB.


def lack_of_room(environment: Mapping[str, str]) -> str:
    """What to tell the user, if the disk of the home is full."""
    home = folders.home(environment)
    if not home.is_dir() or shutil.disk_usage(home).free >= _LEAST_ROOM:
        return ""
    return f"The disk that holds {home} is full. Nothing is lost: work goes on once there is room."
