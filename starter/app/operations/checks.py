"""One line of what `doctor` finds."""

from pydantic import SkipValidation

from masthead.models.base import Frozen


class Check(Frozen):
    name: str
    detail: SkipValidation[str]  # Validation would make a Phrase a plain string.
    ok: bool = True
