"""Turns checked drafts into the sections, claims and evidence of a report."""

import re
from collections.abc import Sequence
from itertools import groupby

from masthead.checking.attribution import Attribution, Evidence, particulars_of
from masthead.checking.copies import independent_groups
from masthead.checking.quotations import ADDRESS, mask_addresses
from masthead.checking.settling import settle
from masthead.drafts.blocks import as_row, cells
from masthead.drafts.mending import block_of, is_lead_in
from masthead.models.base import Frozen
from masthead.models.draft import Draft, Statement
from masthead.models.evidence import Excerpt, Passage, Source
from masthead.models.report import Chart, Claim, ClaimStatus, Removal, Role, Section
from masthead.wording import letters, plain

_MOST_CORROBORATIONS = 3
_OPENS_A_BLOCK = re.compile(r"^(?:\d+(?=[.)] )|(?=[#>|]|[-+*] |~~~|```|\$\$))")


class HeadedDraft(Frozen):
    heading: str
    role: Role
    draft: Draft


class Composition(Frozen):
    sections: tuple[Section, ...]
    claims: tuple[Claim, ...]
    passages: tuple[Passage, ...]
    sources: tuple[Source, ...]
    charts: tuple[Chart, ...]
    limits: tuple[str, ...]
    removed: tuple[Removal, ...]


def compose(parts: Sequence[HeadedDraft], evidence: Evidence) -> Composition:
    """Each part is settled first, so nothing with a fault or a doubt can be published."""
    drafts = [settle(part.draft) for part in parts]
    shown = dict.fromkeys(name for draft in drafts for name in draft.evidence)
    composer = _Composer(evidence, [evidence[name] for name in shown if name in evidence])
    sections = [
        Section(heading=part.heading, role=part.role, markdown=composer.write(place, part, draft))
        for place, (part, draft) in enumerate(zip(parts, drafts, strict=True))
    ]
    cited = {name: evidence[name] for claim in composer.claims for name in claim.passages}
    limits = [plain(s.text) for draft in drafts for s in draft.statements if s.kind == "limit"]
    return Composition(
        sections=tuple(sections),
        claims=tuple(composer.claims),
        passages=tuple(excerpt.passage for excerpt in cited.values()),
        sources=tuple({excerpt.source.id: excerpt.source for excerpt in cited.values()}.values()),
        charts=tuple(composer.charts),
        limits=tuple({letters(limit): limit for limit in limits}.values()),
        removed=tuple(
            Removal(text=mask_addresses(removal.text), reason=mask_addresses(removal.reason))
            for draft in drafts
            for removal in draft.removed
        ),
    )


class _Composer:
    def __init__(self, evidence: Evidence, shown: list[Excerpt]) -> None:
        self.claims: list[Claim] = []
        self.charts: list[Chart] = []
        self._evidence = evidence
        self._shown = shown

    def write(self, section: int, part: HeadedDraft, draft: Draft) -> str:
        blocks = []
        tables = 0
        for (_, kind), run in groupby(draft.statements, block_of):
            block = list(run)
            is_key = part.role == "introduction" and kind == "item"
            marked = [(s, self._mark(s, section, is_key)) for s in block]
            if kind == "chart":
                title = plain(block[0].text)
                shape = "line" if block[0].prefix == "line" else "bar"
                self.charts.append(
                    Chart(section=section, table=tables - 1, kind=shape, title=title)
                )
            elif kind == "row":
                blocks.append(_table(marked))
                tables += 1
            elif kind == "sentence":
                blocks.append(_paragraph(marked))
            elif kind == "item":
                blocks.append("\n".join(f"{s.prefix} {_prose(s.text)}{mark}" for s, mark in marked))
            elif kind == "heading":
                blocks += [f"### {_prose(s.text)}" for s in block]
            elif kind == "math":
                blocks += [f"$$\n{s.text}\n$$" for s in block]
        return "\n\n".join(blocks)

    def _mark(self, statement: Statement, section: int, is_key: bool) -> str:
        """Records a claim, and gives the marker that follows it."""
        if not statement.is_claim or is_lead_in(statement):
            return ""
        cited = [self._evidence[name] for name in statement.passages if name in self._evidence]
        status = _status(statement, cited)
        if is_key and status == "supported":
            cited += self._corroboration(statement, cited)
        text = statement.text
        if statement.kind == "row":
            text = " | ".join(filter(None, cells(text)))
        claim = Claim(
            id=f"c{len(self.claims) + 1}",
            section=section,
            text=plain(text),
            passages=tuple(excerpt.passage.id for excerpt in cited),
            quote=statement.quote,
            status=status,
            derivation=next(iter(statement.derivations), None),
            further_derivations=statement.derivations[1:],
            independent_sources=Attribution(particulars_of(statement.text)).witnesses(cited),
            key_finding=is_key,
            code_verdict="cannot_tell" if statement.needs_quote or statement.unplaced else "holds",
            fact_checked=statement.fact_checked,
        )
        self.claims.append(claim)
        return f"[^{claim.id}]"

    def _corroboration(self, statement: Statement, cited: list[Excerpt]) -> list[Excerpt]:
        """One passage from each further independent source that says the same."""
        claim = Attribution(particulars_of(statement.text))
        others = [each for each in self._shown if each not in cited and claim.is_confirmed_by(each)]
        groups = independent_groups([*cited, *others])
        fresh = [group[0] for group in groups if not any(each in cited for each in group)]
        return fresh[:_MOST_CORROBORATIONS]


def _status(statement: Statement, cited: list[Excerpt]) -> ClaimStatus:
    if statement.derivations:
        return "derived"
    if statement.analysis or (statement.fact_checked and not statement.passages):
        return "analysis"
    # With neither a quote nor the Fact Checker's word, nothing shows that a passage says it.
    if not cited or not (statement.quote or statement.fact_checked):
        return "unchecked"
    return "disputed" if statement.disputed else "supported"


def _inline(text: str) -> str:
    """An address that a passage really gives is shown as code, which no renderer links."""
    pieces = text.split("`")
    pieces[::2] = [
        ADDRESS.sub(lambda at: f"`{at[0]}`" if re.search(r"[/@]|^www", at[0]) else at[0], piece)
        for piece in pieces[::2]
    ]
    return "`".join(pieces)


def _prose(text: str) -> str:
    return _OPENS_A_BLOCK.sub(r"\g<0>\\", _inline(text))


def _paragraph(marked: list[tuple[Statement, str]]) -> str:
    text = ""
    for statement, mark in marked:
        is_spaced = text and not re.search(r"[。！？：][”」』）]*(?:\[\^c\d+\])?$", text[-16:])
        gap = " " if is_spaced or (text and statement.text[0] in "([:") else ""
        text += gap + (_inline(statement.text) if text else _prose(statement.text)) + mark
    return text


def _table(marked: list[tuple[Statement, str]]) -> str:
    rows = [(cells(_inline(statement.text)), mark) for statement, mark in marked]
    if marked[0][0].kind != "header":
        rows.insert(0, ([], ""))
    # A column that held only citations is empty now.
    filled = {place for row, _ in rows[1:] for place, cell in enumerate(row) if cell}
    lines = []
    for row, mark in rows:
        kept = [row[place] if place < len(row) else "" for place in sorted(filled)]
        lines.append(as_row([*kept[:-1], kept[-1] + mark]))
    lines.insert(1, as_row(["---"] * len(filled)))
    return "\n".join(lines)
