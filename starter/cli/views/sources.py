"""`masthead source`."""

from masthead.text import one_line
from starter.app.knowledge import sources
from starter.app.session import Session
from starter.cli import terminal


async def block(session: Session, url: str, as_json: bool) -> None:
    rule = await sources.rule_for(session, url)
    citing = await sources.block(session, rule)
    terminal.say(f"{one_line(rule)} is blocked. No later run will use it.")
    if as_json:
        terminal.show_json([report.model_dump() for report in citing])
    elif citing:
        terminal.say(
            "These cite it. `masthead refresh ID` researches a report again without it, and "
            "`masthead grid --id ID` a grid."
        )
        rows = [[r.run_id, r.version or "grid", r.title, " ".join(r.urls)] for r in citing]
        terminal.show_table(["Run", "Version", "Title", "Cites"], rows)
    else:
        terminal.say("No report cites it.")


async def unblock(session: Session, url: str) -> None:
    removed = await sources.unblock(session, await sources.rule_for(session, url))
    terminal.say(f"{one_line(url)} {'may be used again' if removed else 'was not blocked'}.")


async def listing(session: Session, as_json: bool) -> None:
    rules = await sources.listing(session)
    if as_json:
        terminal.show_json(rules)
    elif rules:
        terminal.show("\n".join(rules))
    else:
        terminal.say("No source is blocked.")
