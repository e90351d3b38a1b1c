"""Carries out the changes that a user asks for by name, on the version that they are looking at."""

from collections.abc import Sequence
from dataclasses import replace

from masthead.drafts.blocks import cells
from masthead.errors import InputError
from masthead.models import tree
from masthead.models.edits import MOST_CHARACTERS, Addition, Edit, Move, Rewording, SectionCut
from masthead.models.report import Report
from masthead.phrases import Phrase
from masthead.publishing.edits.lines import Box, Line, by_section, lines_of, with_lines
from masthead.publishing.edits.placing import table_of
from masthead.publishing.elements import as_runs, merged
from masthead.publishing.markdown.parsing import parse_line
from masthead.text import clean, one_line

TextChange = Rewording | Addition | Move | SectionCut


def altered(report: Report, changes: Sequence[TextChange]) -> Report:
    """Only the text changes. `merging` says who wrote what, and what needs a check."""
    lines = lines_of(report)
    for number, change in enumerate(changes):
        match change:
            case Rewording():
                _reword(lines, change)
            case Addition():
                _add(lines, change, f"new{number}")
            case Move():
                _move(lines, change)
            case SectionCut():
                at = place_of(lines, change.line)
                del lines[at : _end_of_section(lines, at)]
    return with_lines(report, lines)


def with_answer(report: Report, section: int, answer: Report) -> Report:
    """With the answer's text at the end of a section, as it was written and checked."""
    groups = by_section(lines_of(report))
    text = [line for line in lines_of(answer) if line.kind not in ("title", "section")]
    edit = Edit(is_inserted=True, is_placed=True)
    groups[section + 1] += [line.but(id=f"new{n}", edit=edit) for n, line in enumerate(text)]
    report = with_lines(report, [line for group in groups for line in group])
    return report.but(
        passages=report.passages + answer.passages,
        sources=report.sources + answer.sources,
        one_page_sources=report.one_page_sources + answer.one_page_sources,
    )


def place_of(lines: Sequence[Line], name: str) -> int:
    """Where the line is that has this id, or a cell with it."""
    for place, line in enumerate(lines):
        if name and any(piece.id == name for piece in line.pieces):
            return place
    name = one_line(name, 40)
    raise InputError(
        Phrase(
            "no_line",
            f"This version has no sentence or heading '{name}'. `masthead edit ID` lists them.",
        )
    )


def _runs(text: str) -> tuple[tree.Run, ...]:
    """A footnote's marker would lead nowhere, and vanish. So it stays as it was typed."""
    if len(text) > MOST_CHARACTERS:
        too_long = f"A sentence may have {MOST_CHARACTERS:,} characters. Add it in several parts."
        raise InputError(Phrase("edit_too_long", too_long, most=MOST_CHARACTERS))
    runs = parse_line(text)
    return as_runs(
        merged([tree.Text(f"[^{r.label}]") if isinstance(r, tree.Marker) else r for r in runs])
    )


def _cells(text: str, beside: Line) -> tuple[tree.Statement, ...]:
    table, texts = table_of(beside), cells(" ".join(text.split()))
    width = len(table.header.cells) if table else len(texts)
    _runs(text)
    if len(texts) != width:
        advice = (
            f"This table has {width} columns, and that row has {len(texts)}. Part cells with |."
        )
        raise InputError(Phrase("edit_columns", advice, columns=width, cells=len(texts)))
    return tuple(tree.Statement(runs=_runs(each.replace(r"\|", "|"))) for each in texts)


def _reword(lines: list[Line], change: Rewording) -> None:
    at, text = place_of(lines, change.line), clean(change.text).strip()
    line = lines[at]
    match line.node:
        case tree.Row(cells=row) if line.id != change.line:
            changed = (c.but(runs=_runs(text)) if c.id == change.line else c for c in row)
            lines[at] = line.but(cells=tuple(changed))
        case _ if not text:
            _cut(lines, at)
        case tree.Row():
            lines[at] = line.but(cells=_cells(text, line))
        case tree.Section():
            _runs(text)
            lines[at] = line.but(heading=" ".join(text.split()))
        case tree.Statement() | tree.Heading():
            lines[at] = line.but(runs=_runs(text), author="user" if at == 0 else line.node.author)
        case tree.Formula():
            lines[at] = line.but(tex=text)
        case _:
            lines[at] = replace(line, node=tree.Code(id=line.id, text=text))


