"""The sources of a finished report: listing them, and adding or excluding some."""

import asyncio
import hashlib
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path, PurePosixPath

from masthead.errors import InputError
from masthead.models.base import Frozen
from masthead.models.brief import MAX_SOURCE_CHANGES, MAX_URLS, Addition, Brief
from masthead.models.report import Report
from masthead.phrases import Phrase
from masthead.settings.briefs import from_command_line
from memory import collections
from memory.history import reports, runs
from memory.history.runs import Run
from memory.sources import blocklist, evidence, library
from memory.sources.blocklist import FILE
from memory.sources.library import StoredDocument
from starter.app import documents, notices
from starter.app.documents import FoundFiles, Upload
from starter.app.errors import operation
from starter.app.reports.source_names import KnownSources, is_covered, references_of
from starter.app.reports.stored import find_report
from starter.app.runs import vetting
from starter.app.session import Session


@dataclass(frozen=True)
class SourceRequest:
    """What the user wants added and excluded, as they gave it."""

    paths: Sequence[Path] = ()
    uploads: Sequence[Upload] = ()
    urls: Sequence[str] = ()
    exclude: Sequence[str] = ()

    def __bool__(self) -> bool:
        return bool(self.paths or self.uploads or self.urls or self.exclude)


class CitedSource(Frozen):
    number: int  # In the list of references.
    title: str
    name: str  # Its address or its file's name, by which it can be excluded.
    sentences: int  # How many cite it.


class ReportSources(Frozen):
    version: int
    cited: list[CitedSource]
    added: list[str]
    excluded: list[str]


@dataclass(frozen=True)
class SourceChange:
    """A request that has been checked. Nothing is stored until `store` is called."""

    brief: Brief
    files: FoundFiles
    paths: Sequence[str] = ()

    async def store(self, session: Session, run_id: str) -> None:
        db, collection = await session.db(), collections.docs(run_id)
        if self.files.paths():
            # With no paths on record, a refresh reads each stored file again from its own.
            earlier = [d.path for d in await library.documents(db, collection) if not d.is_upload]
            known = await runs.document_paths(db, run_id) or earlier
            await documents.store(db, collection, self.files)
            await runs.change_document_paths(db, run_id, [*known, *self.paths])


@operation
async def list_sources(session: Session, run_id: str) -> ReportSources:
    """Those of the latest version."""
    from masthead.publishing.document.references import name_of

    run, report = await find_report(session, run_id)
    source_of = {passage.id: passage.source for passage in report.passages}
    citing = [{source_of.get(passage) for passage in claim.passages} for claim in report.claims]
    cited = [
        CitedSource(
            number=number,
            title=name_of(source),
            name=source.url or source.file,
            sentences=sum(source.id in sources for sources in citing),
        )
        for number, source in (await asyncio.to_thread(references_of, report)).items()
    ]
    return ReportSources(
        version=report.version,
        cited=cited,
        added=list(
            dict.fromkeys(
                each.name
                for each in run.brief.added
                if not is_covered(run.brief.excluded, _rule_of(each))
            )
        ),
        excluded=[rule.removeprefix(FILE) for rule in run.brief.excluded],
    )


async def checked(
    session: Session, run: Run, report: Report, brief: Brief, request: SourceRequest
) -> SourceChange:
    """The next edition's `brief` with the request in it. Every mistake is found here."""
    if not request:
        return SourceChange(brief, FoundFiles())
    db = await session.db()
    urls = list(dict.fromkeys(from_command_line(urls=list(request.urls)).urls or ()))
    own = await library.documents(db, collections.docs(run.id))
    held = [*own, *await library.documents(db, collections.library_for(brief))]
    pages = await evidence.sources(db, await evidence.held(db, collections.run(run.id)))
    known = KnownSources(
        references=await asyncio.to_thread(references_of, report),
        documents=held,
        urls=[*brief.urls, *(page.url for page in pages if page.url)],
        resolve=lambda given: session.path(given).resolve(),
    )
    rules = list(dict.fromkeys(r for given in request.exclude for r in known.rules_for(given)))
    found = await _new_files(session, run, request, held)
    files = {str(path): name for path, name in found.files.items()} | {n: n for n in found.uploads}
    now = datetime.now(UTC)
    new = [
        Addition(name=name, path=path, edition=brief.edition, at=now)
        for path, name in (*files.items(), *(("", url) for url in urls))
    ]
    brief = _with_changes(brief, new, rules, await blocklist.blocked(db))
    left = [*(FILE + d.name for d in held if d.state != "skipped"), *known.urls]
    has_others = new or brief.web or (brief.team and brief.team.tools)
    if not has_others and all(is_covered(brief.excluded, each) for each in left):
        raise InputError(
            Phrase("no_source_left", "That would leave the report with no source. Add one too.")
        )
    for rule in rules:
        notices.tell(f"Excluding {rule.removeprefix(FILE)}.")
    return SourceChange(brief, found, [str(session.path(p).resolve()) for p in request.paths])


