"""The set-up: its defaults, its health, its team and its costs."""

import asyncio
from typing import Annotated, Any

from fastapi import APIRouter, Query

from masthead.models.base import Frozen
from starter.app.operations import doctor, stats, team
from starter.app.operations.checks import Check
from starter.app.operations.stats import Statistics
from starter.app.operations.team import AgentState
from starter.app.runs import catalogue
from starter.web.api.bodies import NewRun
from starter.web.context import InSession

router = APIRouter(tags=["Set-up"])


class Health(Frozen):
    checks: list[Check]
    temporal_ui: str | None


@router.get("/defaults")
async def get_defaults(session: InSession) -> dict[str, Any]:
    """The options that a run has here unless it is given others."""
    brief = await asyncio.to_thread(catalogue.usual_brief, session)
    shown = brief.model_dump(include=NewRun.model_fields.keys() - {"question", "language"})
    return shown | {"budget": brief.budget_usd, "edition": brief.report_edition}


@router.get("/projects")
async def list_projects(session: InSession) -> list[str]:
    return await catalogue.projects(session)


@router.get("/health")
async def get_health(session: InSession) -> Health:
    """What `masthead doctor` finds. It spends nothing."""
    return Health(checks=list((await doctor.examine(session)).checks), temporal_ui=session.ui())


@router.post("/health")
async def try_providers(session: InSession) -> Health:
    """As `doctor --live`: also sends each model and search engine one tiny request."""
    examined = await doctor.examine(session, live=True)
    return Health(checks=list(examined.checks), temporal_ui=session.ui())


@router.get("/agents")
async def list_agents(session: InSession) -> list[AgentState]:
    return await team.agents(session)


@router.get("/stats")
async def get_statistics(
    session: InSession, run_id: str | None = None, days: Annotated[int, Query(ge=1, le=3650)] = 7
) -> Statistics:
    """Where the time and the money went, in one run or in all recent ones."""
    return await stats.stats(session, run_id, days)