def _cut(lines: list[Line], at: int) -> None:
    line = lines[at]
    if line.kind == "title":
        raise InputError(Phrase("edit_no_title", "A report needs a title. Give it another."))
    if line.kind == "header":  # Rows say nothing without it.
        lines[:] = [each for each in lines if each.boxes != line.boxes]
    elif line.kind == "section" and at == 1:  # There is no section above to take its text.
        lines[at] = line.but(heading="")
    else:
        del lines[at]


def _add(lines: list[Line], change: Addition, name: str) -> None:
    at, text = place_of(lines, change.line), clean(change.text).strip()
    beside, runs = lines[at], _runs(text)
    if not text:
        raise InputError(Phrase("edit_empty", "There is no text to add."))
    if change.form == "section":
        section = tree.Section(id=name, heading=" ".join(text.split()), role="body", blocks=())
        start = max([1, *(n for n in range(at + 1) if lines[n].kind == "section")])
        place = start if change.side == "before" else _end_of_section(lines, at)
        lines.insert(place, Line("section", section))
    elif change.form == "heading":
        heading = Line("heading", tree.Heading(id=name, level=3, runs=runs))
        _put(lines, heading, at, change.side, apart=True)
    elif change.form == "alike" and table_of(beside):
        _put(lines, Line("row", tree.Row(id=name, cells=_cells(text, beside))), at, change.side)
    else:
        sentence = Line("sentence", tree.Statement(id=name, runs=runs))
        _put(lines, sentence, at, change.side, apart=change.form == "paragraph")


def _move(lines: list[Line], change: Move) -> None:
    at = place_of(lines, change.line)
    line = lines[at]
    if line.kind == "section":
        end = _end_of_section(lines, at)
    else:
        end = at + (sum(n.boxes == line.boxes for n in lines) if line.kind == "header" else 1)
    to = place_of(lines, change.to)
    is_astray = line.kind == "row" and lines[to].boxes != line.boxes
    if line.kind == "title" or at <= to < end or is_astray:
        raise InputError(Phrase("edit_cannot_move", "It cannot be moved there."))
    taken = lines[at:end]
    del lines[at:end]
    to = place_of(lines, change.to)
    if line.kind == "section":
        start = max([1, *(n for n in range(to + 1) if lines[n].kind == "section")])
        place = start if change.side == "before" else _end_of_section(lines, to)
    elif line.kind == "header":
        place = _outside(lines, to, change.side, 0)
    else:
        _put(lines, line, to, change.side, apart=line.kind not in ("sentence", "row"))
        return
    lines[place:place] = taken


def _put(lines: list[Line], line: Line, at: int, side: str, *, apart: bool = False) -> None:
    """Into the paragraph, list or table of the line at `at`, or else `apart` from it."""
    beside = lines[at]
    paragraph = (Box(tree.Paragraph(statements=())),) * (line.kind == "sentence")
    in_an_item = beside.boxes[1:] and isinstance(beside.boxes[-2].shell, tree.Item)
    if line.kind == "row":
        boxes, place = beside.boxes, at + (side == "after" or beside.kind == "header")
    elif apart or beside.kind != "sentence":
        boxes, place = paragraph, _outside(lines, at, side, 0)
    elif in_an_item:
        boxes = (*beside.boxes[:-2], Box(beside.boxes[-2].shell), *paragraph)
        place = _outside(lines, at, side, len(beside.boxes) - 2)
    else:
        boxes, place = beside.boxes, at + (side == "after")
    lines.insert(place, replace(line, boxes=boxes))


def _outside(lines: Sequence[Line], at: int, side: str, depth: int) -> int:
    """The place just before or after the box that the line is in, at this depth."""
    box = lines[at].boxes[depth : depth + 1]
    members = [n for n, line in enumerate(lines) if box and box[0] in line.boxes] or [at]
    return max(1, members[0] if side == "before" else members[-1] + 1)


def _end_of_section(lines: Sequence[Line], at: int) -> int:
    return next((n for n in range(at + 1, len(lines)) if lines[n].kind == "section"), len(lines))
