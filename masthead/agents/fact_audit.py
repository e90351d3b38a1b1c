"""The Fact Checker's reading of someone else's report, by the rules that a draft is held to."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date

from masthead.agents import fact_checker
from masthead.agents.briefing import Briefing
from masthead.checking.audit import Finding
from masthead.models.draft import Draft, Statement
from masthead.models.evidence import Excerpt
from masthead.models.prompt import Prompt


def prompt(findings: Sequence[Finding], window: int, *, small: bool) -> tuple[Prompt, int]:
    """The prompt, and how many of the findings, from the first, it covers."""
    briefing = Briefing("", "en", date.today(), window, small=small)
    built, seen = fact_checker.prompt(briefing, *_as_draft(findings))
    return replace(built, small=small), len(seen)


def judged(
    findings: Sequence[Finding], reply: fact_checker.FactCheck, *, small: bool
) -> list[Finding]:
    """What code found unsupported stays so, unless the reply quotes words that are really there."""
    draft, evidence = _as_draft(findings)
    marked = fact_checker.marked(draft, draft.statements, reply, evidence, small=small)
    return list(map(_amended, findings, marked.statements))


def _amended(finding: Finding, statement: Statement) -> Finding:
    if statement.doubt == fact_checker.NO_QUOTE:
        return finding
    if statement.doubt:
        return finding.but(status="unsupported", reason=statement.doubt)
    if not statement.needs_quote:
        return finding
    quoted = next(each for each in finding.excerpts if statement.quote in each.passage.text)
    return finding.but(
        status="supported",
        reason="",
        passage=quoted.passage.text,
        quote=statement.quote,
        url=finding.addresses[quoted.passage.id],
    )


def _as_draft(findings: Sequence[Finding]) -> tuple[Draft, dict[str, Excerpt]]:
    evidence = {each.passage.id: each for finding in findings for each in finding.excerpts}
    statements = tuple(
        Statement(
            id=number,
            kind="sentence",
            block=number,
            text=finding.text,
            passages=tuple(excerpt.passage.id for excerpt in finding.excerpts),
            quote=finding.quote,
            needs_quote=finding.status == "unsupported",
        )
        for number, finding in enumerate(findings, 1)
    )
    return Draft(statements=statements, evidence=tuple(evidence)), evidence
