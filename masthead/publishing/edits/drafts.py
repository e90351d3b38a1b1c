"""A section's draft as the user has edited it, for the agents that build on the report."""

from collections import Counter
from itertools import count

from masthead.models import tree
from masthead.models.draft import Draft, Statement
from masthead.models.report import Report
from masthead.publishing.edits.carrying import is_edited
from masthead.publishing.edits.lines import lines_of, parts_of
from masthead.wording import letters, plain

_FAILED = ("unchecked", "unsupported")


def as_edited(draft: Draft, part: str, report: Report, *, with_failed: bool = False) -> Draft:
    """Without what the user has cut or replaced, and with the user's own claims at the end.

    One that has not passed its check is no finding. `with_failed` gives it too, and says so.
    """
    if not is_edited(report):
        return draft
    withdrawn = report.editing.withdrawn
    if any(each.part == part and each.with_its_text for each in withdrawn):
        return draft.but(statements=())
    lines = lines_of(report)
    here = [line for line, own in zip(lines, parts_of(lines), strict=True) if own == part]
    own = [line for line in here if line.is_users or line.edit.is_inserted]
    standing = Counter(letters(line.text) for line in here if line not in own)
    gone = {letters(each.text) for each in withdrawn if each.kind in ("sentence", "row")}
    gone -= standing.keys()
    kept = [s for s in draft.statements if not (s.is_claim and letters(plain(s.text)) in gone)]

    ids = {piece.id for line in own for piece in line.pieces}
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
            + f" (The user wrote this. It is {claim.status}.)" * (claim.status in _FAILED),
            passages=() if claim.status in _FAILED else claim.passages,
            analysis=claim.status in ("analysis", *_FAILED),
            assumption=claim.assumption,
            assumed=claim.status == "assumed",
            disputed=claim.status == "disputed",
            derivations=claim.derivations,
            spans=claim.spans,
            fact_checked=True,
        )
        for claim in report.claims
        if claim.id in ids and (with_failed or claim.status not in _FAILED)
    ]
    evidence = dict.fromkeys([*draft.evidence, *(p for each in added for p in each.passages)])
    return draft.but(statements=(*kept, *added), evidence=tuple(evidence), next_id=next(numbers))
