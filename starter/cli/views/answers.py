"""`ask` and `answers`."""

from typing import Any

from masthead.errors import InputError
from masthead.models.report import Report
from masthead.publishing import report_json
from masthead.text import one_line
from starter.app.reports import answers
from starter.app.reports.answers import Exchange
from starter.app.session import Session
from starter.cli import terminal
from starter.cli.delivery import Delivery
from starter.cli.exits import Exit
from starter.cli.outcome import conclude


async def ask(
    session: Session, run_id: str, question: str, language: str | None, as_json: bool
) -> int:
    return _tell(await answers.ask(session, run_id, question, language), as_json)


async def stored(
    session: Session, run_id: str, answer_id: str | None, section: str | None, delivery: Delivery
) -> int:
    if answer_id and section is not None:
        delivery.check(run_id)
        version = await answers.insert(session, run_id, answer_id, section)
        terminal.say(f"The answer is in version {version}.")
        return await conclude(session, run_id, delivery)
    if section is not None:
        raise InputError(f"Name the answer: masthead answers {run_id} ANSWER --insert SECTION")
    if answer_id:
        return _tell(await answers.get_answer(session, run_id, answer_id), delivery.as_json)
    listed = await answers.list_answers(session, run_id)
    if delivery.as_json:
        terminal.show_json([*map(_as_json, listed)])
    elif listed:
        rows = [
            (each.id, terminal.moment(each.asked_at), each.status.replace("_", " "), each.question)
            for each in listed
        ]
        terminal.show_table(("Answer", "Asked", "Status", "Question"), rows)
    else:
        terminal.say(f'Nothing has been asked yet. Try: masthead ask {run_id} "QUESTION"')
    return Exit.OK


def _tell(exchange: Exchange, as_json: bool) -> int:
    report = exchange.report
    if as_json:
        terminal.show_json(_as_json(exchange))
    elif report:
        _show_answer(report)
    if exchange.status == "running":
        terminal.say("The answer has not come yet. It is worked on while the services are up.")
        return Exit.WAITING
    for line in filter(None, [exchange.message, *(report.gaps if report else ())]):
        terminal.say(line, "yellow")
    if exchange.needs_attention:
        return Exit.WAITING
    return Exit.NO_EVIDENCE if report is None else Exit.GAPS if report.gaps else Exit.OK


def _as_json(exchange: Exchange) -> dict[str, Any]:
    told = exchange.model_dump(exclude={"report", "needs_attention"})
    if not (report := exchange.report):
        return told | {"answer": None}
    evidence = {"claims", "passages", "sources", "gaps"}
    answer = {"answer": answers.numbered(report)[0]}
    return told | answer | report_json.as_json(report).model_dump(include=evidence)


def _show_answer(report: Report) -> None:
    text, cited = answers.numbered(report)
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
