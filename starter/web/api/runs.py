"""Starting, finding, following and steering runs."""

import asyncio
from collections.abc import AsyncIterator
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Header, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.sse import EventSourceResponse, ServerSentEvent
from pydantic import ValidationError

from masthead.models.brief import OPEN_STATUSES, Status
from masthead.text import digest
from memory.history.messages import Logged
from starter.app.documents import Upload
from starter.app.runs import (
    catalogue,
    control,
    executions,
    repeating,
    requesting,
    resuming,
    starting,
    vetting,
    watching,
)
from starter.app.runs.catalogue import RunsFound
from starter.app.runs.overview import RunProgress
from starter.app.runs.repeating import EarlierRequest
from starter.web.api.bodies import GivenAnswers, NewRun, OutlineAnswer, RequestedCaps
from starter.web.api.paging import PageSize, SearchText
from starter.web.api.statuses import RunAnswer, described, warnings_heard
from starter.web.api.uploads import uploads_in
from starter.web.context import InSession

router = APIRouter(prefix="/runs", tags=["Runs"])

_RETRY_MILLISECONDS = 1000
_AS_IT_IS, _SAME_CAPS = OutlineAnswer(), RequestedCaps()
_FILE = {"type": "string", "format": "binary"}
_FORM = {
    "request": {"type": "string", "description": "The same JSON, as text."},
    "files": {"type": "array", "items": _FILE, "description": "Documents to cite."},
    "template": _FILE | {"description": "A .docx whose styles, header and footer to use."},
}
_NEW_RUN = NewRun.model_json_schema()
# OpenAPI would not find a definition that is nested here, so it is written out in its place.
_NEW_RUN["properties"]["reuse"] = _NEW_RUN.pop("$defs")["Reuse"]
_EITHER_BODY = {
    "application/json": {"schema": _NEW_RUN},
    "multipart/form-data": {"schema": {"type": "object", "properties": _FORM}},
}


@router.get("")
async def list_runs(
    session: InSession,
    project: str | None = None,
    status: Status | None = None,
    text: SearchText = "",
    cursor: str | None = None,
    limit: PageSize = 30,
) -> RunsFound:
    """Newest first. Each word of `text` must be in the id, question, title or a heading."""
    return await catalogue.find_runs(
        session, project=project, status=status, text=text, cursor=cursor, limit=limit
    )


@router.post(
    "",
    status_code=201,
    responses={200: {"model": RunAnswer, "description": "It had been started before."}},
    openapi_extra={"requestBody": {"required": True, "content": _EITHER_BODY}},
)
async def start_run(
    session: InSession,
    request: Request,
    response: Response,
    idempotency_key: Annotated[str | None, Header()] = None,
) -> RunAnswer:
    """Returns at once. A request with the same `id` or `Idempotency-Key` starts nothing more."""
    wanted, uploads, template = await _read(request)
    if reuse := wanted.reuse:
        names = set(reuse.files).difference(upload.name for upload in uploads)
        uploads += await repeating.files_of(session, reuse.run_id, sorted(names))
        if reuse.template and not template:
            template = await repeating.template_of(session, reuse.run_id)
    run_id = wanted.id or (idempotency_key and f"run-{digest(idempotency_key, length=12)}")
    with warnings_heard() as warnings:
        prepared = await asyncio.to_thread(
            requesting.prepare_run,
            session,
            wanted.options(),
            run_id=run_id or None,
            uploads=uploads,
            template=template,
        )
        await vetting.vet(session, prepared, check_files=wanted.check_files)
        started = await starting.start(session, prepared)
    response.status_code = 201 if started.is_new else 200
    response.headers["Location"] = f"/api/runs/{started.run.id}"
    return await described(session, started.run.id, warnings)


async def _read(request: Request) -> tuple[NewRun, list[Upload], bytes | None]:
    try:
        if not request.headers.get("content-type", "").startswith("multipart/form-data"):
            return NewRun.model_validate_json(await request.body()), [], None
        async with request.form() as form:
            given = form.get("request", "{}")
            text = given if isinstance(given, str) else await given.read()
            templates = await uploads_in(form.getlist("template"))
            uploads = await uploads_in(form.getlist("files"))
        return NewRun.model_validate_json(text), uploads, templates[0].data if templates else None
    except ValidationError as error:
        problems = [each | {"loc": ("body", *each["loc"])} for each in error.errors()]
        raise RequestValidationError(problems) from None


@router.get("/{run_id}")
async def get_run(session: InSession, run_id: str) -> RunAnswer:
    return await described(session, run_id)


@router.delete("/{run_id}", status_code=204)
async def delete_run(session: InSession, run_id: str) -> None:
    """Removes the run with its reports, documents and memories."""
    await control.delete(session, run_id)


@router.get("/{run_id}/request")
async def get_request(session: InSession, run_id: str) -> EarlierRequest:
    """The options and files that the run was given, to start another like it."""
    return await repeating.request_of(session, run_id)


@router.get("/{run_id}/progress")
async def get_progress(session: InSession, run_id: str) -> RunProgress:
    """Each section's stage, and what the run has read and spent."""
    return await watching.progress(session, run_id)


async def _existing(session: InSession, run_id: str) -> str:
    """A stream that has begun can no longer answer 404."""
    return (await executions.find(session, run_id)).id


@router.get("/{run_id}/events", response_class=EventSourceResponse)
async def follow_run(
    request: Request,
    existing: Annotated[str, Depends(_existing)],
    last_event_id: Annotated[int, Header()] = 0,
) -> AsyncIterator[ServerSentEvent]:
    """Three kinds of event, until the run has ended.

    - `message`: what an agent said. These have ids, and resume after `Last-Event-ID`.
    - `progress`: the whole of `/progress`, on connecting and whenever it changes.
    - `end`: the last, with the run's `status`.
    """
    yield ServerSentEvent(comment="connected", retry=_RETRY_MILLISECONDS)
    run_watcher: watching.RunWatcher = request.app.state.run_watcher
    async for news in run_watcher.watch(existing, last_event_id):
        if isinstance(news, Logged):
            said: dict[str, Any] = {"at": news.at, **news.envelope.model_dump(exclude={"id"})}
            yield ServerSentEvent(event="message", id=str(news.seq), data=said)
            continue
        yield ServerSentEvent(event="progress", raw_data=news.model_dump_json())
        if news.status not in OPEN_STATUSES:
            yield ServerSentEvent(event="end", data={"run_id": existing, "status": news.status})


@router.post("/{run_id}/answer")
async def answer_questions(session: InSession, run_id: str, body: GivenAnswers) -> RunAnswer:
    await control.answer(session, run_id, body.answers)
    return await described(session, run_id)


@router.post("/{run_id}/approve")
async def approve_outline(
    session: InSession, run_id: str, body: OutlineAnswer = _AS_IT_IS
) -> RunAnswer:
    await control.approve(session, run_id, **dict(body))
    return await described(session, run_id)


@router.post("/{run_id}/cancel")
async def cancel_run(session: InSession, run_id: str) -> RunAnswer:
    await control.cancel(session, run_id)
    return await described(session, run_id)


@router.post("/{run_id}/resume")
async def resume_run(
    session: InSession, run_id: str, body: RequestedCaps = _SAME_CAPS
) -> RunAnswer:
    """Goes on with a parked, failed or cancelled run. The server reads its keys again."""
    with warnings_heard() as warnings:
        await resuming.resume(session, run_id, body.options())
    return await described(session, run_id, warnings)
