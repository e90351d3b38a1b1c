"""A report's tree as a flat list of the things that a user edits, and that list as a tree again."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import count, groupby

from masthead.models import tree
from masthead.models.edits import Edit, LineKind
from masthead.models.report import Report
from masthead.publishing.elements import as_runs
from masthead.publishing.markdown.parsing import parse_line
from masthead.publishing.markdown.writing import write_line
from masthead.text import digest

TITLE = "title"  # The id of the title's line.

_CHINESE_END = re.compile(r"[。！？：][”」』）]*$")
_SELDOM_NEEDED = re.compile(r"\\(?=[$~\[_*&<])")
_IDLE_SPACE = re.compile(r" ?\| ?| (?=[^\x00-\x7f])|(?<=[^\x00-\x7f]) ")

Node = (
    tree.Statement | tree.Row | tree.Heading | tree.Section | tree.Formula | tree.Code | tree.Rule
)
Shell = tree.Paragraph | tree.Listing | tree.Item | tree.Table | tree.Quotation | tree.Note


@dataclass(eq=False)
class Box:
    """One paragraph, list, item, table, quotation or note. Its lines share this very object."""

    shell: Shell  # Only its own fields count, such as a table's chart. Its content does not.

    @property
    def form(self) -> tuple[type, bool]:
        return type(self.shell), getattr(self.shell, "number", None) is None


@dataclass(frozen=True)
class Line:
    kind: LineKind
    node: Node  # A section's has no blocks: the lines that follow it are its text.
    boxes: tuple[Box, ...] = ()  # Those around it, from the outermost.

    @property
    def id(self) -> str:
        return self.node.id

    @property
    def edit(self) -> Edit:
        return self.node.edit or Edit()

    @property
    def pieces(self) -> tuple[tree.Authored, ...]:
        """All of it that may have evidence: itself and, in a row, each cell."""
        return (self.node, *self.node.cells) if isinstance(self.node, tree.Row) else (self.node,)

    @property
    def is_users(self) -> bool:
        return any(each.author == "user" for each in self.pieces)

    @cached_property
    def text(self) -> str:
        """Its words, without their formatting."""
        match self.node:
            case tree.Row(cells=cells):
                return " | ".join(tree.words_of(cell.runs) for cell in cells)
            case tree.Section(heading=heading):
                return tree.words_of(as_runs(parse_line(heading)))
            case tree.Statement(runs=runs) | tree.Heading(runs=runs):
                return tree.words_of(runs)
        return self.markdown

    @cached_property
    def markdown(self) -> str:
        """What the user is given to edit."""
        match self.node:
            case tree.Row(cells=cells):
                return " | ".join(markdown_of(cell.runs).replace("|", r"\|") for cell in cells)
            case tree.Section(heading=heading):
                return markdown_of(as_runs(parse_line(heading)))
            case tree.Statement(runs=runs) | tree.Heading(runs=runs):
                return markdown_of(runs)
            case tree.Formula(tex=text) | tree.Code(text=text):
                return text
        return "---"

    @cached_property
    def key(self) -> tuple[str, str]:
        """The same for two lines of one kind with the very same words."""
        return self.kind, wording(self.text)

    def reads_as(self, other: "Line") -> bool:
        """Whether both have the same words, in the same formatting."""
        mine, theirs = (
            (wording(each.markdown.replace("<br>", " ")), getattr(each.node, "level", 0))
            for each in (self, other)
        )
        return mine == theirs

    def but(self, **changes: object) -> "Line":
        """A copy with some fields of its node changed."""
        return replace(self, node=self.node.but(**changes))

    def noting(self, **changes: object) -> "Line":
        return self.but(edit=self.edit.but(**changes))


def wording(text: str) -> str:
    """The text without the spaces that mean nothing: beside a cell's wall, or Chinese."""
    return _IDLE_SPACE.sub(lambda space: space[0].strip(), " ".join(text.split()))


def markdown_of(runs: Iterable[tree.Run]) -> str:
    """People edit this text, so "$5" is escaped only where it must be."""
    escaped = write_line(runs).strip()
    bare = _SELDOM_NEEDED.sub("", escaped)
    return bare if bare == escaped or parse_line(bare) == parse_line(escaped) else escaped


def lines_of(report: Report) -> list[Line]:
    """Each has an id. One that had none gets it from its words, so it is the same each time."""
    title = report.editing.title or tree.Heading(level=1, runs=as_runs(parse_line(report.title)))
    lines = [Line("title", title.but(id=TITLE))]
    for section in report.sections:
        own = section.id or (f"s-{section.part}" if section.part else "")
        lines += [Line("section", section.but(id=own, blocks=())), *_lines(section.blocks, ())]
    used = {line.id for line in lines}
    for index, (line, part) in enumerate(zip(lines, parts_of(lines), strict=True)):
        if not line.id:
            names = (f"h{digest(part, *line.key, str(copy), length=8)}" for copy in count())
            lines[index] = line.but(id=next(name for name in names if name not in used))
            used.add(lines[index].id)
    return lines


