"""A run's options and files, so that an edited question can be run with the same ones."""

from collections.abc import Sequence
from typing import Any

from masthead.models.base import Frozen
from masthead.settings.languages import language_of
from memory import collections
from memory.sources import library, withdrawals
from starter.app.documents import Upload
from starter.app.errors import operation
from starter.app.runs import executions
from starter.app.session import Session

_SAME_NAME = {"question", "project", "depth", "sections", "words", "guidelines", "web", "share"}
_SAME_NAME |= {"urls", "fresh", "approve", "max_tokens", "formats", "style", "paper", "mark"}
_SAME_NAME |= {"library", "read"}


class EarlierRequest(Frozen):
    options: dict[str, Any]  # Named as in the request that starts a run.
    files: tuple[str, ...]  # The names of its documents.
    has_template: bool


@operation
async def request_of(session: Session, run_id: str) -> EarlierRequest:
    brief = (await executions.find(session, run_id)).brief
    options = brief.model_dump(mode="json", include=_SAME_NAME)
    options |= brief.filter.model_dump(mode="json") | {
        "language": None if brief.language == language_of(brief.question) else brief.language,
        "clarify": brief.clarify or bool(brief.clarifications),
        "budget": brief.budget_usd,
        "deadline": brief.deadline_seconds and f"{brief.deadline_seconds:g}s",
        "edition": brief.report_edition,
        "shape": brief.shape,
        "outline": brief.outline and brief.outline.text,
    }
    return EarlierRequest(
        options={name: value for name, value in options.items() if value is not None},
        files=tuple(await _documents_of(session, run_id)),
        has_template=brief.template is not None,
    )


@operation
async def files_of(session: Session, run_id: str, names: Sequence[str]) -> list[Upload]:
    """Copies of those of a run's documents that `request_of` gave these names."""
    db, stored = await session.db(), await _documents_of(session, run_id)
    return [Upload(n, await library.content(db, stored[n])) for n in names if n in stored]


@operation
async def template_of(session: Session, run_id: str) -> bytes | None:
    template = (await executions.find(session, run_id)).brief.template
    return await library.get_blob(await session.db(), template) if template else None


async def _documents_of(session: Session, run_id: str) -> dict[str, str]:
    """The ids of those in use, by name. Folders are folded in, as uploads have none."""
    db, run = await session.db(), await executions.find(session, run_id)
    sources = await library.source_ids(db, collections.docs(run_id))
    withdrawn = await withdrawals.withdrawn(db, run_id, run.brief)
    held = await library.documents(db, collections.docs(run_id))
    held = [each for each in held if sources.get(each.id) not in withdrawn]
    return {d.name.replace("/", " - "): d.id for d in held if d.state != "skipped"}
