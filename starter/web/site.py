"""Puts the pages, the routes and the guards together."""

from collections.abc import Callable, Iterable
from importlib import metadata

from fastapi import FastAPI

from starter.app.session import Session
from starter.web import failures
from starter.web.guards import Admission, Guard
from starter.web.limits import BodyLimit

Extension = Callable[[FastAPI, Session], None]


def create_site(
    session: Session, admission: Admission, extensions: Iterable[Extension] = ()
) -> FastAPI:
    """An extension adds the routes of another face, which then stand behind the same guards."""
    site = FastAPI(
        title="Masthead",
        version=metadata.version("masthead"),
        docs_url=None,
        redoc_url=None,
    )
    site.state.session, site.state.admission = session, admission
    failures.explain(site)
    for extend in extensions:
        extend(site, session)
    site.add_middleware(BodyLimit)
    site.add_middleware(Guard, admission=admission)
    return site
