"""The command that edits a finished report."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from starter.cli.commands.shared import AsJson, Detach, Out, RunId, perform
from starter.cli.delivery import Delivery

app = Typer()


@app.command()
def edit(
    run_id: RunId,
    claim: Annotated[
        str | None,
        Argument(metavar="CLAIM", help="A sentence, row or heading. Without it, list them."),
    ] = None,
    text: Annotated[str | None, Argument(metavar="TEXT", help="Empty text cuts it.")] = None,
    file: Annotated[
        Path | None, Option("--from", metavar="FILE", help="Take in an edited report.md.")
    ] = None,
    after: Annotated[
        str | None, Option(metavar="CLAIM", help="Add a sentence or row here, or move CLAIM here.")
    ] = None,
    cite: Annotated[
        str | None, Option(metavar="PASSAGE", help="Have CLAIM cite a passage that was offered.")
    ] = None,
    keep: Annotated[
        str | None, Option(metavar="WHICH", help="Settle a conflict: this, other or both.")
    ] = None,
    undo: Annotated[bool, Option("--undo", help="Take back the last edit.")] = False,
    check: Annotated[bool, Option("--check", help="Check the edits that are unchecked.")] = False,
    version: Annotated[
        int | None,
        Option(metavar="N", min=1, max=10**9, help="The version that you saw, or want to undo."),
    ] = None,
    out: Out = None,
    detach: Detach = False,
    as_json: AsJson = False,
) -> int:
    """Change, add, cut or move a sentence, and have it checked."""
    from starter.cli.views import edits

    request = edits.Request(claim, text, file, after, cite, keep, undo, check, version)
    return perform(edits.edit, run_id, request, Delivery(out, as_json, detach))
