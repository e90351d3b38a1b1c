"""Finds a sentence among the versions of a report."""

from masthead.models.base import Frozen
from masthead.phrases import Phrase
from masthead.text import one_line
from memory.history import report_views
from starter.app.errors import NotFound, operation
from starter.app.runs import executions
from starter.app.session import Session


class LastSeen(Frozen):
    version: int
    text: str


@operation
async def last_seen(session: Session, run_id: str, claim_id: str) -> LastSeen:
    await executions.find(session, run_id)
    claim_id = one_line(claim_id, 40)
    if found := await report_views.last_with_claim(await session.db(), run_id, claim_id):
        return LastSeen(version=found[0], text=found[1])
    raise NotFound(Phrase("no_claim", f"No version of {run_id} has a sentence {claim_id}."))
