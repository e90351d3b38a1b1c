"""The token that every client must show."""

import os
import secrets
from collections.abc import Mapping
from contextlib import suppress
from tempfile import NamedTemporaryFile

from masthead import folders
from masthead.errors import InputError

SETTING = "MASTHEAD_TOKEN"


def token_for(environment: Mapping[str, str]) -> str:
    """MASTHEAD_TOKEN if it is set. Otherwise the token in the home, which is made on first use."""
    if given := environment.get(SETTING, "").strip():
        if not (given.isascii() and given.isprintable()):
            raise InputError(f"{SETTING} travels in a header, so it must be plain ASCII.")
        return given
    kept = folders.private(folders.home(environment)) / "token"
    # Making a hard link is atomic, so two servers that start together get the same token.
    with NamedTemporaryFile("w", dir=kept.parent) as draft, suppress(FileExistsError):
        draft.write(secrets.token_urlsafe(24))
        draft.flush()
        os.link(draft.name, kept)
    if token := kept.read_text().strip():
        return token
    raise InputError(f"{kept} is empty. Delete it, and a new token is made.")
