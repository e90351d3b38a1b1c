"""Commands that work on a finished report."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option, Typer

from starter.cli.commands.shared import (
    AsJson,
    EditionName,
    Formats,
    Mark,
    Model,
    Out,
    Paper,
    RunId,
    Style,
    Template,
    perform,
)
from starter.cli.delivery import Delivery

if TYPE_CHECKING:
    from masthead.settings.options import RunOptions

app = Typer()


@app.command()
def diff(
    run_id: RunId,
    before: Annotated[
        int | None,
        Option("--from", metavar="N", min=1, max=10**9, help="Default: the one before --to."),
    ] = None,
    after: Annotated[
        int | None, Option("--to", metavar="N", min=1, max=10**9, help="Default: the latest.")
    ] = None,
    as_json: AsJson = False,
) -> int:
    """Show every sentence that differs between two versions."""
    from starter.cli.views import changes

    return perform(changes.diff, run_id, before, after, as_json)


@app.command()
def export(
    run_id: RunId,
    version: Annotated[
        int | None, Option(metavar="N", min=1, max=10**9, help="Default: the latest.")
    ] = None,
    out: Out = None,
    formats: Formats = None,
    style: Style = None,
    paper: Paper = None,
    mark: Mark = None,
    edition: EditionName = None,
    template: Template = None,
    originals: Annotated[
        bool, Option("--originals", help="Pack private files whole in the zip.")
    ] = False,
    as_json: AsJson = False,
) -> int:
    """Write a report's or grid's files again. --format zip adds its cited sources."""
    from starter.cli.views import files

    formats, packing = files.zip_among(formats, originals)
    formats, as_csv = files.csv_among(formats)
    look = _look(formats, style, paper, mark, edition, template)
    return perform(files.export, run_id, version, look, Delivery(out, as_json), packing, as_csv)


@app.command()
def render(
    file: Annotated[Path, Argument(metavar="FILE", help="A report.json, or an edited .md.")],
    out: Annotated[
        Path | None,
        Option(metavar="DIR", help="Default: beside a run's report, else outputs/NAME."),
    ] = None,
    formats: Formats = None,
    style: Style = None,
    paper: Paper = None,
    mark: Mark = None,
    edition: EditionName = None,
    template: Template = None,
    as_json: AsJson = False,
) -> int:
    """Make the formats from an edited .md or a report.json."""
    from starter.cli.views import files

    look = _look(formats, style, paper, mark, edition, template)
    return perform(files.render, file, look, Delivery(out, as_json))


@app.command()
def check(
    file: Annotated[
        Path, Argument(metavar="FILE", help="A Markdown, Word or HTML report with links.")
    ],
    no_model: Annotated[
        bool, Option("--no-model", help="Check by code alone: figures, quotations and wording.")
    ] = False,
    model: Model = None,
    as_json: AsJson = False,
) -> int:
    """Audit any report against the pages that it links."""
    from starter.cli.views import checking

    return perform(checking.check, file, not no_model, model, as_json)


def _look(
    formats: Formats,
    style: Style,
    paper: Paper,
    mark: Mark,
    edition: EditionName,
    template: Template,
) -> "RunOptions":
    from masthead.settings.briefs import from_command_line

    return from_command_line(
        formats=formats, style=style, paper=paper, mark=mark, edition=edition, template=template
    )
