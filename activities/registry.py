"""Which function does which task."""

from typing import Any

from activities.handlers import (
    coordinating,
    drafting,
    editing,
    extracting,
    fetching,
    indexing,
    planning,
    publishing,
    ranking,
    reading,
    remembering,
    reviewing,
    searching,
    tools,
)
from activities.runtime.runner import Handler
from activities.tasks.base import Task

_HANDLERS: list[Handler] = [
    coordinating.open_run,
    coordinating.consult,
    coordinating.next_edition,
    coordinating.log,
    coordinating.note_clarifications,
    coordinating.propose_outline,
    coordinating.adopt_outline,
    coordinating.close_run,
    searching.search,
    searching.probe_engines,
    fetching.fetch,
    ranking.embed,
    ranking.rank,
    reading.choose_reading,
    reading.read_stretch,
    planning.clarify,
    planning.plan_report,
    planning.reconsider,
    tools.choose_tools,
    tools.use_tool,
    drafting.distil,
    drafting.write,
    drafting.sum_up,
    drafting.revise,
    extracting.split_question,
    extracting.choose_passages,
    extracting.pick_sentences,
    extracting.translate,
    reviewing.check_facts,
    reviewing.join_checks,
    reviewing.review,
    reviewing.arbitrate,
    editing.edit_body,
    editing.adopt_edits,
    publishing.assemble,
    publishing.compose_answer,
    publishing.publish,
    publishing.load_fonts,
    indexing.list_unread,
    indexing.read,
    indexing.embed_documents,
    remembering.recall,
    remembering.remember,
    remembering.reflect,
    remembering.tidy,
]
HANDLERS: dict[type[Task[Any]], Handler] = {
    handler.__annotations__["task"]: handler for handler in _HANDLERS
}
