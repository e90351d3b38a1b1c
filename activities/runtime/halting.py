"""Attaches a cause to an error that parks a run. `resume` uses it to choose what to replace."""

from collections.abc import Iterator
from contextlib import contextmanager

from masthead.cause_wording import describe_cause
from masthead.errors import NeedsAttention
from masthead.models.causes import Cause, CauseKind
from masthead.models.said import said
from masthead.phrases import message_of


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
        raise Halted(cause_in(error, kind)) from None


def cause_in(error: Exception, kind: CauseKind) -> Cause:
    told = said(message_of(error))
    return Cause(kind=kind, detail=told.text, said=told if told.kind else None)
