"""Presents someone else's report to the Fact Checker as a draft, and reads its verdicts back."""

from collections.abc import Sequence

from masthead.checking.audit import Finding
from masthead.models.draft import Draft, Statement
from masthead.models.evidence import Excerpt
from masthead.phrases import Phrase


def as_draft(findings: Sequence[Finding]) -> tuple[Draft, dict[str, Excerpt]]:
    evidence = {each.passage.id: each for finding in findings for each in finding.excerpts}
    statements = tuple(
        Statement(
            id=number,
            kind="sentence",
            block=number,
            text=finding.text,
            passages=tuple(excerpt.passage.id for excerpt in finding.excerpts),
        )
        for number, finding in enumerate(findings, 1)
    )
    return Draft(statements=statements, evidence=tuple(evidence)), evidence


def judged(finding: Finding, statement: Statement) -> Finding:
    """The Fact Checker's verdict replaces the one that was made from shared words."""
    if not statement.fact_checked:
        reason: str = Phrase("no_verdict", "The model gave no verdict on it.")
        return finding.but(status="unchecked", reason=reason)
    if statement.doubt:
        reason = statement.detail or Phrase(
            "nothing_pointed_at", "The model found no words in the page that support it."
        )
        return finding.but(status="unsupported", reason=reason)
    pointed = {span.passage for span in statement.spans}
    passages = (each.passage for each in finding.excerpts if each.passage.id in pointed)
    passage = next(each for each in passages if statement.quote in each.text)
    url = finding.addresses[passage.id]
    return finding.but(
        status="supported", reason="", passage=passage.text, quote=statement.quote, url=url
    )
