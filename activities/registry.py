"""Which function does which task."""

from typing import Any

from activities import (
    coordinating,
    drafting,
    fetching,
    keeping,
    planning,
    publishing,
    ranking,
    reviewing,
    searching,
)
from activities.runner import Handler
from activities.tasks.base import Task

_HANDLERS: list[Handler] = [
    coordinating.open_run,
    coordinating.consult,
    coordinating.next_edition,
    coordinating.log,
    coordinating.propose_outline,
    coordinating.adopt_outline,
    coordinating.close_run,
    searching.search,
    searching.probe_engines,
    fetching.fetch,
    ranking.embed,
    ranking.rank,
    planning.plan_report,
    planning.choose_tools,
    planning.use_tool,
    drafting.distil,
    drafting.write,
    drafting.frame,
    drafting.revise,
    drafting.find_stale,
    reviewing.check_facts,
    reviewing.review,
    reviewing.arbitrate,
    publishing.assemble,
    publishing.compose_answer,
    publishing.publish,
    publishing.warm_press,
    keeping.list_unread,
    keeping.read,
    keeping.embed_documents,
    keeping.recall,
    keeping.note_feedback,
    keeping.remember,
    keeping.reflect,
    keeping.tidy,
]
HANDLERS: dict[type[Task[Any]], Handler] = {
    handler.__annotations__["task"]: handler for handler in _HANDLERS
}
