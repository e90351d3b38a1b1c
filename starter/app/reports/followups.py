"""Further work on a finished report: a question, one section again, or all of it afresh."""

import re
import secrets
from typing import Any

from masthead.errors import InputError
from masthead.models.brief import Redo
from masthead.models.jobs import ASK_WORKFLOW, Answer, AskJob
from masthead.models.report import Report
from masthead.settings import values
from masthead.settings.briefs import checked_text, from_command_line
from masthead.settings.languages import language_of
from masthead.text import one_line
from memory import steps
from memory.runs import Run
from starter.app.handover import settle_local_model
from starter.app.reports import schedules
from starter.app.runs import executions
from starter.app.runs.resuming import reopen
from starter.app.session import Session
from starter.app.workforce import Workforce
from starter.cli import terminal
from starter.cli.delivery import Delivery
from starter.cli.exits import Exit
from starter.cli.outcome import find_report

SHORTEST_INTERVAL_SECONDS = 1


async def ask(
    session: Session, run_id: str, question: str, language: str | None, as_json: bool
) -> int:
    question = checked_text(question, "question")
    language = from_command_line(language=language).language or language_of(question)
    run, _ = await find_report(session, run_id)
    if run.brief.team:
        settle_local_model(session, run.brief.team, language, named=True)
    job_id = f"{run_id}/ask-{secrets.token_hex(4)}"
    workforce = Workforce(session, job_id, run.brief.team)
    await workforce.engage()
    job = AskJob(run_id=run_id, question=question, language=language)
    terminal.say("Answering from the report's evidence, and checking the answer.")
    answer = await workforce.execute(ASK_WORKFLOW, job, job_id, Answer)
    recorded = await steps.recorded(await session.db(), run_id, answer.record)
    report = Report.model_validate(recorded[answer.record]) if recorded else None
    if as_json:
        text = {"answer": _numbered(report)[0] if report else None, "message": answer.message}
        evidence = {"claims", "passages", "sources", "gaps"}
        terminal.show_json(text | (report.model_dump(include=evidence) if report else {}))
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
    instruction = checked_text(instruction, "instruction")
    run, report = await find_report(session, run_id)
    wanted = Redo(section=section_index(report, section), instruction=instruction)
    return await _new_edition(session, run, delivery, redo=wanted, refresh=False)


async def refresh(
    session: Session, run_id: str, every: str | None, stop: bool, delivery: Delivery
) -> int:
    if every is not None and stop:
        raise InputError("Give --every or --stop, not both.")
    seconds = None if every is None else _interval(every)
    run, _ = await find_report(session, run_id)
    if seconds is None and not stop:
        return await _new_edition(session, run, delivery, redo=None, refresh=True)
    if seconds is None:
        stopped = await schedules.stop(await session.client(), run_id)
        terminal.say(
            f"{run_id} is no longer refreshed." if stopped else f"{run_id} has no schedule."
        )
    else:
        await Workforce(session, run_id, run.brief.team).engage()
        await schedules.start(await session.client(), run_id, seconds)
        terminal.say(
            f"{run_id} will be refreshed every {every}, whenever the services are up. "
            f"`masthead status {run_id}` lists its versions."
        )
    if delivery.as_json:
        terminal.show_json({"run_id": run_id, "every_seconds": seconds})
    return Exit.OK


def section_index(report: Report, name: str) -> int:
    """From a body section's number, a heading or part of one, "introduction" or "conclusion"."""
    wanted = " ".join(name.casefold().split())
    body = [index for index, section in enumerate(report.sections) if section.role == "body"]
    numbered = {str(number): index for number, index in enumerate(body, 1)}
    if wanted in numbered:
        return numbered[wanted]
    headings = [" ".join(section.heading.casefold().split()) for section in report.sections]
    exact = [i for i, s in enumerate(report.sections) if wanted in (headings[i], s.role)]
    partial = [i for i, heading in enumerate(headings) if wanted in heading]
    matches = exact or (partial if len(wanted) > 2 or not wanted.isascii() else [])
    if len(matches) == 1:
        return matches[0]
    choices = [f"{n} ({one_line(report.sections[i].heading, 40)})" for n, i in numbered.items()]
    choices += [section.role for section in report.sections if section.role != "body"]
    raise InputError(
        f"'{one_line(name, 40)}' does not name one section. Choose from {', '.join(choices)}."
    )


async def _new_edition(session: Session, run: Run, delivery: Delivery, **work: Any) -> int:
    delivery.check(run.id)
    run = await executions.reconciled(session, await session.client(), run)
    if run.status in executions.OPEN_STATUSES:
        raise InputError(
            f"The run {run.id} has not ended. Finish it with `masthead resume`, or cancel it."
        )
    brief = run.brief.but(edition=run.brief.edition + 1, approve=False, **work)
    workforce = Workforce(session, run.id, brief.team)
    await workforce.engage()
    return await reopen(session, workforce, run.id, brief, delivery)


def _interval(text: str) -> int:
    try:
        if text.strip().isdigit():  # "7" taken as seconds would run up a bill.
            raise ValueError(f"{text} needs a unit, as in {text}d or {text}h")
        return max(SHORTEST_INTERVAL_SECONDS, round(values.seconds(text)))
    except ValueError as error:
        raise InputError(f"--every: {error}.") from None


def _numbered(report: Report) -> tuple[str, list[str]]:
    """The text with numbered citations, and the id of the passage behind each number."""
    claims = {claim.id: claim for claim in report.claims}
    numbers: dict[str, int] = {}

    def cite(marker: re.Match[str]) -> str:
        claim = claims.get(marker[1])
        if claim is None:
            return ""
        labels = [f"[{numbers.setdefault(p, len(numbers) + 1)}]" for p in claim.passages]
        return "".join(labels) + ("" if claim.status == "supported" else f" ({claim.status})")

    text = "\n\n".join(section.markdown for section in report.sections)
    return re.sub(r"\[\^(\w+)\]", cite, text), list(numbers)


def _show_answer(report: Report) -> None:
    text, cited = _numbered(report)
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
