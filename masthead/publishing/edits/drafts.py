"""A section's draft as the user has edited it, for the agents that build on the report."""

from collections.abc import Mapping
from itertools import count

from masthead.checking.settling import settle
from masthead.drafts.blocks import cells
from masthead.models import tree
from masthead.models.draft import Draft, Statement
from masthead.models.edits import Withdrawn
from masthead.models.report import Report
from masthead.publishing.edits.checks import FAILED
from masthead.publishing.edits.lines import lines_of, parts_of
from masthead.publishing.elements import plain as words_of
from masthead.publishing.markdown.parsing import parse_line
from masthead.wording import letters


def as_edited(
    draft: Draft,
    part: str,
    report: Report,
    *,
    with_failed: bool = False,
    has_new_sources: bool = False,
) -> Draft:
    """Without what the user has cut or replaced, and with the user's own claims at the end.

    One that has not passed its check is no finding. `with_failed` gives it too, and says so.
    With `has_new_sources`, nor is one that stands for a sentence which the agents have reworked.
    """
    if not report.is_edited:
        return draft
    withdrawn = report.editing.withdrawn
    if any(each.part == part and each.with_its_text for each in withdrawn):
        return draft.but(statements=())
    lines = lines_of(report)
    here = [line for line, own in zip(lines, parts_of(lines), strict=True) if own == part]
    own = [line for line in here if line.is_users or line.edit.is_inserted]
    gone = {letters(each.text) for each in withdrawn if each.kind in ("sentence", "row")}
    gone -= {letters(line.text) for line in here if not (line.is_users or line.edit.is_inserted)}
    kept = [s for s in draft.statements if not (s.is_claim and letters(_words(s)) in gone)]

    ids = {piece.id for line in own for piece in line.pieces}
    if has_new_sources:
        drafted = {letters(_words(statement)) for statement in draft.statements}
        ids -= {each.replaced_by for each in withdrawn} - {
            each.replaced_by for each in withdrawn if letters(each.text) in drafted
        }
    headers = {
        row.id: tree.row_text(block.header)
        for section in report.sections
        for block in tree.walk(section.blocks)
        if isinstance(block, tree.Table)
        for row in block.rows
    }
    numbers = count(max([draft.next_id, *(s.block + 1 for s in draft.statements)]))
    added = [
        Statement(
            id=(number := next(numbers)),
            kind="sentence",
            block=number,
            text=(f"({headers[claim.id]}) " if claim.id in headers else "")
            + claim.text
            + f" (The user wrote this. It is {claim.status}.)" * (claim.status in FAILED),
            passages=() if claim.status in FAILED else claim.passages,
            analysis=claim.status in ("analysis", *FAILED),
            assumption=claim.assumption,
            assumed=claim.status == "assumed",
            disputed=claim.status == "disputed",
            derivations=claim.derivations,
            spans=claim.spans,
            fact_checked=True,
        )
        for claim in report.claims
        if claim.id in ids and (with_failed or claim.status not in FAILED)
    ]
    evidence = dict.fromkeys([*draft.evidence, *(p for each in added for p in each.passages)])
    return draft.but(statements=(*kept, *added), evidence=tuple(evidence), next_id=next(numbers))


def unseen(drafts: Mapping[str, Draft], report: Report) -> tuple[Withdrawn, ...]:
    """The claims of a new edition's drafts, by part, that the user has neither kept nor cut."""
    seen = {letters(line.text) for line in lines_of(report)}
    seen |= {letters(each.text) for each in report.editing.withdrawn}
    return tuple(
        Withdrawn(text=_words(each), kind="row" if each.kind == "row" else "sentence", part=part)
        for part, draft in drafts.items()
        for each in settle(draft).statements
        if each.is_claim and letters(_words(each)) not in seen
    )


def _words(statement: Statement) -> str:
    """As its line in the report will have them."""
    pieces = cells(statement.text) if statement.kind == "row" else [statement.text]
    return " | ".join(words_of(parse_line(piece)) for piece in pieces).removesuffix(" | ")
