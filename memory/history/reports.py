"""Every version of every report, and its published files."""

from collections.abc import AsyncIterator, Collection, Iterable
from contextlib import asynccontextmanager
from datetime import datetime
from typing import Any

from sqlalchemy import Row, Select, cast, delete, func, select, update
from sqlalchemy.dialects.postgresql import JSONPATH, insert
from sqlalchemy.ext.asyncio import AsyncConnection

from masthead.models.base import Frozen
from masthead.models.claims import NamedSentence
from masthead.models.evidence import Source
from masthead.models.parts import ReportParts
from masthead.models.report import Report
from masthead.models.report_json import ReportJson
from memory.database import Database
from memory.sources import blocklist, originals
from memory.tables.runs import files, reports, runs


class Version(Frozen):
    version: int
    status: str
    created_at: datetime


class Citing(Frozen):
    run_id: str
    version: int | None = None  # A grid has none.
    title: str
    urls: tuple[str, ...]  # The pages' addresses, or the documents' names.


class Shelf:
    """The versions of one run's report, within one transaction."""

    def __init__(self, connection: AsyncConnection, run_id: str) -> None:
        self._connection, self._run_id = connection, run_id
        self._mine = reports.c.run_id == run_id

    async def get(self, version: int | None = None) -> Report | None:
        """The latest version, unless one is named."""
        return await _report(self._connection, _one(self._run_id, version))

    async def sentences(self) -> list[NamedSentence]:
        """The claims of all versions, with those of the latest first."""
        query = select(reports.c.report["claims"]).where(self._mine)
        listed = await self._connection.scalars(query.order_by(reports.c.version.desc()))
        return [NamedSentence.model_validate(claim) for claims in listed for claim in claims]

    async def add(self, report: Report, parts: ReportParts, key: str) -> int:
        """Store the next version, unless the latest was made from the same `key`."""
        latest = await self._latest(reports.c.key)
        if latest and latest.key == key:
            return int(latest.version)
        return await self._put(report, latest, parts.model_dump(mode="json"), key)

    async def add_edited(self, report: Report) -> int:
        """Store the next version, made from the same drafts as the latest, and show it at once."""
        latest = await self._latest(reports.c.key, reports.c.makeup)
        version = await self._put(report, latest, latest.makeup, latest.key)
        run = update(runs).where(runs.c.id == self._run_id)
        await self._connection.execute(run.values(version=version))
        # Why a `redo` came to nothing is no news any more.
        finished = run.where(runs.c.status.in_(("complete", "partial")))
        await self._connection.execute(finished.values(cause=None))
        return version

    async def replace(self, report: Report) -> None:
        """Put verdicts into a version. Its files are made again when they are asked for."""
        stored = update(reports).where(self._mine, reports.c.version == report.version)
        await self._connection.execute(stored.values(report=_record(report)))
        await self._keep_files(report)
        await self._connection.execute(
            delete(files).where(files.c.run_id == self._run_id, files.c.version == report.version)
        )

    async def _keep_files(self, report: Report) -> None:
        await originals.keep(self._connection, self._run_id, (s.id for s in report.sources))

    async def _latest(self, *columns: Any) -> Any:
        query = _one(self._run_id).add_columns(reports.c.version, *columns)
        return (await self._connection.execute(query)).first()

    async def _put(self, report: Report, latest: Any, makeup: Any, key: str) -> int:
        version = int(latest.version) + 1 if latest else 1
        record = _record(report.but(version=version))
        await self._connection.execute(
            insert(reports).values(
                run_id=self._run_id, version=version, key=key, report=record, makeup=makeup
            )
        )
        await self._keep_files(report)
        return version


@asynccontextmanager
async def locked(db: Database, run_id: str) -> AsyncIterator[Shelf]:
    """Nobody else adds or changes a version meanwhile, so no edit is lost to another."""
    async with db.begin() as connection:
        await connection.execute(
            select(runs.c.id).where(runs.c.id == run_id).with_for_update(key_share=True)
        )
        yield Shelf(connection, run_id)


async def add(db: Database, report: Report, parts: ReportParts, key: str) -> int:
    async with locked(db, report.run_id) as shelf:
        return await shelf.add(report, parts, key)


async def next_version(db: Database, run_id: str) -> int:
    latest = select(func.max(reports.c.version)).where(reports.c.run_id == run_id)
    async with db.begin() as connection:
        return int(await connection.scalar(latest) or 0) + 1


async def amend(db: Database, report: Report) -> None:
    """Correct a version in place. The next assembly then makes a new one, whatever its key."""
    async with db.begin() as connection:
        await connection.execute(
            update(reports)
            .where(reports.c.run_id == report.run_id, reports.c.version == report.version)
            .values(report=_record(report), key="")
        )


async def get(db: Database, run_id: str, version: int | None = None) -> Report | None:
    """The latest version, unless one is named."""
    async with db.begin() as connection:
        return await _report(connection, _one(run_id, version))


async def get_if_edited(db: Database, run_id: str) -> Report | None:
    """The latest version, if it has words of the user's. Otherwise it is not loaded."""
    by_the_user = cast('strict $.** ? (@.author == "user")', JSONPATH)
    query = _one(run_id).add_columns(func.jsonb_path_exists(reports.c.report, by_the_user))
    async with db.begin() as connection:
        is_edited = await connection.scalar(query)
        return await _report(connection, _one(run_id)) if is_edited else None


