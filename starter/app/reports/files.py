"""`export` and `render`: a report's files, made again in this process."""

from pathlib import Path

from masthead.errors import InputError, MastheadError
from masthead.models.brief import Brief
from masthead.models.report import Format, Report
from masthead.publishing.formats import publish
from masthead.publishing.saving import save
from masthead.settings.options import RunOptions
from masthead.text import one_line
from starter.app.documents import read_template
from starter.app.session import Session
from starter.cli import terminal
from starter.cli.delivery import Delivery, check_folder, report_json
from starter.cli.exits import Exit

USUAL_FORMATS: tuple[Format, ...] = Brief.model_fields["formats"].default


async def export(
    session: Session, run_id: str, version: int | None, look: RunOptions, delivery: Delivery
) -> int:
    from memory import library, reports
    from starter.cli.outcome import find_report

    delivery.check(run_id)
    template = read_template(look.template) if look.template else None
    run, stored = await find_report(session, run_id, version)
    db, report = await session.db(), _restyled(stored, look)
    files = await reports.published_files(db, run_id, stored.version) if report == stored else {}
    if template:
        files.pop("docx", None)
    elif run.brief.template:
        template = await library.get_blob(db, run.brief.template)
    formats = run.brief.formats if look.formats is None else look.formats
    ready: dict[str, bytes] = {name: data for name, data in files.items() if name in formats}
    ready["json"] = report_json(report)
    return _write(report, formats, ready, template, delivery.folder(run_id), delivery)


async def render(session: Session, file: Path, look: RunOptions, delivery: Delivery) -> int:
    from masthead.publishing.inputs import load_report

    folder = delivery.out or (file.parent if file.stem == "report" else Path("outputs", file.stem))
    check_folder(folder)
    template = read_template(look.template) if look.template else None
    report = _restyled(load_report(file), look)
    formats = USUAL_FORMATS if look.formats is None else look.formats

    # Beside the original, report.md may hold the user's edits, and report.json their evidence.
    beside = folder.resolve() == file.parent.resolve()
    is_original = (folder / "report.md").resolve() == file.resolve()
    if (
        "md" in formats
        and beside
        and (is_original or not look.formats)
        and (folder / "report.md").exists()
    ):
        if formats == ("md",):
            raise InputError(f"That would overwrite {file}. Choose another folder with --out.")
        formats = tuple(name for name in formats if name != "md")
    ready = {"json": report_json(report)} if report.claims and not beside else {}
    if edited := sum(claim.status == "unchecked" for claim in report.claims):
        terminal.say(f"Marked as unchecked: {terminal.count(edited, 'edited sentence')}.")
    return _write(report, formats, ready, template, folder, delivery)


def _restyled(report: Report, look: RunOptions) -> Report:
    return report.but(style=look.style or report.style, paper=look.paper or report.paper)


def _write(
    report: Report,
    formats: tuple[Format, ...],
    ready: dict[str, bytes],
    template: bytes | None,
    folder: Path,
    delivery: Delivery,
) -> int:
    files = [save(folder, f"report.{name}", data) for name, data in ready.items()]
    gaps = []
    for name in (name for name in formats if name not in ready):
        try:
            data = publish(report, name, template)
        except Exception as error:  # One format's failure, whatever it is, spares the others.
            reason = str(error) if isinstance(error, MastheadError) else one_line(repr(error))
            gaps.append(f"report.{name} could not be made: {reason}")
            terminal.warn(gaps[-1])
        else:
            files.append(save(folder, f"report.{name}", data))
    for path in files:
        delivery.tell(str(path))
    if delivery.as_json:
        terminal.show_json({"files": [str(path.absolute()) for path in files], "gaps": gaps})
    return Exit.OK if not gaps else Exit.GAPS if files else Exit.FAILED
