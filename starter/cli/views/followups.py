"""`ask`, `redo` and `refresh`."""

from masthead.errors import InputError
from masthead.models.report import Report
from masthead.publishing import report_json
from masthead.text import one_line
from starter.app.reports import followups
from starter.app.session import Session
from starter.cli import terminal
from starter.cli.attending import attend
from starter.cli.delivery import Delivery
from starter.cli.exits import Exit


async def ask(
    session: Session, run_id: str, question: str, language: str | None, as_json: bool
) -> int:
    answer = await followups.ask(session, run_id, question, language)
    report = answer.report
    if as_json:
        text = followups.numbered(report)[0] if report else None
        evidence = {"claims", "passages", "sources", "gaps"}
        terminal.show_json(
            {"answer": text, "message": answer.message}
            | (report_json.as_json(report).model_dump(include=evidence) if report else {})
        )
    elif report:
        _show_answer(report)
    for line in filter(None, [answer.message, *(report.gaps if report else ())]):
        terminal.say(line, "yellow")
    if answer.needs_attention:
        return Exit.WAITING
    return Exit.NO_EVIDENCE if report is None else Exit.GAPS if report.gaps else Exit.OK


async def redo(
    session: Session, run_id: str, section: str, instruction: str, delivery: Delivery
) -> int:
    delivery.check(run_id)
    run = await followups.redo(session, run_id, section, instruction)
    return await attend(session, run, delivery)


async def refresh(
    session: Session, run_id: str, every: str | None, stop: bool, delivery: Delivery
) -> int:
    if every is not None and stop:
        raise InputError("Give --every or --stop, not both.")
    seconds = None
    if stop:
        stopped = await followups.stop_refreshing(session, run_id)
        terminal.say(
            f"{run_id} is no longer refreshed." if stopped else f"{run_id} has no schedule."
        )
    elif every is not None:
        seconds = await followups.refresh_every(session, run_id, every)
        terminal.say(
            f"{run_id} will be refreshed every {every}, whenever the services are up. "
            f"`masthead status {run_id}` lists its versions."
        )
    else:
        delivery.check(run_id)
        return await attend(session, await followups.refresh(session, run_id), delivery)
    if delivery.as_json:
        terminal.show_json({"run_id": run_id, "every_seconds": seconds})
    return Exit.OK


def _show_answer(report: Report) -> None:
    text, cited = followups.numbered(report)
    terminal.show(text)
    for limit in report.limits:
        terminal.show(f"\nNot established: {limit}")
    passages = {passage.id: passage for passage in report.passages}
    sources = {source.id: source for source in report.sources}
    for number, passage in enumerate(map(passages.__getitem__, cited), 1):
        source = sources[passage.source]
        place = dict.fromkeys(
            filter(None, [source.title, source.url or source.file, passage.locator])
        )
        terminal.show(f"\n[{number}] {one_line(', '.join(place), 600)}", "bold")
        terminal.show(f"    {one_line(passage.text, 2000)}", "dim")