async def get_json(db: Database, run_id: str, version: int) -> ReportJson | None:
    """A version as the release that made it wrote its `report.json`."""
    from masthead.publishing.report_json import as_json

    if not (stored := await _column(db, "report", run_id, version)):
        return None
    return ReportJson.model_validate(stored) if _is_flat(stored) else as_json(from_record(stored))


async def sentences(db: Database, run_id: str) -> list[NamedSentence]:
    """The claims of all versions, with those of the latest first."""
    async with db.begin() as connection:
        return await Shelf(connection, run_id).sentences()


def from_record(record: Any) -> Report:
    """Releases up to 0.2.0 stored `report.json` itself, which is read into a tree here."""
    if not _is_flat(record):
        return Report.model_validate(record)

    from masthead.publishing.loading.folding import Folder

    flat = ReportJson.model_validate(record)
    return Folder(flat.claims).report(flat)


def _is_flat(record: Any) -> bool:
    return any("markdown" in section for section in record["sections"])


def _record(report: Report) -> dict[str, Any]:
    """The tree, and a list of its sentences, so that `sentences` need not read every tree."""
    claims = [claim.model_dump(include=set(NamedSentence.model_fields)) for claim in report.claims]
    return report.model_dump(mode="json") | {"claims": claims}


async def gaps(db: Database, run_id: str, version: int) -> tuple[str, ...]:
    query = select(reports.c.report["gaps"]).where(
        reports.c.run_id == run_id, reports.c.version == version
    )
    async with db.begin() as connection:
        return tuple(await connection.scalar(query) or ())


async def parts(db: Database, run_id: str, version: int | None = None) -> ReportParts | None:
    stored = await _column(db, "makeup", run_id, version)
    return ReportParts.model_validate(stored) if stored else None


async def parts_before(db: Database, run_id: str, edition: int) -> ReportParts | None:
    """The last version from before this edition, which is what follow-up work starts from."""
    stored = await _column(db, "makeup", run_id, before_edition=edition)
    return ReportParts.model_validate(stored) if stored else None


async def report_before(db: Database, run_id: str, edition: int) -> Report | None:
    async with db.begin() as connection:
        return await _report(connection, _one(run_id, before_edition=edition))


async def _report(connection: AsyncConnection, query: Select[Any]) -> Report | None:
    row = (await connection.execute(query.add_columns(reports.c.report, reports.c.makeup))).first()
    return from_row(row) if row else None


def from_row(row: Row[*tuple[Any, ...]]) -> Report:
    report = from_record(row.report)  # Earlier releases did not name the parts of its sections.
    return report.but(sections=ReportParts.model_validate(row.makeup).naming(report.sections))


async def _column(
    db: Database,
    name: str,
    run_id: str,
    version: int | None = None,
    *,
    before_edition: int | None = None,
) -> Any:
    query = _one(run_id, version, before_edition=before_edition).add_columns(reports.c[name])
    async with db.begin() as connection:
        return await connection.scalar(query)


def _one(
    run_id: str, version: int | None = None, *, before_edition: int | None = None
) -> Select[Any]:
    query = select().where(reports.c.run_id == run_id)
    if version is not None:
        query = query.where(reports.c.version == version)
    if before_edition is not None:
        query = query.where(reports.c.makeup["edition"].as_integer() < before_edition)
    return query.order_by(reports.c.version.desc()).limit(1)


async def versions(db: Database, run_id: str) -> list[Version]:
    query = (
        select(reports.c.version, reports.c.report["status"].astext.label("status"))
        .add_columns(reports.c.created_at)
        .where(reports.c.run_id == run_id)
        .order_by(reports.c.version)
    )
    async with db.begin() as connection:
        return [Version.model_validate(row._asdict()) for row in await connection.execute(query)]


async def put_file(db: Database, run_id: str, version: int, format: str, data: bytes) -> None:
    statement = insert(files).values(run_id=run_id, version=version, format=format, data=data)
    async with db.begin() as connection:
        await connection.execute(statement.on_conflict_do_nothing())


async def formats(db: Database, run_id: str, version: int) -> tuple[str, ...]:
    query = select(files.c.format).where(files.c.run_id == run_id, files.c.version == version)
    async with db.begin() as connection:
        return tuple(await connection.scalars(query.order_by(files.c.format)))


async def published_files(db: Database, run_id: str, version: int) -> dict[str, bytes]:
    """The stored files, by format. `report.json` is not among them: it is the report itself."""
    query = select(files).where(
        files.c.run_id == run_id, files.c.version == version, files.c.data.is_not(None)
    )
    async with db.begin() as connection:
        return {row.format: row.data for row in await connection.execute(query)}


async def citing(db: Database, rule: str) -> list[Citing]:
    """The reports that cite what a rule of the blocklist covers."""
    names = await blocklist.documents_covered(db, rule)
    query = select(
        reports.c.run_id,
        reports.c.version,
        reports.c.report["title"].astext,
        func.jsonb_path_query_array(reports.c.report, cast("$.sources[*]", JSONPATH)),
    ).order_by(reports.c.created_at)
    async with db.begin() as connection:
        rows = await connection.execute(query)

    found = []
    for run_id, version, title, sources in rows:
        if cited := covered(map(Source.model_validate, sources), rule, names):
            found.append(Citing(run_id=run_id, version=version, title=title, urls=cited))
    return found


def covered(sources: Iterable[Source], rule: str, files: Collection[str]) -> tuple[str, ...]:
    """The addresses that a rule covers, and the names that are among its `files`."""
    found = (s for s in sources if (blocklist.covers(rule, s.url) if s.url else s.file in files))
    return tuple(dict.fromkeys(source.url or source.file for source in found))