def parts_of(lines: Iterable[Line]) -> Iterator[str]:
    """For each line, the part of the report that it is in. A user's section is in the one above."""
    part = ""
    for line in lines:
        part = (line.node.part or part) if isinstance(line.node, tree.Section) else part
        yield part


def by_section(lines: Iterable[Line]) -> list[list[Line]]:
    """The title, and then each section's heading with its text."""
    groups: list[list[Line]] = []
    for line in lines:
        if line.kind == "section" or not groups:
            groups.append([])
        groups[-1].append(line)
    return groups


def with_lines(report: Report, lines: Sequence[Line]) -> Report:
    """The report with this text. The first line is its title."""
    (title, *unheaded), *groups = by_section(lines)
    sections = [tree.Section(heading="", role="body", blocks=_blocks(unheaded, 0))] * bool(unheaded)
    for first, *text in groups:
        assert isinstance(first.node, tree.Section)
        if text or first.node.heading:
            sections.append(first.node.but(blocks=_blocks(text, 0)))
    if isinstance(title.node, tree.Heading) and title.is_users:
        editing = report.editing.but(title=title.node)
        return report.but(title=title.markdown, editing=editing, sections=tuple(sections))
    named = report.title if report.editing.title is None else title.markdown
    return report.but(title=named, editing=report.editing.but(title=None), sections=tuple(sections))


def _lines(blocks: Iterable[tree.Block], boxes: tuple[Box, ...]) -> Iterator[Line]:
    for block in blocks:
        match block:
            case tree.Paragraph():
                inner = (*boxes, Box(block))
                yield from (Line("sentence", each, inner) for each in block.statements)
            case tree.Table():
                inner = (*boxes, Box(block))
                yield Line("header", block.header, inner)
                yield from (Line("row", row, inner) for row in block.rows)
            case tree.Listing():
                inner = (*boxes, Box(block))
                for item in block.items:
                    yield from _lines(item.blocks, (*inner, Box(item)))
            case tree.Quotation() | tree.Note():
                yield from _lines(block.blocks, (*boxes, Box(block)))
            case tree.Heading():
                yield Line("heading", block, boxes)
            case _:
                yield Line("block", block, boxes)


def _grouped(lines: Iterable[Line], depth: int) -> list[tuple[Box | None, list[Line]]]:
    found = groupby(lines, lambda line: line.boxes[depth] if line.boxes[depth:] else None)
    return [(box, list(group)) for box, group in found]


def _blocks(lines: Iterable[Line], depth: int) -> tuple[tree.Block, ...]:
    blocks: list[tree.Block] = []
    for box, group in _grouped(lines, depth):
        nodes = [line.node for line in group]
        match box and box.shell:
            case tree.Paragraph():
                statements = [node for node in nodes if isinstance(node, tree.Statement)]
                blocks.append(tree.Paragraph(statements=tuple(_spaced(statements))))
            case tree.Table() as table:
                blocks += _table(table, group)
            case tree.Listing() as listing:
                blocks.append(_listing(listing, group, depth))
            case tree.Quotation() | tree.Note() as outer:
                blocks.append(outer.but(blocks=_blocks(group, depth + 1)))
            case _:
                loose = tree.Heading | tree.Formula | tree.Code | tree.Rule
                blocks += [node for node in nodes if isinstance(node, loose)]
    return tuple(blocks)


def _spaced(statements: Iterable[tree.Statement]) -> Iterator[tree.Statement]:
    before = ""
    for each in statements:
        words = tree.words_of(each.runs)
        is_apart = each.spaced or not (_CHINESE_END.search(before) or words[:1] in ".,;:。，；")
        yield each.but(spaced=bool(before) and is_apart)
        before = words


def _listing(shell: tree.Listing, lines: Sequence[Line], depth: int) -> tree.Listing:
    first = shell.items[0].number if shell.items else None
    items = (
        tree.Item(blocks=_blocks(group, depth + 2), number=None if first is None else first + place)
        for place, (_, group) in enumerate(_grouped(lines, depth + 1))
    )
    return tree.Listing(items=tuple(items))


def _table(shell: tree.Table, lines: Sequence[Line]) -> list[tree.Table]:
    """None if only an agent's header is left. Rows that are short get empty cells."""
    rows = [line.node for line in lines if isinstance(line.node, tree.Row)]
    if lines[0].kind != "header":
        rows.insert(0, tree.Row(cells=()))
    elif len(rows) == 1 and not lines[0].is_users:
        return []
    width = max(len(row.cells) for row in rows)
    header, *body = (
        row.but(cells=(*row.cells, *[tree.Statement(runs=())] * (width - len(row.cells))))
        for row in rows
    )
    alignments = (*shell.alignments, *[""] * width)[:width]
    return [shell.but(header=header, rows=tuple(body), alignments=alignments)]
