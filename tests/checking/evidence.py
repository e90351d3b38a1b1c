"""Passages to check drafts against."""

from masthead.checking.claims import check_draft
from masthead.drafts.markup import parse_draft
from masthead.models.evidence import Excerpt, Passage, Source

ACME = (
    "Acme's sales rose 4.2% to $1,200 million in 2023. Its chief executive said "
    '"we have never seen such strong demand". The company employs 8,450 people in Ohio.'
)
BETA = "Beta Corp sold $300 million of widgets in 2023. It opened a plant on 5 March 2022."
LOBSTERS = (
    "Lobsters live on rocky and sandy bottoms in all oceans. They eat fish, molluscs and worms."
)


def excerpt(name, text, **source):
    source = Source(**{"id": f"source-{name}", "title": "Notes", "retrieved_at": "", **source})
    return Excerpt(passage=Passage(id=name, source=source.id, text=text), source=source)


def evidence_of(*texts):
    return {f"p{label}": excerpt(f"p{label}", text) for label, text in enumerate(texts, 1)}


EVIDENCE = evidence_of(ACME, BETA, LOBSTERS)


def parsed(markdown):
    return parse_draft(markdown, list(EVIDENCE))


def checked(markdown, evidence=EVIDENCE):
    return check_draft(parse_draft(markdown, list(evidence)), evidence)


def texts(draft):
    return [statement.text for statement in draft.statements]
