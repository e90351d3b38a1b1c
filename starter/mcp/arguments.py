"""Arguments that several tools take, and the limits on them."""

from typing import Annotated

from pydantic import Field

from masthead.errors import InputError
from masthead.settings.options import RunOptions

LONGEST_WAIT = 50  # In seconds. Most clients time out after a minute.

Project = Annotated[str | None, Field(description="Runs of one project share library and memory.")]
Limit = Annotated[int, Field(ge=1, le=100)]


def keep_within(users: RunOptions, asked: RunOptions) -> None:
    """A model chose what is `asked`, so it may tighten the user's limits but not loosen them."""
    loosened = {
        "web": users.web is False and asked.web,
        "budget": users.budget and (asked.budget or 0) > users.budget,
        "domains": users.domains
        and asked.domains is not None
        and not (asked.domains and set(asked.domains) <= set(users.domains)),
    }
    for name in filter(loosened.get, loosened):
        raise InputError(f"The user's masthead.toml sets a stricter `{name}`. Leave it out.")
