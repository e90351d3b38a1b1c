"""Puts the pages, the routes and the guards together."""

from collections.abc import Callable, Iterable
from importlib import metadata

from fastapi import APIRouter, Depends, FastAPI
from fastapi.security import HTTPBearer

from starter.app.runs.watching import RunWatcher
from starter.app.session import Session
from starter.web import failures
from starter.web.api import (
    edits,
    followups,
    grids,
    knowledge,
    library,
    operations,
    originals,
    reports,
    runs,
)
from starter.web.guards import Admission, Guard
from starter.web.limits import BodyLimit
from starter.web.openai import chat, responses
from starter.web.pages import add_pages

Extension = Callable[[FastAPI, Session], None]

_ABOUT = (
    "Turns a question into a reviewed, cited report. Send the token as `Authorization: Bearer`; "
    "a browser that is signed in to the web app needs none."
)


def create_site(
    session: Session, admission: Admission, extensions: Iterable[Extension] = ()
) -> FastAPI:
    """An extension, such as the MCP server, adds its own routes. The same guards protect them."""
    site = FastAPI(
        title="Masthead",
        version=metadata.version("masthead"),
        description=_ABOUT,
        docs_url=None,
        redoc_url=None,
        generate_unique_id_function=lambda route: route.name,
    )
    site.state.session, site.state.run_watcher = session, RunWatcher(session)
    site.state.admission = admission
    failures.explain(site)
    add_pages(site, admission)
    # Guard checks the token. HTTPBearer is here only so that the API's reference mentions it.
    api = APIRouter(
        prefix="/api",
        dependencies=[Depends(HTTPBearer(auto_error=False))],
        responses={"default": {"model": failures.FailureBody, "description": "A refusal"}},
    )
    of_runs = (runs, originals, reports, edits, followups, grids)
    for routes in (*of_runs, knowledge, library, operations):
        api.include_router(routes.router)
    site.include_router(api)
    for dialect in (chat, responses):
        site.include_router(dialect.router, dependencies=api.dependencies)
    for extend in extensions:
        extend(site, session)
    site.add_middleware(BodyLimit)
    site.add_middleware(Guard, admission=admission)
    return site
