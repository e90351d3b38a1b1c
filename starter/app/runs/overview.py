"""A run at a glance: how far each section has come, and what the run has read and spent."""

import re
from collections.abc import Sequence
from datetime import datetime
from typing import Literal

from masthead.agents.roster import CHIEF_EDITOR, REVISER
from masthead.models.base import Frozen
from masthead.models.brief import Status
from masthead.models.causes import Cause
from masthead.models.messages import Envelope
from masthead.models.outline import Outline
from masthead.models.parts import Part
from masthead.models.profile import profile_for
from masthead.models.report import Usage
from masthead.models.said import Said
from memory.history.pulse import SourceRead
from memory.history.runs import Run
from memory.history.steps import RecordedStep
from starter.app.runs.inspection import Remedy

_DRAFT_CHARACTERS = 600
# A draft's labels are not the report's reference numbers, so they would only mislead.
_MARKERS = re.compile(
    r" ?\[(?:[\d, ]{1,40}|analysis|disputed|unknown|(?:calc|chart):[^\]]{0,200})\]"
)
_UNFINISHED_MARKER = re.compile(r"\[[^\]]*$")

RunStage = Literal["planning", "writing", "publishing", "done"]
SectionStage = Literal[
    "waiting", "researching", "drafting", "reviewing", "revising", "done", "left_out"
]
_AFTER_MESSAGE: dict[str, SectionStage] = {
    "commission": "researching",
    "proposal": "reviewing",
    "revision": "reviewing",
    "decision": "done",
}


class WorkInHand(Frozen):
    agent: str
    capability: str
    summary: str
    attempt: int
    trouble: str  # Why its last attempt failed.


class SectionProgress(Frozen):
    part: Part
    heading: str
    stage: SectionStage
    doing: tuple[WorkInHand, ...]
    draft: str  # The end of what is being written. It has not been checked.
    decision: str


class CapNeeded(Frozen):
    cap: Literal["budget", "max_tokens"]
    spent: float
    least: float  # For the next call alone.
    likely: float  # An estimate of what would finish the run.


class SettingToMend(Frozen):
    name: str  # Empty if the cause names none.
    place: Literal["file", "environment", "workers"]
    file: str = ""


class UnreadFile(Frozen):
    name: str
    reason: Said


class RunProgress(Frozen):
    run_id: str
    status: Status
    cause: Cause | None
    message: str
    remedy: Remedy | None
    cap_needed: CapNeeded | None
    setting_to_mend: SettingToMend | None
    is_grid: bool
    question: str
    title: str
    project: str
    stage: RunStage
    questions: tuple[str, ...]  # Clarifying ones, while they wait for answers.
    outline: Outline | None  # While it waits for approval.
    outline_id: str | None
    doing: tuple[WorkInHand, ...]  # For the run as a whole.
    sections: tuple[SectionProgress, ...]
    source_count: int
    sources: tuple[SourceRead, ...]  # The latest.
    unread_files: tuple[UnreadFile, ...]
    usage: Usage
    caps: dict[str, float | None]
    missing_capabilities: tuple[str, ...]  # No live worker has these.
    version: int | None
    history_url: str | None
    seconds_worked: float  # Up to `running_since`. Waiting for a person does not count.
    running_since: datetime | None
    started_at: datetime
    updated_at: datetime


def sections_of(
    run: Run, steps: Sequence[RecordedStep], said: Sequence[Envelope]
) -> tuple[SectionProgress, ...]:
    if not run.outline:
        return ()
    parts = sorted(profile_for(run.brief).shape.parts(run.outline), key=lambda p: not p.place)
    headings = {part: part.plan_in(run.outline).heading if part.place else "" for part in parts}
    last = {e.context.get("part"): e for e in said if e.type in _AFTER_MESSAGE}
    return tuple(
        _section(part, heading, [step for step in steps if step.part == part], last.get(part))
        for part, heading in headings.items()
    )


def stage_of(run: Run, sections: Sequence[SectionProgress]) -> RunStage:
    if run.status in ("complete", "partial"):
        return "done"
    if all(section.stage == "waiting" for section in sections):
        return "planning"
    is_settled = all(section.stage in ("done", "left_out") for section in sections)
    return "publishing" if is_settled else "writing"


def work_in(steps: Sequence[RecordedStep]) -> tuple[WorkInHand, ...]:
    """The Chief Editor's own steps are bookkeeping, which matters only when it fails."""
    return tuple(
        WorkInHand(
            agent=step.agent,
            capability=step.capability,
            summary=step.summary,
            attempt=step.attempt,
            trouble=step.reason,
        )
        for step in steps
        if step.agent != CHIEF_EDITOR.id or step.reason
    )


def draft_of(step: RecordedStep) -> str:
    return _MARKERS.sub("", step.preview)


def _section(
    part: Part, heading: str, steps: Sequence[RecordedStep], last: Envelope | None
) -> SectionProgress:
    stage = _AFTER_MESSAGE[last.type] if last else "researching" if steps else "waiting"
    decision = last.content if last and last.type == "decision" else ""
    if last and last.context.get("verdict") == "left_out":
        stage = "left_out"
    elif any(step.agent == REVISER.id for step in steps):
        stage = "revising"
    elif stage == "researching" and any(step.capability == "write" for step in steps):
        stage = "drafting"
    draft = next((draft_of(step) for step in steps if step.preview), "")
    return SectionProgress(
        part=part,
        heading=heading,
        stage=stage,
        doing=work_in(steps),
        draft=_UNFINISHED_MARKER.sub("", draft[-_DRAFT_CHARACTERS:]),
        decision=decision,
    )
