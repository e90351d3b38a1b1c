"""Keeps citations out of a table's way: what all its rows share is said once, below it."""

from dataclasses import replace

from masthead.models.tree import Text
from masthead.publishing.elements import Table
from masthead.publishing.labels import label
from masthead.publishing.layout import row_citation

# These stay on every row that they apply to.
_WARNINGS = ("disputed", "doubted", "unchecked", "unsupported")


def share_citations(table: Table, language: str) -> None:
    rows = [(row, citation) for row in table.rows if (citation := row_citation(row))]
    cited = [citation for _, citation in rows if citation.labels]
    if len(rows) < 2:
        return
    # Labels give the page too, so rows from different pages of a source keep their own.
    shared = [
        text
        for text in (cited[0].labels if len(cited) > 1 else ())
        if all(text.text in [own.text for own in citation.labels] for citation in cited)
    ]
    # The labels of "(Doe, 2024; Roe, 2025)" share their brackets, so they cannot be parted.
    is_named = shared and cited[0].supports[0].reference.cited_as
    if is_named and any(len(citation.labels) != len(shared) for citation in cited):
        shared = []
    if shared:
        lead = label("sources" if shared[1:] else "source", language) + label("colon", language)
        table.credit += [Text(lead.rstrip() if is_named else lead), *shared]

    first = rows[0][1]
    statuses = {citation.claim.status for _, citation in rows}
    shares_tag = first.tag and len(statuses) == 1 and first.claim.status not in _WARNINGS
    shares_tag = shares_tag and not any(each.claim.evidence_changed for _, each in rows)
    if first.tag and shares_tag:
        gap = [Text(" · ")] if table.credit else []
        table.credit += [*gap, Text(first.verdict + label("stop", language), link=first.tag.link)]

    names = {text.text for text in shared}
    for row, citation in rows:
        moved = [text.link for text in citation.labels if text.text in names]
        if shares_tag and citation.tag and not citation.labels:
            moved.append(citation.tag.link)
        row[-1][-1] = replace(
            citation,
            labels=tuple(text for text in citation.labels if text.text not in names),
            tag=None if shares_tag else citation.tag,
            said_below=tuple(moved),
        )
