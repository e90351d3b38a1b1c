"""Presents edits to the checks as a draft, and reads the verdicts back into the report."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

from masthead.checking.basis import Evidence
from masthead.checking.claims import check_draft
from masthead.drafts.blocks import as_row
from masthead.models import tree
from masthead.models.base import Frozen
from masthead.models.claims import Grounds
from masthead.models.draft import Draft, Statement
from masthead.models.edits import MOST_CHARACTERS, Edit
from masthead.models.report import Report
from masthead.publishing.assembling import grounds_of
from masthead.publishing.edits.deciding import amending
from masthead.publishing.edits.evidence import with_evidence
from masthead.publishing.removals import for_the_reader
from masthead.text import digest

FAILED = ("unchecked", "unsupported")


@dataclass(frozen=True)
class Waiting:
    """A claim that awaits its check."""

    claim: tree.Authored
    text: str
    header: str  # Of a row's table.
    before: str  # The sentence or heading that it follows, to which "it" may refer.

    @property
    def cited(self) -> tuple[str, ...]:
        return self.claim.grounds.passages if self.claim.grounds else ()

    @property
    def edit(self) -> Edit:
        return self.claim.edit or Edit()

    @property
    def fingerprint(self) -> str:
        """A verdict holds in any version in which the claim has this. A rival's id may change."""
        return digest(
            self.text, self.header, self.edit.standing, *self.edit.calculations, *self.cited
        )


class Docket(Frozen):
    """Which statement of a draft stands for which claim."""

    fingerprints: dict[int, str]
    offered: dict[int, tuple[str, ...]]


def waiting(report: Report, ids: Collection[str] | None = None) -> Iterator[Waiting]:
    for section in report.sections:
        before = section.heading
        for block in tree.walk(section.blocks):
            for claim, text, column in tree.statements_of(block):
                header = ""
                if isinstance(block, tree.Table) and isinstance(claim, tree.Row):
                    text, header = (_as_row(row) for row in (claim, block.header))
                is_due = claim.edit and claim.edit.awaits_check and claim.grounds
                if is_due and (ids is None or claim.id in ids):
                    yield Waiting(claim, text, header, before)
                before = before if header or column is not None else text
            before = tree.words_of(block.runs) if isinstance(block, tree.Heading) else before


def _as_row(row: tree.Row) -> str:
    return as_row([tree.words_of(cell.runs).replace("|", r"\|") for cell in row.cells])


def as_draft(
    claims: Sequence[Waiting], closest: Sequence[Sequence[str]], setting: Draft, evidence: Evidence
) -> tuple[Draft, Docket]:
    """Checked in code, and ready for the Fact Checker. `closest` has passages for each claim.

    `setting` has no statements. It holds what the rest of the report has found and assumed.
    """
    statements: list[Statement] = []
    cited: dict[int, tuple[str, ...]] = {}
    docket = Docket(fingerprints={}, offered={})
    for block, (claim, found) in enumerate(zip(claims, closest, strict=True)):
        if len(claim.text) > MOST_CHARACTERS:  # The Fact Checker would not see all of it.
            continue
        number, standing = 2 * block + 2, claim.edit.standing
        cited[number] = tuple(passage for passage in claim.cited if passage in evidence)
        docket.fingerprints[number], docket.offered[number] = claim.fingerprint, tuple(found)
        is_own = standing in ("analysis", "assumption") and not claim.edit.calculations
        statements += [
            Statement(
                id=number - 1,
                kind="header" if claim.header else "heading",
                block=block,
                text=claim.header or claim.before,
                fact_checked=True,
            ),
            Statement(
                id=number,
                kind="row" if claim.header else "sentence",
                block=block,
                text=claim.text,
                passages=tuple(dict.fromkeys([*cited[number], *(() if is_own else found)])),
                analysis=standing == "analysis",
                assumption=standing == "assumption",
                disputed=standing == "disputed",
                calculations=claim.edit.calculations,
            ),
        ]
    draft = setting.but(statements=tuple(statements), evidence=tuple(evidence))
    draft = check_draft(draft, evidence)

    # Code has looked in all of them. Only those that the Fact Checker points at will be cited.
    def uncited(statement: Statement) -> Statement:
        own = cited.get(statement.id, ())
        others = dict.fromkeys(passage for passage in statement.offered if passage not in own)
        return statement.but(passages=own, suggested=tuple(others))

    return draft.but(statements=tuple(map(uncited, draft.statements))), docket


def with_verdicts(report: Report, draft: Draft, docket: Docket, evidence: Evidence) -> Report:
    """A claim that has been edited again meanwhile, or that got no verdict, waits on."""
    judged = {
        docket.fingerprints[statement.id]: statement
        for statement in draft.statements
        if statement.id in docket.fingerprints and (statement.fact_checked or statement.fault)
    }
    changes: dict[str, dict[str, object]] = {}
    for claim in waiting(report):
        if statement := judged.get(claim.fingerprint):
            grounds = _verdict(claim, statement, evidence, report.language)
            offered = docket.offered[statement.id]
            edit = claim.edit.but(awaits_check=False, offered=offered, earlier=None)
            changes[claim.claim.id] = {"grounds": grounds, "edit": edit}
    if not changes:
        return report
    return with_evidence(amending(report, changes), found=evidence.values())


def _verdict(claim: Waiting, statement: Statement, evidence: Evidence, language: str) -> Grounds:
    pending, earlier = claim.claim.grounds or Grounds(status="unchecked"), claim.edit.earlier
    if removal := statement.removal:
        problem = for_the_reader(removal, "", evidence, language).reason
        grounds = pending.but(status="unsupported", problem=problem)
    else:
        grounds = grounds_of(statement, evidence, is_key=pending.key_finding)
    if earlier is None:
        return grounds.but(evidence_changed=pending.evidence_changed)
    has_fallen = earlier.status not in FAILED and grounds.status in FAILED
    # A page that was read again is another source, though the words that matter may be the same.
    is_said_again = bool(grounds.quote) and grounds.quote == earlier.quote
    has_changed = has_fallen or (pending.evidence_changed and not is_said_again)
    return grounds.but(evidence_changed=has_changed or earlier.evidence_changed)
