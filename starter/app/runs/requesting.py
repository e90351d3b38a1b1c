"""`masthead run`, as far as it can go before any server is needed."""

import secrets
from datetime import date
from pathlib import Path

from masthead.settings.briefs import prepare
from masthead.settings.options import RunOptions
from masthead.text import terms
from starter.app.session import Session
from starter.cli import terminal
from starter.cli.delivery import Delivery


async def run(
    session: Session, options: RunOptions, task: Path | None, run_id: str | None, delivery: Delivery
) -> int:
    assignment = prepare(session.settings, options, task)
    may_exist = run_id is not None
    run_id = new_id(assignment.brief.question) if run_id is None else run_id
    delivery.check(run_id)
    for warning in assignment.warnings:
        terminal.warn(warning)

    from starter.app.runs.starting import launch

    return await launch(session, run_id, assignment, delivery, may_exist=may_exist)


def new_id(question: str) -> str:
    words = [word[:12] for word in terms(question) if word.isascii()][:3]
    return "-".join([*(words or [f"{date.today():%Y%m%d}"]), secrets.token_hex(3)])
