"""`edit`."""

import re
from dataclasses import dataclass
from pathlib import Path

from masthead.checking.support import overlap
from masthead.errors import InputError
from masthead.folders import expanded
from masthead.models.edits import Addition, Alteration, Choice, Citing, Move, Rewording
from masthead.settings.options import RunOptions
from masthead.text import count, one_line
from starter.app.reports import edit_checks, edit_views, editing, files, stored
from starter.app.reports.earlier_files import earlier_files
from starter.app.reports.edit_views import EditableLine, EditableText, Verdict
from starter.app.reports.editing import EditOutcome
from starter.app.session import Session
from starter.cli import terminal
from starter.cli.delivery import Delivery, save_report
from starter.cli.exits import Exit

WAIT_SECONDS = 45  # For one call of the Fact Checker. After that, the check goes on unwatched.
_MOST_OFFERED = 3
_OTHER_FORMATS = (".pdf", ".docx", ".html", ".xlsx", ".json")
_USAGE = (
    "Give CLAIM TEXT, TEXT --after CLAIM, CLAIM --after CLAIM, CLAIM --cite PASSAGE, "
    'CLAIM --keep WHICH, --from FILE, --undo or --check. To cut a sentence, give "" as its TEXT.'
)


@dataclass(frozen=True)
class Request:
    claim: str | None
    text: str | None
    file: Path | None
    after: str | None
    cite: str | None
    keep: str | None
    undo: bool
    check: bool
    version: int | None


