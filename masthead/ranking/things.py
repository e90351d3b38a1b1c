"""The firms, years or options that a section must treat alike."""

import re
from collections.abc import Sequence

from masthead.keywords import keyword_set

_NAMED_SHARE = 0.75


def query_about(thing: str, text: str, things: Sequence[str]) -> str:
    """Turns a query that speaks of several `things` into one about only this one."""
    for other in sorted(things, key=len, reverse=True):
        name = re.escape(other)
        text = re.sub(rf"(?<![a-z0-9]){name}(?![a-z0-9])", " ", text, flags=re.IGNORECASE)
    return " ".join([thing, *text.split()])


def is_named(thing: str, *texts: str) -> bool:
    wanted = keyword_set(thing)
    held = wanted.intersection(word for text in texts for word in keyword_set(text))
    return len(held) >= _NAMED_SHARE * len(wanted)
