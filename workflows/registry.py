"""Every workflow, for workers and for replaying saved histories."""

from temporalio.worker.workflow_sandbox import SandboxedWorkflowRunner, SandboxRestrictions

from workflows.ask import Ask
from workflows.background import Prefetch, Reflection, Upkeep
from workflows.chief_editor import ChiefEditor
from workflows.grids.filling import FillBatch
from workflows.grids.row import FillRow
from workflows.grids.run import GridRun
from workflows.indexing import IndexLibrary
from workflows.reading import ReadSources
from workflows.refresh import Refresh
from workflows.section import SectionWorkflow
from workflows.user_edits import CheckEdits

WORKFLOWS: list[type] = [
    ChiefEditor,
    SectionWorkflow,
    Prefetch,
    Reflection,
    IndexLibrary,
    ReadSources,
    GridRun,
    FillBatch,
    FillRow,
    Ask,
    CheckEdits,
    Refresh,
    Upkeep,
]


def sandbox() -> SandboxedWorkflowRunner:
    """The sandbox imports `workflows` anew for each run, and shares the modules listed here."""
    shared = ("activities", "memory", "masthead", "workflows.memos", "pydantic", "pydantic_core")
    return SandboxedWorkflowRunner(SandboxRestrictions.default.with_passthrough_modules(*shared))
