"""Gives an error that parks a run its cause, which decides what `resume` replaces."""

from collections.abc import Iterator
from contextlib import contextmanager

from masthead.cause_wording import describe_cause
from masthead.errors import NeedsAttention
from masthead.models.causes import Cause, CauseKind


class Halted(NeedsAttention):
    def __init__(self, cause: Cause, run_id: str = "") -> None:
        super().__init__(describe_cause(cause, run_id))
        self.cause = cause


@contextmanager
def blamed_on(kind: CauseKind) -> Iterator[None]:
    """Names the setting at fault if the work needs attention, unless something within has."""
    try:
        yield
    except Halted:
        raise
    except NeedsAttention as error:
        raise Halted(Cause(kind=kind, detail=str(error))) from None
