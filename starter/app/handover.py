"""Gives the embedded worker the keys as they are now, and the local model if it needs one."""

import asyncio

from masthead.errors import InputError
from masthead.local_models import FALLBACK_LOCAL_MODEL
from masthead.models.access import Access
from masthead.models.jobs import Handover
from masthead.models.team import Team
from masthead.providers.model_endpoints import name_of, provider_of
from masthead.settings.staffing import SMALL_WINDOW, chat_models, names_a_model
from starter.app.session import Session

LOCAL_URL = "MASTHEAD_LOCAL_URL"
_ENGLISH_ONLY = FALLBACK_LOCAL_MODEL.lower().partition("-")[0]  # Its whole family.


def local_repos(team: Team | None) -> list[str]:
    return [name_of(m) for m in chat_models(team) if provider_of(m) == "local"] if team else []


async def settle_local_model(
    session: Session, team: Team, language: str, *, named: bool = False
) -> Team:
    """The team with the local model that can really be had, if it can write that language."""
    if provider_of(team.smart[0]) != "local":
        return team
    if not (named or names_a_model(session.settings.config) or LOCAL_URL in session.environment):
        at_hand = await asyncio.to_thread(session.stack.choose_local_model, name_of(team.smart[0]))
        model = f"local:{at_hand}"
        team = team.but(fast=(model,), smart=(model,))
    repo = name_of(team.smart[0])
    if repo.lower().startswith(_ENGLISH_ONLY) and language.partition("-")[0] != "en":
        raise InputError(
            f"{repo} writes only English, and the report is to be in {language}. "
            "Use --language en, or set OPENAI_API_KEY or SMART_LLM for another model."
        )
    return team


async def access_for(session: Session, team: Team | None) -> Access:
    """The keys and addresses that a team needs. This starts its local models."""
    access = session.settings.access()
    if team is None or access.get(LOCAL_URL):
        return access
    for repo in local_repos(team):
        window = team.context_window or SMALL_WINDOW
        served = await asyncio.to_thread(
            session.stack.ensure_local_model, repo, window, explicit=True
        )
        access = access.but(variables=access.variables | {LOCAL_URL: served.base_url})
    return access


async def hand_over(session: Session, owner: str | None, team: Team | None) -> bool:
    """Whether the worker answered. It keeps the keys in memory only."""
    message = Handover(owner=owner, access=await access_for(session, team))
    return await asyncio.to_thread(session.stack.tell_worker, message.model_dump_json().encode())