def _with_changes(
    brief: Brief, new: Sequence[Addition], rules: Sequence[str], blocked: Sequence[str]
) -> Brief:
    """To add a source that was excluded takes the exclusion back."""
    lifted = {_rule_of(each) for each in new}
    excluded = list(dict.fromkeys([*(r for r in brief.excluded if r not in lifted), *rules]))
    for each in new:
        place = FILE + each.path if each.path else each.name
        if is_covered(excluded, _rule_of(each)) or any(blocklist.covers(r, place) for r in blocked):
            text = f"{each.name} is excluded or blocked, so it cannot be added."
            raise InputError(Phrase("source_is_excluded", text, name=each.name))
    again = {each.key for each in new}
    # An excluded file stays listed, since the files that it replaced must not come back.
    added = [*(each for each in brief.added if each.key not in again), *new]
    added = [each for each in added if each.path or not is_covered(excluded, each.name)]
    pages = dict.fromkeys([*brief.urls, *(each.name for each in new if not each.path)])
    urls = [url for url in pages if not is_covered(excluded, url)]
    if max(len(added), len(excluded)) > MAX_SOURCE_CHANGES or len(urls) > MAX_URLS:
        raise InputError(
            Phrase(
                "too_many_source_changes",
                f"At most {MAX_SOURCE_CHANGES:,} sources can be added to a report or excluded "
                f"from it, and at most {MAX_URLS} pages named. Start a new run.",
                most=MAX_SOURCE_CHANGES,
                pages=MAX_URLS,
            )
        )
    return brief.but(
        added=tuple(added),
        excluded=tuple(excluded),
        urls=tuple(urls),
        documents=brief.documents or any(each.path for each in new),
    )


def _rule_of(added: Addition) -> str:
    return FILE + added.name if added.path else next(iter(blocklist.addresses(added.name)), "")


async def _new_files(
    session: Session, run: Run, request: SourceRequest, held: Sequence[StoredDocument]
) -> FoundFiles:
    """The files that the report has not yet taken in, each under the name of any it replaces."""
    if not (request.paths or request.uploads):
        return FoundFiles()
    if request.uploads:
        await vetting.require_readable(session, request.uploads)
    found = await asyncio.to_thread(documents.find, session, request.paths, request.uploads)
    if not found.paths():
        why = "".join(f"{file.name}: {file.reason}" for file in found.skipped[:1])
        text = f"There is no document to add. {why}".strip()
        raise InputError(Phrase("no_document_to_add", text))
    documents.warn_of(found.skipped)
    new = FoundFiles()
    settled, name_for = await _taken_in(session, run, held), _namer(held)
    async for path, given, data in found.contents():
        name = name_for(path, given)
        if (name, hashlib.sha256(data).hexdigest()) in settled:
            continue
        if path in found.uploads:
            new.uploads[name] = data
        else:
            new.files[Path(path)] = name
    if not (new.paths() or request.urls or request.exclude):
        raise InputError(
            Phrase(
                "nothing_new_to_add", "The report has these files already, and none has changed."
            )
        )
    return new


def _namer(held: Sequence[StoredDocument]) -> Callable[[str, str], str]:
    """A stored path keeps its name, and a lone sales.csv is the one 2024/sales.csv there is."""
    by_path, by_base = {each.path: each.name for each in held}, defaultdict(set)
    for document in held:
        by_base[PurePosixPath(document.name).name].add(document.name)

    def name_for(path: str, name: str) -> str:
        namesakes = by_base.get(name, set())
        return by_path.get(path) or (next(iter(namesakes)) if len(namesakes) == 1 else name)

    return name_for


async def _taken_in(
    session: Session, run: Run, held: Sequence[StoredDocument]
) -> set[tuple[str, str]]:
    """The name and the hash of each of the run's files that its latest version has seen."""
    db, brief = await session.db(), run.brief
    parts = await reports.parts(db, run.id)
    latest = {each.name: each for each in brief.added if each.path}
    hashes = await library.fingerprints(db, collections.docs(run.id))

    def is_taken_in(document: StoredDocument) -> bool:
        if FILE + document.name in brief.excluded or document.state != "indexed":
            return False
        added = latest.get(document.name)
        return not added or (
            added.path == document.path and bool(parts and added.edition <= parts.edition)
        )

    return {(d.name, hashes[d.path]) for d in held if d.path in hashes and is_taken_in(d)}