async def edit(session: Session, run_id: str, request: Request, delivery: Delivery) -> int:
    by_name = (request.claim, request.after, request.cite, request.keep) != (None,) * 4
    if (ways := sum([by_name, request.file is not None, request.undo, request.check])) > 1:
        raise InputError(_USAGE)
    if not ways:
        return _list(await edit_views.editable(session, run_id, request.version), delivery)
    delivery.check(run_id)
    outcome = await _carry_out(session, run_id, request)
    if not request.check:
        changed = f"Stored as version {outcome.version}: {count(len(outcome.changes), 'change')}."
        terminal.say(
            changed if outcome.is_new else "Nothing has changed, so there is no new version."
        )

    claims = None if request.check else outcome.unchecked
    wait = 0 if delivery.detach else WAIT_SECONDS * (1 + len(outcome.unchecked) // 16)
    unfinished = await edit_checks.check(
        session, run_id, outcome.version, claims, wait_seconds=wait
    )
    text = await edit_views.editable(session, run_id)
    told = {*outcome.lines, *outcome.conflicts}
    lines = [n for n in text.lines if n.id in told or (request.check and n.is_edited)]
    for line in lines:
        _tell_line(run_id, line, text, delivery)
    if unfinished:
        again = (
            ""
            if unfinished is edit_checks.STILL_AT_WORK
            else f" Then: masthead edit {run_id} --check"
        )
        terminal.warn(f"Your words are stored, and marked as unchecked. {unfinished}{again}")
    for name in outcome.spared:
        terminal.warn(f"{name} was not cut, since somebody has rewritten it meanwhile.")
    for stray in outcome.not_taken:
        terminal.warn(f"Not taken, since it is outside the report's own text: {stray}")

    paths = [] if delivery.detach else await _save(session, run_id, delivery)
    if delivery.as_json:
        told_of = {"edited": [line.model_dump() for line in lines], "message": unfinished}
        saved = {"run_id": run_id, "files": [str(path.absolute()) for path in paths]}
        terminal.show_json(saved | outcome.model_dump(exclude={"lines", "unchecked"}) | told_of)
    return Exit.GAPS if outcome.not_taken or outcome.conflicts or outcome.spared else Exit.OK


async def _carry_out(session: Session, run_id: str, request: Request) -> EditOutcome:
    if request.undo:
        return await editing.undo(session, run_id, request.version)
    if request.check:
        return EditOutcome(version=(await stored.get_report(session, run_id)).version, is_new=False)
    if request.file:
        from masthead.publishing.loading.files import read_markdown

        if request.file.suffix.lower() in _OTHER_FORMATS:
            raise InputError(f"{request.file.name} cannot be taken in. Edit report.md instead.")
        markdown = read_markdown(session.path(expanded(request.file)))
        return await editing.take_file(session, run_id, markdown)
    lines = (
        (await edit_views.editable(session, run_id, request.version)).lines if request.after else ()
    )
    wanted = _alterations(request, {line.id for line in lines})
    return await editing.edit(session, run_id, wanted, request.version)


def _alterations(request: Request, ids: set[str]) -> list[Alteration]:
    claim, text, after = request.claim, request.text, request.after
    if claim is None or (after and (text is not None or request.cite or request.keep)):
        raise InputError(_USAGE)
    if after:
        is_named = claim in ids or re.fullmatch(r"c\d+", claim)
        return [Move(line=claim, to=after) if is_named else Addition(text=claim, line=after)]
    wanted: list[Alteration] = [] if text is None else [Rewording(line=claim, text=text)]
    wanted += [Citing(line=claim, passage=request.cite)] if request.cite else []
    if request.keep:
        if request.keep not in ("this", "other", "both"):
            raise InputError("--keep takes this, other or both.")
        wanted.append(Choice.model_validate({"line": claim, "keep": request.keep}))
    if not wanted:
        raise InputError(_USAGE)
    return wanted


def _list(text: EditableText, delivery: Delivery) -> int:
    if delivery.as_json:
        terminal.show_json(text.model_dump(mode="json"))
        return Exit.OK
    for line in text.lines:
        is_heading = line.kind in ("title", "section", "heading")
        notes = [line.author] * (line.author == "user") + [
            *map(_status, line.verdicts)
        ] * line.is_edited
        notes += [f"conflicts with {line.rival_of}"] * bool(line.rival_of)
        said = f"{line.id:<14} {one_line(line.text, 2000)}" + f" ({', '.join(notes)})" * bool(notes)
        terminal.show(said, "bold" if is_heading else "")
    return Exit.OK


def _status(verdict: Verdict) -> str:
    return verdict.status + ", evidence changed" * verdict.evidence_changed


def _tell_line(run_id: str, line: EditableLine, text: EditableText, delivery: Delivery) -> None:
    statuses = ", ".join(dict.fromkeys(map(_status, line.verdicts))) or line.kind
    delivery.tell(f"{line.id} ({statuses}): {one_line(line.text, 300)}")
    for verdict in (each for each in line.verdicts if each.status == "unsupported"):
        delivery.tell(f"  {verdict.problem} Your words are kept, and marked.", "yellow")
        names = [name for name in (*verdict.cited, *verdict.offered) if name in text.passages]
        for passage in map(text.passages.__getitem__, names[:_MOST_OFFERED]):
            source = passage.source
            where = ", ".join(filter(None, (source.file or source.title, passage.place)))
            closest = overlap(line.text, passage.text).quote or passage.text
            delivery.tell(f"  {passage.id}  {one_line(where, 80)}: {one_line(closest, 300)}")
        if verdict.offered:
            delivery.tell(f"  To cite one: masthead edit {run_id} {verdict.id} --cite PASSAGE")
    if line.rival_of:
        other = next(each.text for each in text.lines if each.id == line.rival_of)
        terminal.warn(
            f"Somebody had changed {line.rival_of} to: {one_line(other, 300)}\nBoth are kept. "
            f"To choose: masthead edit {run_id} {line.id} --keep this (or other, or both)"
        )


async def _save(session: Session, run_id: str, delivery: Delivery) -> list[Path]:
    folder, report = delivery.folder(run_id), await stored.get_report(session, run_id)
    made = await files.export(session, run_id, report.version, RunOptions())
    for gap in made.gaps:
        terminal.warn(gap)
    paths = save_report(folder, made.files, report, earlier=await earlier_files(session, folder))
    for path in paths:
        delivery.tell(str(path))
    return paths
