"""The questions that were asked of a run's report, and their answers. They go with the run."""

from typing import Any

from masthead.models.jobs import StoredAnswer
from memory.database import Database
from memory.history import steps

_PREFIX = "asked-"


def record(answer: StoredAnswer) -> dict[str, Any]:
    """For a step's outcome, which stores it together with the answer's text."""
    return {_PREFIX + answer.id: answer.model_dump(mode="json")}


async def put(db: Database, run_id: str, answer: StoredAnswer) -> None:
    await steps.end(db, run_id, "", steps.Outcome(records=record(answer)))


async def get(db: Database, run_id: str, answer_id: str) -> StoredAnswer | None:
    found = await steps.recorded(db, run_id, _PREFIX + answer_id)
    return next(map(StoredAnswer.model_validate, found.values()), None)


async def listing(db: Database, run_id: str) -> list[StoredAnswer]:
    """The oldest first."""
    found = map(StoredAnswer.model_validate, await steps.recorded_under(db, run_id, _PREFIX))
    return sorted(found, key=lambda each: each.asked_at)
