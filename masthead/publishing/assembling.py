"""Builds a report's tree from checked drafts, and gathers the evidence that it cites."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import count, groupby, takewhile

from masthead.checking.settling import settle
from masthead.drafts.blocks import cells
from masthead.drafts.inline import ADDRESS
from masthead.drafts.mending import block_of, is_lead_in
from masthead.models import tree
from masthead.models.base import Frozen
from masthead.models.claims import Grounds
from masthead.models.draft import Draft, Statement
from masthead.models.evidence import Excerpt
from masthead.models.report import Report
from masthead.publishing.elements import as_runs, merged
from masthead.publishing.markdown.parsing import parse_line
from masthead.publishing.removals import for_the_reader
from masthead.wording import letters, plain

_CHINESE_END = re.compile(r"[。！？：][”」』）]*$")


class HeadedDraft(Frozen):
    heading: str
    role: tree.Role
    draft: Draft
    in_brief: bool = False


def compose(
    parts: Sequence[HeadedDraft], evidence: Mapping[str, Excerpt], language: str = "en"
) -> Report:
    """A report with no title yet, whose claims are numbered from c1.

    Each draft is settled first, so nothing that failed a check can be published.
    """
    parts = [
        part if part.draft.extractive else part.but(draft=settle(part.draft)) for part in parts
    ]
    builder = _Builder(evidence)
    sections = tuple(map(builder.section, parts))
    limits = [plain(s.text) for part in parts for s in part.draft.statements if s.kind == "limit"]
    removed = (
        for_the_reader(removal, part.heading, evidence, language)
        for part in parts
        for removal in part.draft.removed
        if removal.cause != "repeat"
    )
    cited = builder.cited.values()
    return Report(
        title="",
        language=language,
        sections=sections,
        passages=tuple(excerpt.passage for excerpt in cited),
        sources=tuple({excerpt.source.id: excerpt.source for excerpt in cited}.values()),
        limits=tuple({letters(limit): limit for limit in limits}.values()),
        removed=tuple(removed),
    )


class _Builder:
    def __init__(self, evidence: Mapping[str, Excerpt]) -> None:
        self.cited: dict[str, Excerpt] = {}
        self._evidence = evidence
        self._ids = (f"c{number}" for number in count(1))

    def section(self, part: HeadedDraft) -> tree.Section:
        blocks: list[tree.Block] = []
        for (_, kind), run in groupby(part.draft.statements, block_of):
            group = list(run)
            if kind == "sentence":
                blocks.append(self._paragraph(group))
            elif kind == "item":
                blocks += self._listings(group, is_key=part.role == "introduction")
            elif kind == "row":
                blocks.append(self._table(group))
            elif kind == "heading":
                blocks += [tree.Heading(level=3, runs=_runs(each.text)) for each in group]
            elif kind == "math":
                blocks += [tree.Formula(tex=each.text) for each in group]
            elif kind == "chart" and blocks and isinstance(blocks[-1], tree.Table):
                shape, title = group[0].prefix, plain(group[0].text)
                chart = tree.Chart(kind="line" if shape == "line" else "bar", title=title)
                blocks[-1] = blocks[-1].but(chart=chart)
        return tree.Section(
            heading=part.heading, role=part.role, in_brief=part.in_brief, blocks=tuple(blocks)
        )

    def _paragraph(self, group: list[Statement], *, is_key: bool = False) -> tree.Paragraph:
        statements: list[tree.Statement] = []
        for each in group:
            before = tree.words_of(statements[-1].runs) if statements else ""
            statements.append(
                tree.Statement(
                    **dict(self._standing(each, is_key=is_key)),
                    runs=_runs(each.text),
                    spaced=bool(before) and not _CHINESE_END.search(before),
                )
            )
        return tree.Paragraph(statements=tuple(statements))

    def _listings(self, group: list[Statement], *, is_key: bool) -> list[tree.Listing]:
        """One list, or several where bullets and numbers take turns."""
        items, place = [], 0
        while place < len(group):
            item, below = group[place], _items_below(group, place)
            blocks = (self._paragraph([item], is_key=is_key), *self._listings(below, is_key=is_key))
            number = item.prefix.strip(" .")
            items.append(tree.Item(blocks=blocks, number=int(number) if number.isdigit() else None))
            place += 1 + len(below)
        alike = groupby(items, lambda item: item.number is None)
        return [tree.Listing(items=tuple(run)) for _, run in alike]

    def _table(self, group: list[Statement]) -> tree.Table:
        header = cells(group.pop(0).text) if group[0].kind == "header" else []
        body = [cells(row.text) for row in group]
        # A column that held only citations is empty now, and is left out.
        filled = sorted({place for row in body for place, cell in enumerate(row) if cell}) or [0]

        def kept(row: list[str]) -> tuple[tree.Statement, ...]:
            texts = (row[place] if place < len(row) else "" for place in filled)
            return tuple(tree.Statement(runs=_runs(text.replace(r"\|", "|"))) for text in texts)

        rows = (
            tree.Row(**dict(self._standing(statement)), cells=kept(row))
            for statement, row in zip(group, body, strict=True)
        )
        return tree.Table(
            header=tree.Row(cells=kept(header)), rows=tuple(rows), alignments=("",) * len(filled)
        )

    def _standing(self, statement: Statement, *, is_key: bool = False) -> tree.Authored:
        """The id and the grounds of a claim. A lead-in such as "The risks are:" has neither."""
        if is_lead_in(statement):
            return tree.Authored()
        grounds = grounds_of(statement, self._evidence, is_key=is_key)
        self.cited |= {passage: self._evidence[passage] for passage in grounds.passages}
        return tree.Authored(id=next(self._ids), grounds=grounds)


def grounds_of(statement: Statement, evidence: Mapping[str, Excerpt], *, is_key: bool) -> Grounds:
    """What a reader is told of a statement that has not failed."""
    cited = {p: evidence[p] for p in statement.passages if p in evidence}
    is_doubted = any(excerpt.source.failed_totals for excerpt in cited.values())
    return Grounds(
        status="doubted" if is_doubted else statement.status,
        passages=tuple(cited),
        spans=tuple(span for span in statement.spans if span.passage in cited),
        quote=statement.quote if statement.fact_checked or statement.spans else "",
        derivation=next(iter(statement.derivations), None),
        further_derivations=statement.derivations[1:],
        assumption=statement.assumption,
        independent_sources=statement.independent_sources,
        key_finding=is_key,
        code_verdict="cannot_tell" if statement.unplaced else "holds",
        fact_checked=statement.fact_checked,
    )


def _items_below(items: list[Statement], place: int) -> list[Statement]:
    """Those that follow an item and are indented further."""

    def indent(item: Statement) -> int:
        return len(item.prefix) - len(item.prefix.lstrip())

    return list(takewhile(lambda item: indent(item) > indent(items[place]), items[place + 1 :]))


def _runs(text: str) -> tuple[tree.Run, ...]:
    """A draft links to nothing. An address that a passage really gives is shown as code."""
    pieces = text.split("`")
    pieces[::2] = [
        ADDRESS.sub(lambda at: f"`{at[0]}`" if re.search(r"[/@]|^www", at[0]) else at[0], piece)
        for piece in pieces[::2]
    ]
    runs = parse_line("`".join(pieces))
    return as_runs(merged([replace(r, link="") if isinstance(r, tree.Text) else r for r in runs]))
