"""Commands that do further research for a finished report."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from starter.cli.commands.shared import AsJson, Detach, Language, Out, RunId, perform
from starter.cli.delivery import Delivery

app = Typer()

_SECTION = "A number, a heading, introduction or conclusion."


@app.command()
def ask(
    run_id: RunId,
    question: Annotated[str, Argument(metavar="QUESTION")],
    language: Language = None,
    as_json: AsJson = False,
) -> int:
    """Answer a question from a report's evidence."""
    from starter.cli.views import answers

    return perform(answers.ask, run_id, question, language, as_json)


@app.command(name="answers")
def list_answers(
    run_id: RunId,
    answer_id: Annotated[
        str | None, Argument(metavar="ANSWER", help="Show this one, with its passages.")
    ] = None,
    section: Annotated[
        str | None,
        Option("--insert", metavar="SECTION", help="Put it at the end of this section."),
    ] = None,
    out: Out = None,
    as_json: AsJson = False,
) -> int:
    """List the answers to `ask`, or put one into the report."""
    from starter.cli.views import answers

    return perform(answers.stored, run_id, answer_id, section, Delivery(out, as_json))


@app.command()
def redo(
    run_id: RunId,
    section: Annotated[str | None, Argument(metavar="SECTION", help=_SECTION)] = None,
    instruction: Annotated[str | None, Argument(metavar="INSTRUCTION")] = None,
    docs: Annotated[
        list[Path] | None,
        Option(metavar="PATH", help="Add a file or folder. A file replaces one of the same name."),
    ] = None,
    urls: Annotated[list[str] | None, Option("--url", metavar="URL", help="Add a page.")] = None,
    exclude: Annotated[
        list[str] | None,
        Option(metavar="SOURCE", help="A reference's number, a file's name, a page or a site."),
    ] = None,
    out: Out = None,
    detach: Detach = False,
    as_json: AsJson = False,
) -> int:
    """Write one section again, or add or exclude sources."""
    from starter.app.reports.sources import SourceRequest
    from starter.cli.views import followups

    changes = SourceRequest(paths=docs or (), urls=urls or (), exclude=exclude or ())
    delivery = Delivery(out, as_json, detach)
    return perform(followups.redo, run_id, section, instruction, changes, delivery)


@app.command()
def refresh(
    run_id: RunId,
    every: Annotated[str | None, Option(metavar="TIME", help="On a schedule, such as 7d.")] = None,
    stop: Annotated[bool, Option("--stop", help="End the schedule.")] = False,
    out: Out = None,
    detach: Detach = False,
    as_json: AsJson = False,
) -> int:
    """Research again, and list the sentences that changed."""
    from starter.cli.views import followups

    return perform(followups.refresh, run_id, every, stop, Delivery(out, as_json, detach))
