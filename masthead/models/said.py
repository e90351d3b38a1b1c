"""A message as it crosses the API, for a page to put in its own words."""

from typing import Any

from masthead.models.base import Frozen
from masthead.phrases import Phrase
from masthead.reasons import recognised


class Said(Frozen):
    kind: str  # Empty for another program's words, which can only be shown as they came.
    values: dict[str, Any] = {}
    text: str  # As the terminal words it.


def said(message: str) -> Said:
    """`message` is a Phrase, the stored reason why something was not read, or any other text."""
    if not isinstance(message, Phrase):
        message = recognised(message)
    if not isinstance(message, Phrase):
        return Said(kind="", text=message)
    values = {name: _sendable(value) for name, value in message.values.items()}
    return Said(kind=message.kind, values=values, text=str(message))


def _sendable(value: object) -> object:
    if isinstance(value, Phrase):
        return said(value).model_dump()
    return [_sendable(each) for each in value] if isinstance(value, list | tuple) else value
