"""`masthead check`."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from masthead.checking.audit import Finding
from masthead.folders import expanded
from masthead.text import count, one_line
from starter.app.documents import read_file
from starter.app.reports import checking
from starter.app.session import Session
from starter.cli import terminal
from starter.cli.exits import Exit
from starter.cli.outcome import describe_usage


async def check(
    session: Session, file: Path, by_model: bool, model: str | None, as_json: bool
) -> int:
    markdown = await checking.text_of(file.name, read_file(expanded(file)))
    audit = await checking.check(session, markdown, by_model=by_model, model=model)
    findings = audit.findings
    if as_json:
        fields = {"text", "status", "reason", "url", "passage", "quote"}
        terminal.show_json({"claims": [finding.model_dump(include=fields) for finding in findings]})
    else:
        _show(findings)
    counts = Counter[str](finding.status for finding in findings)
    kinds = (
        "supported",
        "unsupported",
        "uncited",
        "unreadable",
        *["unchecked"] * (not audit.complete),
    )
    tally = ", ".join(f"{counts[kind]} {kind}" for kind in kinds)
    (terminal.say if as_json else terminal.show)(
        f"{count(len(findings), 'claim')}: {tally}.", "bold"
    )
    if audit.usage:
        terminal.say(describe_usage(audit.usage), "dim")
    if counts["unsupported"]:
        return Exit.GAPS
    read_nothing = counts["unreadable"] and not counts["supported"]
    return Exit.OK if audit.complete and not read_nothing else Exit.FAILED


def _show(findings: Sequence[Finding]) -> None:
    styles = {
        "supported": "green",
        "unsupported": "bold red",
        "unreadable": "yellow",
        "unchecked": "yellow",
    }
    for finding in findings:
        terminal.show(
            f"{finding.status:<11}  {one_line(finding.text, 1000)}",
            styles.get(finding.status, "dim"),
        )
        if finding.status == "uncited":
            continue
        closest = one_line(finding.quote or finding.passage, 500)
        for detail in filter(None, [finding.reason, finding.url, closest and f'"{closest}"']):
            terminal.show(f"{'':13}{one_line(detail, 600)}", "dim")
