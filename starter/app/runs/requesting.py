"""A request for a run, checked as far as it can be before any server is needed."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from masthead.phrases import Phrase
from masthead.publishing.preflight import check_template
from masthead.settings.briefs import PreparedBrief, prepare
from masthead.settings.options import RunOptions
from starter.app import notices
from starter.app.runs.ids import check_run_id, new_id
from starter.app.session import Session

if TYPE_CHECKING:  # Most runs have no documents, and need not load their readers.
    from starter.app.documents import Upload


@dataclass(frozen=True)
class RunRequest:
    run_id: str
    is_named: bool  # The caller chose the id, so a run may have it already.
    prepared: PreparedBrief
    uploads: Sequence["Upload"]
    template: bytes | None


def prepare_run(
    session: Session,
    options: RunOptions,
    *,
    run_id: str | None = None,
    task: Path | None = None,
    uploads: Sequence["Upload"] = (),
    template: bytes | None = None,
) -> RunRequest:
    prepared = prepare(
        session.settings,
        options.within(session.folder),
        task and session.path(task),
        has_uploads=bool(uploads),
    )
    if run_id is not None:
        check_run_id(run_id)
    if template:
        check_template(template)
    elif prepared.template:
        from starter.app.documents import read_template

        template = read_template(prepared.template)
    for warning in prepared.warnings:
        notices.warn(Phrase("ignored_settings", warning))
    chosen = run_id or new_id(prepared.brief.question)
    return RunRequest(chosen, run_id is not None, prepared, uploads, template)
