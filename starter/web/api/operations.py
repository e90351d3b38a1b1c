"""The set-up: its defaults, its health, its team and its costs."""

import asyncio
from typing import Annotated, Any

from fastapi import APIRouter, Query

from masthead.models.base import Frozen
from masthead.models.said import Said, said
from starter.app.operations import doctor, services, stats, team
from starter.app.operations.checks import Check
from starter.app.operations.stats import Statistics
from starter.app.operations.team import AgentState
from starter.app.runs import catalogue, vetting
from starter.app.runs.vetting import Means
from starter.web.api.bodies import NewRun
from starter.web.context import InSession

router = APIRouter(tags=["Set-up"])


class ShownCheck(Check):
    said: Said  # The detail, for a page to put in its own words.


class Health(Frozen):
    checks: list[ShownCheck]
    temporal_ui: str | None


async def _health(session: InSession, *, live: bool = False) -> Health:
    examined = await doctor.examine(session, live=live, serving=True)
    checks = [ShownCheck(**dict(check), said=said(check.detail)) for check in examined.checks]
    return Health(checks=checks, temporal_ui=session.ui())


@router.get("/defaults")
async def get_defaults(session: InSession) -> dict[str, Any]:
    """The options that a run has here unless it is given others."""
    brief = await asyncio.to_thread(catalogue.usual_brief, session)
    shown = brief.model_dump(include=NewRun.model_fields.keys() - {"question", "language"})
    return shown | {"budget": brief.budget_usd, "edition": brief.report_edition}


@router.get("/means")
async def get_means(session: InSession, project: str | None = None) -> Means:
    """What a run in that project can cite, besides the web and its own files."""
    return await vetting.means_of(session, project)


@router.get("/projects")
async def list_projects(session: InSession) -> list[str]:
    return await catalogue.projects(session)


@router.get("/health")
async def get_health(session: InSession) -> Health:
    """What `masthead doctor` finds. It spends nothing."""
    return await _health(session)


@router.post("/health")
async def try_providers(session: InSession) -> Health:
    """As `doctor --live`: also sends each model and search engine one tiny request."""
    return await _health(session, live=True)


@router.post("/services")
async def start_services(session: InSession) -> Health:
    """As `masthead up`: starts the embedded services that are not running."""
    await services.up(session)
    return await _health(session)


@router.get("/agents")
async def list_agents(session: InSession) -> list[AgentState]:
    return await team.agents(session)


@router.get("/stats")
async def get_statistics(
    session: InSession, run_id: str | None = None, days: Annotated[int, Query(ge=1, le=3650)] = 7
) -> Statistics:
    """Where the time and the money went, in one run or in all recent ones."""
    return await stats.stats(session, run_id, days)
