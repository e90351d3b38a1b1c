"""Builds a report's tree from parsed Markdown. This happens once, when a report is read."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from masthead.models import tree
from masthead.models.claims import Claim
from masthead.models.report import Report
from masthead.models.report_json import ReportJson
from masthead.models.tree import Marker, Math, Text
from masthead.publishing.elements import (
    Block,
    BlockQuote,
    Code,
    Heading,
    Inline,
    Listing,
    NoteDefinition,
    Paragraph,
    Rule,
    Table,
    as_runs,
    merged,
    plain,
)
from masthead.publishing.markdown.parsing import parse


class Folder:
    """Trusts the markers: the words before `[^c1]` are claim c1. With no claims, nothing is."""

    def __init__(self, claims: Iterable[Claim] = ()) -> None:
        self.claims = {claim.id: claim for claim in claims}
        self._unplaced = dict(self.claims)

    def report(self, flat: ReportJson) -> Report:
        sections = []
        for index, section in enumerate(flat.sections):
            blocks = parse(section.markdown)
            charts = {chart.table: chart for chart in flat.charts if chart.section == index}
            for place, table in enumerate(block for block in blocks if isinstance(block, Table)):
                table.chart = (place, charts[place]) if place in charts else None
            folded = self.blocks(blocks)
            sections.append(
                tree.Section(
                    heading=section.heading,
                    role=section.role,
                    in_brief=section.in_brief,
                    blocks=folded,
                )
            )
        return Report(**flat.facts, sections=tuple(sections))

    def blocks(self, blocks: Iterable[Block]) -> tuple[tree.Block, ...]:
        return tuple(map(self._block, blocks))

    def statements(self, runs: list[Inline]) -> Iterator[tree.Statement]:
        """Those of one paragraph."""
        pending: list[Inline] = []
        for run in runs:
            if not (isinstance(run, Marker) and run.label in self._unplaced):
                pending.append(run)
                continue
            claim, text = self._unplaced.pop(run.label), plain(pending)
            # A lead-in such as "Key findings:" may stand before the claim.
            lead = text.removesuffix(claim.text).rstrip() if text.endswith(claim.text) else ""
            before, own = cut(pending, [len(lead)])
            yield from [statement(before)] if before else []
            yield statement(own, standing(claim))
            pending = []
        yield from [statement(pending)] if pending else []

    def row(self, header: tree.Row, cells: list[list[Inline]]) -> tree.Row:
        row, labels = self.without_markers(cells)
        for column, own in enumerate(labels):
            for claim in filter(None, (self._unplaced.pop(label, None) for label in own)):
                row = with_standing(row, None if claim.column is None else column, standing(claim))
        return row

    def is_ours(self, label: str) -> bool:
        """Whether a marker ends a claim. Any other refers to a footnote."""
        return label in self.claims

    def without_markers(self, cells: list[list[Inline]]) -> tuple[tree.Row, list[list[str]]]:
        """A row with no evidence yet, and the labels of our own markers in each of its cells."""
        labels = [
            [run.label for run in cell if isinstance(run, Marker) and self.is_ours(run.label)]
            for cell in cells
        ]
        bare = (
            _trimmed([run for run in cell if not (isinstance(run, Marker) and run.label in own)])
            for cell, own in zip(cells, labels, strict=True)
        )
        return tree.Row(cells=tuple(map(statement, bare))), labels

    def _block(self, block: Block) -> tree.Block:
        match block:
            case Paragraph():
                return tree.Paragraph(statements=tuple(self.statements(block.runs)))
            case Heading():
                return tree.Heading(level=block.level, runs=as_runs(block.runs))
            case Listing():
                items = (
                    tree.Item(blocks=self.blocks(i.blocks), number=i.number) for i in block.items
                )
                return tree.Listing(items=tuple(items))
            case Table():
                return self._table(block)
            case Math():
                return tree.Formula(tex=block.tex)
            case Code():
                return tree.Code(text=block.text, language=block.language)
            case BlockQuote():
                return tree.Quotation(blocks=self.blocks(block.blocks))
            case NoteDefinition():  # A footnote is its author's aside, and holds no claim.
                return tree.Note(label=block.label, blocks=Folder().blocks(block.blocks))
            case Rule():
                return tree.Rule()
        raise TypeError(f"Markdown holds no {type(block).__name__}")

    def _table(self, table: Table) -> tree.Table:
        header, _ = self.without_markers(table.rows[0])
        chart = table.chart[1] if table.chart else None
        return tree.Table(
            header=header,
            rows=tuple(self.row(header, cells) for cells in table.rows[1:]),
            alignments=tuple(table.alignments),
            chart=tree.Chart(kind=chart.kind, title=chart.title) if chart else None,
        )


def standing(claim: Claim) -> tree.Authored:
    return tree.Authored(id=claim.id, author=claim.author, grounds=claim.grounds)


def with_standing(row: tree.Row, column: int | None, authored: tree.Authored) -> tree.Row:
    """The row with an id and evidence for one cell or, if `column` is None, for all of it."""
    if column is None:
        return row.but(**dict(authored))
    cells = list(row.cells)
    cells[column] = cells[column].but(**dict(authored))
    return row.but(cells=tuple(cells))


def statement(runs: list[Inline], authored: tree.Authored | None = None) -> tree.Statement:
    first = runs[0] if runs else None
    spaced = isinstance(first, Text) and first == Text(first.text) and first.text.startswith(" ")
    if spaced and isinstance(first, Text):
        runs = [Text(first.text[1:]), *runs[1:]]
    return tree.Statement(**dict(authored or {}), runs=as_runs(merged(runs)), spaced=spaced)


def cut(runs: list[Inline], offsets: Sequence[int]) -> list[list[Inline]]:
    """The runs up to each offset into their text, and then the rest."""
    pieces: list[list[Inline]] = [[] for _ in range(len(offsets) + 1)]
    index = position = 0
    for run in runs:
        for part in _parts(run, position, offsets, index):
            size = len(plain([part]))
            while index < len(offsets) and position >= offsets[index] and (size or not position):
                index += 1
            pieces[index].append(part)
            position += size
    return pieces


def _parts(run: Inline, position: int, offsets: Sequence[int], index: int) -> Iterator[Inline]:
    if not isinstance(run, Text):
        yield run
        return
    start = 0
    while index < len(offsets) and (end := offsets[index] - position) < len(run.text):
        if end > start:
            yield replace(run, text=run.text[start:end])
            start = end
        index += 1
    yield replace(run, text=run.text[start:])


def _trimmed(cell: list[Inline]) -> list[Inline]:
    """Without the space that stood before a marker."""
    if cell and isinstance(last := cell[-1], Text) and not last.code:
        return [*cell[:-1], replace(last, text=last.text.rstrip(" "))]
    return cell
