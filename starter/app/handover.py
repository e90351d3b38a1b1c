"""Gives the embedded worker the keys as they are now, and the local model if it needs one."""

import asyncio

from masthead.errors import InputError
from masthead.models.access import Access
from masthead.models.jobs import Handover
from masthead.models.team import Team
from masthead.phrases import Phrase
from masthead.providers.models.model_endpoints import name_of, provider_of
from masthead.settings.staffing import chat_models
from starter.app.session import Session

LOCAL_URL = "MASTHEAD_LOCAL_URL"
_ENGLISH_ONLY = "huggingfacetb/smollm2"


def local_repos(team: Team | None) -> list[str]:
    return [name_of(m) for m in chat_models(team) if provider_of(m) == "local"] if team else []


def require_language(team: Team, language: str) -> None:
    repo = name_of(team.smart[0])
    if repo.lower().startswith(_ENGLISH_ONLY) and language.partition("-")[0] != "en":
        raise InputError(
            Phrase(
                "english_only",
                f"{repo} writes only English, and the report is to be in {language}. "
                "Use --language en, or set OPENAI_API_KEY or SMART_LLM for another model.",
                model=repo,
            )
        )


async def access_for(session: Session, team: Team | None) -> Access:
    """The keys and addresses that a team needs. This starts its local models."""
    access = session.settings.access()
    if team is None or access.get(LOCAL_URL):
        return access
    for repo in local_repos(team):
        window = team.window_of(f"local:{repo}")
        served = await asyncio.to_thread(session.stack.ensure_local_model, repo, window)
        access = access.but(variables=access.variables | {LOCAL_URL: served.base_url})
    return access


async def hand_over(session: Session, owner: str | None, team: Team | None) -> bool:
    """Whether the worker answered. It keeps the keys in memory only."""
    message = Handover(owner=owner, access=await access_for(session, team))
    return await asyncio.to_thread(session.stack.tell_worker, message.model_dump_json().encode())
