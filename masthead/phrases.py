"""Messages for the user that each interface can put in its own words."""

from collections.abc import Sequence
from typing import Any

Value = str | int | float | Sequence[str]


class Phrase(str):
    """A message as the terminal words it, which also carries its kind and its values.

    The web app shows the words under `said.KIND` in its own language, and fills in the values.
    A value may be a Phrase too.
    """

    kind: str
    values: dict[str, Value]

    def __new__(cls, kind: str, text: str, /, **values: Value) -> "Phrase":
        phrase = super().__new__(cls, text)
        phrase.kind, phrase.values = kind, values
        return phrase

    def __getnewargs_ex__(self) -> tuple[tuple[str, str], dict[str, Any]]:
        return (self.kind, str(self)), self.values


def message_of(error: BaseException) -> str:
    """Like `str(error)`, but a Phrase stays a Phrase."""
    first = error.args[0] if error.args else None
    return first if isinstance(first, Phrase) else str(error)
