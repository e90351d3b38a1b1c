"""One line of what `doctor` finds."""

from masthead.models.base import Frozen


class Check(Frozen):
    name: str
    detail: str
    ok: bool = True
