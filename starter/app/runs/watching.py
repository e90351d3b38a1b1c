"""Lets many clients watch runs at once, with one shared poll of Postgres."""

import asyncio
from collections.abc import AsyncIterator, Collection
from contextlib import suppress
from dataclasses import dataclass, field

from masthead.errors import MastheadError, Transient
from masthead.models.brief import OPEN_STATUSES
from masthead.models.said import said
from masthead.phrases import Phrase
from memory.history import calls, pulse
from memory.history.messages import Logged
from memory.history.runs import Run
from starter.app.errors import NotFound, operation
from starter.app.runs import executions, inspection, remedies
from starter.app.runs.overview import RunProgress, UnreadFile, sections_of, stage_of, work_in
from starter.app.session import Session
from starter.app.workforce import vacancies

POLL_SECONDS = 0.4
RECONCILE_SECONDS = 10
_UNREAD_FILES_SHOWN = 50
_RUNS_AT_ONCE = 40  # More would keep the event loop from other requests for too long.


@dataclass
class _Watched:
    log: list[Logged] = field(default_factory=list)
    run: Run | None = None
    progress: RunProgress | None = None
    fingerprint: str = ""
    is_deleted: bool = False
    watchers: set[asyncio.Event] = field(default_factory=set)


@operation
async def progress(session: Session, run_id: str) -> RunProgress:
    await inspection.current(session, [await executions.find(session, run_id)])
    watched = _Watched()
    await _read(session, {run_id: watched}, await vacancies(session))
    if watched.progress is None:
        raise NotFound(Phrase("no_run", f"The run {run_id} has been deleted."))
    return watched.progress


class RunWatcher:
    """Polls for all watchers. Its state is all in Postgres, so a client can change servers."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._watched: dict[str, _Watched] = {}
        self._poller: asyncio.Task[None] | None = None
        self._vacant: list[str] = []
        self._is_closed = False

    async def watch(self, run_id: str, after: int = 0) -> AsyncIterator[Logged | RunProgress]:
        """Each message after that number, and the latest progress, until the run has ended."""
        watched, news = self._watched.setdefault(run_id, _Watched()), asyncio.Event()
        watched.watchers.add(news)
        if not self._poller or self._poller.done():
            self._poller = asyncio.create_task(self._poll())
        poller, shown = self._poller, None
        try:
            while not watched.is_deleted:
                news.clear()
                now = watched.progress
                for logged in [each for each in watched.log if each.seq > after]:
                    yield logged
                    after = logged.seq
                if now and now != shown:
                    yield (shown := now)
                    if now.status not in OPEN_STATUSES:
                        return
                if poller.done():
                    poller.result()
                    return
                await news.wait()
        finally:
            watched.watchers.discard(news)
            if not watched.watchers:
                del self._watched[run_id]

    def close(self) -> None:
        """Sends every watcher away, so that a server can stop."""
        self._is_closed = True

    async def _poll(self) -> None:
        reconciling = asyncio.create_task(self._reconcile())
        try:
            while self._watched and not self._is_closed:
                with suppress(Transient):  # The runs go on, so their watchers can wait.
                    await _look(self._session, dict(self._watched), self._vacant)
                await asyncio.sleep(POLL_SECONDS)
        finally:
            reconciling.cancel()
            for watched in self._watched.values():
                _wake(watched)

    async def _reconcile(self) -> None:
        """Check now and then for terminated workflows and dead workers, which update no run."""
        while True:
            await asyncio.sleep(RECONCILE_SECONDS)
            with suppress(MastheadError):
                self._vacant = await operation(vacancies)(self._session)
                for each in list(self._watched.values()):  # In turn, so that no request waits.
                    await inspection.current(self._session, [each.run] if each.run else [])


@operation
async def _look(session: Session, watched: dict[str, _Watched], vacant: Collection[str]) -> None:
    found = await pulse.fingerprints(await session.db(), watched.keys())
    marks = {run_id: f"{mark} {vacant}" for run_id, mark in found.items()}
    changed = [run_id for run_id, each in watched.items() if each.fingerprint != marks.get(run_id)]
    for start in range(0, len(changed), _RUNS_AT_ONCE):
        batch = {run_id: watched[run_id] for run_id in changed[start : start + _RUNS_AT_ONCE]}
        await _read(session, batch, vacant)
        for run_id, each in batch.items():
            each.fingerprint, each.is_deleted = marks.get(run_id, ""), run_id not in marks
            _wake(each)


def _wake(watched: _Watched) -> None:
    for news in watched.watchers:
        news.set()


async def _read(session: Session, watched: dict[str, _Watched], vacant: Collection[str]) -> None:
    """The runs are read first, so that one which has ended comes with all its messages."""
    db, ids = await session.db(), list(watched)
    found = await pulse.runs_of(db, ids)
    heard = {run_id: each.log[-1].seq if each.log else 0 for run_id, each in watched.items()}
    logged = await pulse.messages_after(db, heard)
    unfinished, spent = await pulse.unfinished_steps(db, ids), await calls.usages(db, ids)
    counts, latest = await pulse.sources_read(db, ids)
    unread = await pulse.unread_files(db, ids)
    for run, started_at in found:
        each, steps = watched[run.id], unfinished.get(run.id, [])
        each.log += logged.get(run.id, [])
        sections = sections_of(run, steps, [entry.envelope for entry in each.log])
        proposal, usage = inspection.proposal_of(run), spent.get(run.id, calls.NO_USAGE)
        each.run = run
        each.progress = RunProgress(
            run_id=run.id,
            status=run.status,
            cause=run.cause,
            message=run.message,
            remedy=inspection.remedy_for(run),
            cap_needed=remedies.cap_needed(run, usage, sections),
            setting_to_mend=await remedies.setting_to_mend(session, run),
            is_grid=run.brief.grid,
            question=run.brief.question,
            title=run.outline.title if run.outline else "",
            project=run.brief.project,
            stage=stage_of(run, sections),
            questions=inspection.questions_of(run),
            outline=proposal,
            outline_id=proposal.id if proposal else None,
            doing=work_in([step for step in steps if not step.part]),
            sections=sections,
            source_count=counts.get(run.id, 0),
            sources=tuple(latest.get(run.id, ())),
            unread_files=tuple(
                UnreadFile(name=file.name, reason=said(file.reason))
                for file in unread.get(run.id, [])[:_UNREAD_FILES_SHOWN]
            ),
            usage=usage,
            caps={
                "budget": run.brief.budget_usd,
                "max_tokens": run.brief.max_tokens,
                "deadline": run.brief.deadline_seconds,
            },
            missing_capabilities=tuple(vacant) if run.status == "running" else (),
            version=run.version,
            history_url=executions.ui_address(session, run.id),
            seconds_worked=run.seconds_worked,
            running_since=run.running_since,
            started_at=started_at,
            updated_at=run.updated_at,
        )
