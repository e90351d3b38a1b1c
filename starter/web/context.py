"""Gives each route the server's Session."""

from typing import Annotated, cast

from fastapi import Depends, Request

from starter.app.session import Session


async def _session_of(request: Request) -> Session:
    return cast(Session, request.app.state.session)


InSession = Annotated[Session, Depends(_session_of)]
