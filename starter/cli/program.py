"""The `masthead` command. Commands import their work when they run, so that help is quick."""

import gc
import os
import signal
import sys
from collections.abc import Sequence
from contextlib import suppress
from typing import Annotated

import typer

from masthead.errors import InputError, MastheadError
from masthead.text import one_line
from starter.cli import terminal
from starter.cli.commands import edits, followups, grids, knowledge, operations, reports, runs
from starter.cli.exits import Exit

app = typer.Typer(
    help="Turn a question into a reviewed, cited report.",
    epilog='Start with: masthead run "Why did the Bronze Age end?"',
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,  # Rich's tracebacks can show variables, and so keys.
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
for group in (runs, grids, edits, followups, reports, knowledge, operations):
    app.add_typer(group.app)


@app.callback(invoke_without_command=True)
def _alone(
    context: typer.Context,
    version: Annotated[bool, typer.Option("--version", help="Show the version.")] = False,
) -> None:
    if version:
        from importlib import metadata

        terminal.show(f"masthead {metadata.version('masthead')}")
        raise typer.Exit
    if context.invoked_subcommand is None:
        terminal.show(context.get_help())


def execute(arguments: Sequence[str]) -> int:
    """Carry out one command line, and give its exit code."""
    try:
        return int(app(list(arguments), prog_name="masthead", standalone_mode=False) or 0)
    except typer.TyperException as error:
        terminal.fail(one_line(error.format_message(), 400))
        return Exit.BAD_INPUT
    except MastheadError as error:
        terminal.fail(str(error))
        return Exit.BAD_INPUT if isinstance(error, InputError) else Exit.FAILED
    except typer.Abort:
        return Exit.INTERRUPTED


def main() -> None:
    gc.set_threshold(50_000)  # Imports leave no garbage, and looking for it slows the start.
    # A shell starts a background job with SIGINT ignored, and a script could then not detach.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    code = execute(sys.argv[1:])
    for stream in (sys.stdout, sys.stderr):
        with suppress(OSError):
            stream.flush()
    # Temporal's native threads can abort an interpreter that is shutting down, which would
    # replace the exit code. Everything is saved by now, and leaving at once is also quicker.
    os._exit(code)
