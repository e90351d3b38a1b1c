"""Queries for showing a report, each of which needs only one trip to Postgres."""

from sqlalchemy import select

from memory.database import Database
from memory.tables.runs import reports


async def last_with_claim(db: Database, run_id: str, claim_id: str) -> tuple[int, str] | None:
    """The latest version that has this claim, and the claim's text there."""
    claims = reports.c.report["claims"]
    query = (
        select(reports.c.version, claims)
        .where(reports.c.run_id == run_id, claims.contains([{"id": claim_id}]))
        .order_by(reports.c.version.desc())
        .limit(1)
    )
    async with db.begin() as connection:
        found = (await connection.execute(query)).first()
    if found is None:
        return None
    return found.version, next(each["text"] for each in found[1] if each["id"] == claim_id)
