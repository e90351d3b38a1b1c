"""Commands that start, follow and end runs."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from starter.cli.commands.shared import (
    AsJson,
    Budget,
    Deadline,
    Detach,
    EditionName,
    Formats,
    Language,
    Limit,
    Mark,
    MaxTokens,
    Model,
    Out,
    Paper,
    Project,
    RunId,
    Style,
    Template,
    perform,
)
from starter.cli.delivery import Delivery

app = Typer()

Texts = list[str] | None


@app.command()
def run(
    question: Annotated[
        str | None, Argument(metavar="QUESTION", help="What to research, in quotation marks.")
    ] = None,
    task: Annotated[
        Path | None, Option(metavar="FILE", help="The question and options, as JSON, YAML or TOML.")
    ] = None,
    run_id: Annotated[
        str | None, Option("--id", metavar="ID", help="Given twice, it continues the same run.")
    ] = None,
    out: Out = None,
    shape: Annotated[
        str | None, Option(metavar="report|memo", help="A memo is one or two pages, answer first.")
    ] = None,
    outline: Annotated[
        Path | None, Option(metavar="FILE", help="Your own sections, with any To, From and Date.")
    ] = None,
    sections: Annotated[
        int | None, Option(metavar="N", help="At most this many body sections. Default: 5.")
    ] = None,
    words: Annotated[
        int | None, Option(metavar="N", help="Of all body sections together. Default: 600 each.")
    ] = None,
    language: Language = None,
    guideline: Annotated[
        Texts, Option(metavar="TEXT", help="A rule for the writers and the Reviewer. Repeatable.")
    ] = None,
    depth: Annotated[str | None, Option(metavar="LEVEL", help="quick, standard or deep.")] = None,
    read: Annotated[
        str | None, Option(metavar="TOKENS|all", help="How much text the Reader may read.")
    ] = None,
    docs: Annotated[
        list[Path] | None, Option(metavar="PATH", help="A file or folder to read. Repeatable.")
    ] = None,
    web: Annotated[
        bool | None, Option("--web/--no-web", help="With --no-web, no search engine is asked.")
    ] = None,
    library: Annotated[
        bool | None,
        Option("--library/--no-library", help="With --no-library, the library is not cited."),
    ] = None,
    share: Annotated[
        Texts,
        Option(metavar="TERM", help="Let a private name or figure into web queries. Repeatable."),
    ] = None,
    url: Annotated[
        Texts, Option("--url", metavar="URL", help="A page to read. Repeatable.")
    ] = None,
    domain: Annotated[Texts, Option(metavar="LIST", help="Use only these sites.")] = None,
    exclude_domain: Annotated[Texts, Option(metavar="LIST", help="Never use these sites.")] = None,
    since: Annotated[str | None, Option(metavar="DATE", help="No page dated earlier.")] = None,
    until: Annotated[str | None, Option(metavar="DATE", help="No page dated later.")] = None,
    project: Project = None,
    fresh: Annotated[bool, Option("--fresh", help="Use nothing from the caches.")] = False,
    clarify: Annotated[
        bool, Option("--clarify", help="Let the Editor ask you up to three questions first.")
    ] = False,
    approve: Annotated[
        bool, Option("--approve", help="Wait for you to accept the outline.")
    ] = False,
    model: Model = None,
    budget: Budget = None,
    max_tokens: MaxTokens = None,
    deadline: Deadline = None,
    formats: Formats = None,
    style: Style = None,
    paper: Paper = None,
    mark: Mark = None,
    edition: EditionName = None,
    template: Template = None,
    quiet: Annotated[bool, Option("--quiet", help="Show the stages, but not the drafts.")] = False,
    detach: Detach = False,
    as_json: AsJson = False,
) -> int:
    """Research a question, and save the report."""
    from masthead.settings.briefs import from_command_line
    from starter.cli.views import starting

    options = from_command_line(
        question=question,
        shape=shape,
        outline=outline,
        sections=sections,
        words=words,
        language=language,
        guidelines=guideline,
        depth=depth,
        read=read,
        docs=docs,
        web=web,
        library=library,
        share=share,
        urls=url,
        domains=domain,
        exclude_domains=exclude_domain,
        since=since,
        until=until,
        project=project,
        fresh=fresh or None,
        clarify=clarify or None,
        approve=approve or None,
        model=model,
        budget=budget,
        max_tokens=max_tokens,
        deadline=deadline,
        formats=formats,
        style=style,
        paper=paper,
        mark=mark,
        edition=edition,
        template=template,
        verbose=False if quiet else None,
    )
    return perform(starting.run, options, task, run_id, Delivery(out, as_json, detach))


@app.command()
def resume(
    run_id: RunId,
    out: Out = None,
    budget: Budget = None,
    max_tokens: MaxTokens = None,
    deadline: Deadline = None,
    model: Model = None,
    detach: Detach = False,
    as_json: AsJson = False,
) -> int:
    """Continue a run, reusing every finished step."""
    from masthead.settings.briefs import from_command_line
    from starter.cli.views import control

    changes = from_command_line(
        budget=budget, max_tokens=max_tokens, deadline=deadline, model=model
    )
    return perform(control.resume, run_id, changes, Delivery(out, as_json, detach))


@app.command()
def watch(run_id: RunId, out: Out = None, as_json: AsJson = False) -> int:
    """Follow a run, and save its files."""
    from starter.cli.views import control

    return perform(control.watch, run_id, Delivery(out, as_json))


@app.command()
def approve(
    run_id: RunId,
    feedback: Annotated[str | None, Option(metavar="TEXT", help="What should change.")] = None,
    outline: Annotated[
        Path | None, Option(metavar="FILE", help="Your own outline: YAML, JSON, TOML or Markdown.")
    ] = None,
    outline_id: Annotated[
        str | None,
        Option("--of", metavar="OUTLINE", help="The id of the outline that you read."),
    ] = None,
    out: Out = None,
    detach: Detach = False,
    as_json: AsJson = False,
) -> int:
    """Accept or change the outline that a run waits on."""
    from starter.cli.views import control

    delivery = Delivery(out, as_json, detach)
    return perform(control.approve, run_id, feedback, outline, outline_id, delivery)


@app.command()
def answer(
    run_id: RunId,
    answers: Annotated[
        list[str], Argument(metavar="TEXT...", help='One for each question. "" leaves one open.')
    ],
    out: Out = None,
    detach: Detach = False,
    as_json: AsJson = False,
) -> int:
    """Answer the questions that a run waits on, in order."""
    from starter.cli.views import control

    return perform(control.answer, run_id, answers, Delivery(out, as_json, detach))


@app.command()
def status(
    run_id: RunId,
    out: Annotated[Path | None, Option(metavar="DIR", help="Where its files were saved.")] = None,
    as_json: AsJson = False,
) -> int:
    """Show a run's state, present steps, versions and cost."""
    from starter.cli.views import inspection

    return perform(inspection.status, run_id, Delivery(out, as_json))


@app.command("list")
def list_runs(project: Project = None, limit: Limit = 50, as_json: AsJson = False) -> int:
    """List the runs, newest first."""
    from starter.cli.views import inspection

    return perform(inspection.list_runs, project, limit, as_json)


@app.command()
def log(run_id: RunId, as_json: AsJson = False) -> int:
    """Show what a run's agents said to one another."""
    from starter.cli.views import inspection

    return perform(inspection.log, run_id, as_json)


@app.command()
def cancel(run_id: RunId) -> int:
    """Stop a run. It can be resumed."""
    from starter.cli.views import control

    return perform(control.cancel, run_id)


@app.command()
def delete(run_id: RunId) -> int:
    """Remove a run and its data, for good."""
    from starter.cli.views import control

    return perform(control.delete, run_id)
