"""Attaches a cause to an error that parks a run. `resume` uses it to choose what to replace."""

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
    """Give this cause to any error that needs attention and has no cause yet."""
    try:
        yield
    except Halted:
        raise
    except NeedsAttention as error:
        raise Halted(Cause(kind=kind, detail=str(error))) from None
