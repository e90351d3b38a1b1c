"""Embeds one text in this process."""

from masthead.errors import MastheadError
from starter.app import notices
from starter.app.session import Session


async def vector_of(session: Session, text: str) -> tuple[str | None, list[float] | None]:
    """The embedding model and the text's vector, or (None, None) to search by keywords alone."""
    model = session.settings.team(web=False).embedding
    if model is None:
        return None, None

    from masthead.providers.models.embeddings import embed

    try:
        return model, (await embed(model, [text], session.settings.access())).vectors[0]
    except MastheadError as error:
        notices.warn(f"{error} Going on by keywords alone.")
        return None, None
