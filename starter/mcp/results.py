"""What the tools return. The results are kept short, since an assistant pays to read them."""

from collections.abc import Sequence
from datetime import datetime

from masthead.models.base import Frozen
from masthead.models.brief import Status
from masthead.models.claims import ClaimStatus
from masthead.models.report import Change, Report, Usage
from masthead.text import one_line
from memory.history.runs import Run
from starter.app.errands import ErrandState
from starter.app.knowledge.library import LibraryHit
from starter.app.reports.checking import Audit

_MOST_STEPS = 8
_NEXT: dict[Status, str] = {
    "running": "It is running. Call get_research with wait_seconds.",
    "awaiting_approval": "It awaits the user's answer in Masthead.",
    "parked": "Tell the user what must be mended, and then call resume_research.",
    "complete": "Call get_report.",
    "partial": "Call get_report, and tell the user of its gaps.",
    "no_evidence": "Tell the user that no evidence was found.",
    "cancelled": "It was cancelled.",
    "failed": "Tell the user why it failed.",
}
_NEXT_FOR_A_GRID: dict[Status, str] = {
    "running": "It is being filled. Call get_grid with wait_seconds.",
    "complete": "Read it with get_grid, and count it with query_tables.",
    "partial": "Read it with get_grid, and tell the user which cells are unread.",
}


class Research(Frozen):
    run_id: str
    status: Status
    next: str
    message: str
    doing: tuple[str, ...]
    gaps: tuple[str, ...]
    usage: Usage


class EarlierRun(Frozen):
    run_id: str
    question: str
    project: str
    status: Status
    created_at: datetime


class Runs(Frozen):
    runs: list[EarlierRun]


class QuotedPassage(Frozen):
    id: str
    source: str
    url: str
    query: str
    locator: str
    text: str


class SupportedSentence(Frozen):
    text: str
    status: ClaimStatus
    calculations: list[str]
    passages: list[QuotedPassage]


class Evidence(Frozen):
    claims: list[SupportedSentence]


class Changes(Frozen):
    before: int
    after: int
    changes: tuple[Change, ...]


class CheckedSentence(Frozen):
    text: str
    status: str
    url: str
    quote: str
    reason: str


class Checked(Frozen):
    claims: list[CheckedSentence]
    complete: bool


class Passages(Frozen):
    passages: list[LibraryHit]


def research(state: ErrandState) -> Research:
    return Research(
        run_id=state.id,
        status=state.status,
        next=next_for_a_grid(state.status) if state.is_grid else _NEXT[state.status],
        message=state.message,
        doing=state.doing[:_MOST_STEPS],
        gaps=state.report.gaps if state.report else (),
        usage=state.usage,
    )


def next_for_a_grid(status: Status) -> str:
    return _NEXT_FOR_A_GRID.get(status, _NEXT[status])


def listed(runs: Sequence[Run]) -> Runs:
    return Runs(
        runs=[
            EarlierRun(
                run_id=run.id,
                question=one_line(run.brief.question),
                project=run.brief.project,
                status=run.status,
                created_at=run.created_at,
            )
            for run in runs
        ]
    )


def evidence(report: Report, text: str, limit: int) -> Evidence:
    sources = {source.id: source for source in report.sources}
    passages = {
        passage.id: QuotedPassage(
            id=passage.id,
            source=source.title,
            url=source.url,
            query=source.query,
            locator=passage.locator,
            text=passage.text,
        )
        for passage in report.passages
        if (source := sources.get(passage.source))
    }
    wanted = " ".join(text.casefold().split())
    claims = [claim for claim in report.claims if wanted in claim.text.casefold()]
    return Evidence(
        claims=[
            SupportedSentence(
                text=claim.text,
                status=claim.status,
                calculations=[f"{each.shown} = {each.result}" for each in claim.derivations],
                passages=[passages[id] for id in claim.passages if id in passages],
            )
            for claim in claims[:limit]
        ]
    )


def checked(audit: Audit) -> Checked:
    claims = [CheckedSentence.model_validate(each, from_attributes=True) for each in audit.findings]
    return Checked(claims=claims, complete=audit.complete)
