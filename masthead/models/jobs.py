"""Inputs and results of the workflows that a client starts, other than the Chief Editor."""

from datetime import datetime

from masthead.models.access import Access
from masthead.models.base import Frozen
from masthead.models.causes import Cause
from masthead.models.parts import SectionResult
from masthead.models.report import Report

CHIEF_EDITOR_WORKFLOW = "ChiefEditor"
GRID_WORKFLOW = "Grid"
INDEX_WORKFLOW = "IndexLibrary"
ASK_WORKFLOW = "Ask"
CHECK_EDITS_WORKFLOW = "CheckEdits"
REFRESH_WORKFLOW = "Refresh"
UPKEEP_WORKFLOW = "Upkeep"
UPKEEP_ID = "masthead-upkeep"  # Of its schedule, and the start of its workflows' ids.

PROJECT_ATTRIBUTE = "MastheadProject"
STATE_ATTRIBUTE = "MastheadState"


class IndexJob(Frozen):
    collection: str
    embedding: str | None = None
    run_id: str = ""  # The run that pays for it, if any.
    # The files and folders that the command named. Only these are embedded, since other files
    # belong to another command, which may have chosen another embedding server.
    paths: tuple[str, ...] = ()


class Indexed(Frozen):
    note: str = ""  # Why passages were left without vectors, if any were.
    cause: Cause | None = None  # Set if a person must mend that.


class AskJob(Frozen):
    run_id: str
    question: str
    language: str = "en"
    findings: tuple[SectionResult, ...] = ()  # The parts of the report that it is about.
    answer_id: str = ""  # Under which the answer is stored with the run.
    edited_version: int = 0  # The version that it is about, if the user has edited that.


class Answer(Frozen):
    # The key of the answer in Postgres. Temporal's history must hold no text from documents.
    record: str = ""
    report: Report | None = None  # Filled in by the client. None: see the message.
    message: str = ""
    has_failed: bool = False  # A step failed, so the sources may have an answer all the same.
    needs_attention: bool = False


class StoredAnswer(Frozen):
    """A question about a report, kept with its run from the moment that it is asked."""

    id: str
    question: str
    version: int  # Of the report that it was asked of.
    asked_at: datetime
    answer: Answer | None = None  # None: it has not come yet.


class EditsJob(Frozen):
    run_id: str
    version: int
    claims: tuple[str, ...] | None = None  # None: all that await a check.


class EditsChecked(Frozen):
    failure: str = ""  # Why some have no verdict.


class Handover(Frozen):
    """What each command tells the embedded worker: the keys as they are now."""

    # The id of the workflow that is to use the keys. If None, they are used only for work that had
    # the same keys before the worker restarted.
    owner: str | None = None
    access: Access
