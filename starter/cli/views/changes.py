"""`diff`, and the changes that `refresh` lists."""

from collections.abc import Callable, Sequence

from masthead.models.report import Change
from masthead.publishing.changes import changed_words, pieces
from masthead.text import count
from starter.app.reports import comparing
from starter.app.session import Session
from starter.cli import terminal
from starter.cli.exits import Exit


async def diff(
    session: Session, run_id: str, before: int | None, after: int | None, as_json: bool
) -> int:
    compared = await comparing.compare(session, run_id, before, after)
    if as_json:
        terminal.show_json(
            [c.model_dump(include=set(Change.model_fields)) for c in compared.changes]
        )
    elif before is None and compared.after == 1:
        terminal.show(f"Version 1 of {run_id} has no version before it.")
    else:
        terminal.show(f"From version {compared.before} to version {compared.after}:", "bold")
        show_changes(compared.changes, terminal.show)
    return Exit.OK


def show_changes(changes: Sequence[Change], tell: Callable[[str, str], None]) -> None:
    """Changed words are marked as `git diff --word-diff` marks them, so that a pipe keeps it."""
    if not changes:
        tell("No sentence was added, dropped or changed.", "")
        return
    tell(f"{count(len(changes), 'sentence')} added, dropped or changed.", "")
    for change in changes:
        went, came = changed_words(change)
        tell(f"\n{change.kind.capitalize()}:", "bold")
        if change.before:
            tell(f"  - {_marked(pieces(change.before, went), '[-', '-]')}", "red")
        if change.after:
            tell(f"  + {_marked(pieces(change.after, came), '{+', '+}')}", "green")


def _marked(parts: list[tuple[str, bool]], opening: str, closing: str) -> str:
    return "".join(opening + text + closing if differs else text for text, differs in parts)
