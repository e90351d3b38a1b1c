"""Shows an outline, and gets the user's answer to it."""

import os
import shlex
import subprocess
import tempfile
from pathlib import Path

from masthead.errors import InputError
from masthead.grids.columns import written
from masthead.models.messages import Approval
from masthead.models.outline import Outline
from masthead.publishing.output_folder import Origin, OutputFolder
from masthead.publishing.saving import save
from masthead.settings.outline_files import OUTLINE_FILE, as_yaml, read_outline
from masthead.text import clean, one_line
from starter.cli import terminal
from starter.cli.delivery import Delivery

_QUESTION = "Press Enter to accept it, type what should change, or type e to edit it: "


def display(outline: Outline) -> None:
    terminal.say(f"\n{one_line(outline.title, 300)}", "bold")
    for number, plan in enumerate(outline.sections, 1):
        after = f" (after {', '.join(map(str, plan.builds_on))})" if plan.builds_on else ""
        terminal.say(f"{number:>3}. {one_line(plan.heading)}{after}")
        if plan.goal:
            terminal.say(f"     {one_line(plan.goal, 1000)}", "dim")
        if plan.columns:
            rows = ", ".join(plan.covers) or "each document"
            terminal.say(f"     A grid of {one_line(rows, 1000)}:", "dim")
            for column in plan.columns:
                terminal.say(f"       {one_line(written(column), 1100)}", "dim")
        elif plan.queries:
            terminal.say(f"     Queries: {one_line('; '.join(plan.queries), 4000)}", "dim")
    terminal.say("\nOnce accepted, its headings and queries may go to a search engine.\n")


def offer(run_id: str, outline: Outline, delivery: Delivery) -> None:
    """Show and save the outline, and print the commands that answer it."""
    display(outline)
    folder = OutputFolder(delivery.folder(run_id), terminal.warn)
    [path] = folder.write({OUTLINE_FILE: as_yaml(outline).encode()}, Origin(run_id=run_id))
    approve = f"{delivery.command('approve', run_id)} --of {outline.id}"
    terminal.say(f"To accept it:      {approve}")
    terminal.say(f'To ask for change: {approve} --feedback "..."')
    terminal.say(f"After editing it:  {approve} --outline {shlex.quote(str(path))}")


def ask(outline: Outline) -> Approval | None:
    """Ask at the terminal. Returns None if the user will answer later."""
    display(outline)
    while True:
        try:
            answer = clean(terminal.console().input(_QUESTION)).strip()
        except EOFError:
            terminal.say()
            return None
        # Only a whole answer is a command: "add technology" has "no" in it, and is feedback.
        match answer.lower():
            case "" | "y" | "yes" | "ok" | "accept" | "approve" | "好" | "是":
                return Approval()
            case "n" | "no":
                terminal.say("Say what should change, or press Ctrl-C to decide later.")
            case "e" | "edit":
                if edited := _edit(outline):
                    return Approval(outline=edited)
            case _:
                return Approval(feedback=answer)


def _edit(outline: Outline) -> Outline | None:
    editor = os.environ.get("VISUAL") or os.environ.get("EDITOR") or "vi"
    with tempfile.TemporaryDirectory() as folder:
        path = save(Path(folder), OUTLINE_FILE, as_yaml(outline).encode())
        while True:
            try:
                subprocess.run([*shlex.split(editor), path], check=True)
                return read_outline(path, outline)
            except (OSError, ValueError, subprocess.CalledProcessError):
                terminal.warn(f"The editor `{editor}` failed. Set EDITOR to another.")
                return None
            except InputError as error:
                terminal.fail(str(error))
                if terminal.console().input("Edit it again? [Y/n] ").lower().startswith("n"):
                    return None
