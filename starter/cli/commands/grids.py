"""Commands that make and correct grids."""

import os
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option, Typer
from typer.core import TyperCommand

from starter.cli.commands.shared import (
    AsJson,
    Budget,
    Detach,
    Language,
    MaxTokens,
    Model,
    Out,
    Project,
    RunId,
    perform,
)
from starter.cli.delivery import Delivery

app = Typer()

Texts = list[str] | None


class _WithManyRows(TyperCommand):
    """Takes `--row A B C` and `--docs *.pdf`, whose second word would pass for the question."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        spelt: list[str] = []
        for word in args:
            option = spelt[-2] if len(spelt) > 1 and not word.startswith("-") else ""
            is_another = option == "--row" or (option == "--docs" and os.path.lexists(word))
            spelt += [option, word] if is_another else [word]
        return super().parse_args(ctx, spelt)


@app.command(cls=_WithManyRows)
def grid(
    question: Annotated[
        str | None,
        Argument(metavar="QUESTION", help="What to find out. The Editor makes columns of it."),
    ] = None,
    column: Annotated[
        Texts,
        Option(
            metavar='"NAME: QUESTION"',
            help="Repeatable. NAME (number), (date), (yes/no) or (list) gives its type.",
        ),
    ] = None,
    docs: Annotated[
        list[Path] | None,
        Option(metavar="PATH", help="A row for each file. With named rows, files to look in."),
    ] = None,
    row: Annotated[
        Texts, Option(metavar="NAME...", help="Things to research, each in quotation marks.")
    ] = None,
    rows: Annotated[
        Path | None, Option(metavar="FILE", help="Their names, in a CSV, spreadsheet or text file.")
    ] = None,
    run_id: Annotated[
        str | None, Option("--id", metavar="ID", help="Given again, it updates the same grid.")
    ] = None,
    out: Out = None,
    project: Project = None,
    web: Annotated[
        bool | None, Option("--web/--no-web", help="With --no-web, no search engine is asked.")
    ] = None,
    domain: Annotated[Texts, Option(metavar="LIST", help="Use only these sites.")] = None,
    exclude_domain: Annotated[Texts, Option(metavar="LIST", help="Never use these sites.")] = None,
    language: Language = None,
    approve: Annotated[
        bool, Option("--approve", help="Fill three rows, and wait for you to accept the columns.")
    ] = False,
    model: Model = None,
    budget: Budget = None,
    max_tokens: MaxTokens = None,
    detach: Detach = False,
    as_json: AsJson = False,
) -> int:
    """Ask the same questions of many documents or things."""
    from masthead.settings.briefs import from_command_line
    from starter.cli.views import grids

    options = from_command_line(
        question=question,
        docs=docs,
        web=web,
        domains=domain,
        exclude_domains=exclude_domain,
        project=project,
        language=language,
        approve=approve or None,
        model=model,
        budget=budget,
        max_tokens=max_tokens,
    )
    delivery = Delivery(out, as_json, detach)
    return perform(grids.grid, options, run_id, column or (), row or (), rows, delivery)


@app.command(context_settings={"ignore_unknown_options": True})  # A value may be negative.
def correct(
    run_id: RunId,
    row: Annotated[str, Argument(metavar="ROW", help="Its name.")],
    column: Annotated[str, Argument(metavar="COLUMN", help="Its name.")],
    value: Annotated[
        str | None, Argument(metavar="VALUE", help='"" means not stated. Part a list with ";".')
    ] = None,
    undo: Annotated[bool, Option("--undo", help="Take the correction back.")] = False,
    out: Out = None,
    as_json: AsJson = False,
) -> int:
    """Correct a cell of a grid. It is marked as yours, and stays."""
    from masthead.errors import InputError
    from starter.cli.views import grids

    if undo == (value is not None):
        raise InputError("Give either the cell's value or --undo.")
    return perform(grids.correct, run_id, row, column, value, Delivery(out, as_json))
