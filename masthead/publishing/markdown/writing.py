"""The Markdown format, for GitHub and for editing. Comments fence what `render` will make anew."""

import re
import unicodedata
from collections.abc import Iterable
from itertools import groupby, pairwise

from masthead.models.tree import Marker, Math, Text
from masthead.publishing.elements import (
    Block,
    BlockQuote,
    ChartBlock,
    Citation,
    Code,
    Contents,
    Document,
    Footnote,
    Heading,
    Inline,
    Inset,
    Item,
    Listing,
    NoteDefinition,
    Paragraph,
    Plot,
    Rule,
    Table,
    plain,
)
from masthead.publishing.layout import ROW_LINK
from masthead.publishing.markdown.fences import FENCE, fenced
from masthead.publishing.markdown.stamps import stamp
from masthead.text import one_line

_LABEL = r"\d{1,3}(?:, [\w .,、–]{1,200})?\]"  # What follows the "[" of a citation.
_SPECIAL = re.compile(rf"[\\`*<$~]|\[(?!{_LABEL}(?![(:]))|&(?=#?\w+;)|(?<![^\W_])_|_(?![^\W_])")
_BLOCK_START = re.compile(r"^(\d{1,9}(?=[.)](?:\s|$))|(?=[#>=|]|[-+](?:[-\s]|$)))")
_RULERS = {"": "---", "left": ":--", "center": ":-:", "right": "--:"}


def render(document: Document) -> bytes:
    notes = (document.reading, document.dateline)
    byline = [Text(document.mark, bold=True), *(Text(note, italic=True) for note in notes)]
    parts = [
        write([Heading(1, [Text(document.title)])]),
        fenced("byline", write(Paragraph([line]) for line in byline if line.text)),
        write(document.blocks),
    ]
    text = "\n\n".join(filter(None, parts))
    if document.report.run_id:
        pieces = FENCE.split(text)
        generated = (part for name, part in zip(pieces[1::2], pieces[2::2], strict=True) if name)
        text += "\n\n" + stamp(document.report, generated)
    return (text + "\n").encode()


def write(blocks: Iterable[Block]) -> str:
    return "\n\n".join(filter(None, map(_block, blocks)))


def write_line(runs: Iterable[Inline]) -> str:
    pieces: list[Inline | str] = []
    for link, group in groupby(runs, lambda run: run.link if isinstance(run, Text) else ""):
        if link:
            pieces.append(_link([run for run in group if isinstance(run, Text)], link))
        else:
            pieces.extend(group)
    return _joined(pieces)


def _block(block: Block) -> str:
    match block:
        case Paragraph():
            text = _BLOCK_START.sub(r"\1\\", write_line(block.runs).strip())
            anchors = filter(None, (block.anchor, *block.further_anchors))
            text = "".join(f'<a id="{anchor}"></a>' for anchor in anchors) + text
            return f"> {text}" if block.style == "excerpt" else text
        case Heading():
            return f"{'#' * block.level} " + re.sub(r"#$", r"\\#", write_line(block.runs))
        case Listing():
            return "\n".join(map(_item, block.items))
        case Table():
            rows = [[_cell(cell) for cell in row] for row in block.rows]
            rows.insert(1, [_RULERS[alignment] for alignment in block.alignments])
            table = "\n".join(f"| {' | '.join(row)} |" for row in rows)
            if block.credit:
                table += "\n\n" + fenced("credit", write([Paragraph(block.credit)]))
            if not block.caption:
                return table
            caption = write([Paragraph([Text(str(block.caption), bold=True)])])
            return (
                f"{caption if block.caption.is_written else fenced('caption', caption)}\n\n{table}"
            )
        case Code():
            fence = _backticks(block.text, 3)
            return f"{fence}{block.language.replace('`', '')}\n{block.text}\n{fence}"
        case BlockQuote():
            return "\n".join(f"> {line}".rstrip() for line in write(block.blocks).split("\n"))
        case Rule():
            return "***"
        case Math():
            return f"$$\n{_tex(block.tex)}\n$$"
        case NoteDefinition():
            return _hanging(f"[^{block.label}]: ", write(block.blocks), 4)
        case ChartBlock():
            title = Paragraph([Text(str(block.caption), bold=True)])
            charts = (chart for plot in block.plots for chart in _mermaid(plot))
            return fenced(f"chart-{block.index}", write([title, *charts, Paragraph(block.credit)]))
        case Contents():
            top = block.headings[0].level
            return "\n".join(
                "  " * (h.level > top) + f"- {_link([Text(plain(h.runs))], f'#{h.anchor}')}"
                for h in block.headings
            )
        case Inset():
            return _part(block)


def _cell(runs: list[Inline]) -> str:
    """A cell's Markdown, with a space that keeps its citation apart from a figure."""
    if (
        len(runs) > 1
        and isinstance(last := runs[-1], Citation)
        and plain(last.labels)[:1] in "["
        and (last.labels or last.said_below)
    ):
        runs = [*runs[:-1], Text(" "), last]
    return write_line(runs).replace("|", r"\|")


def _part(part: Inset) -> str:
    if part.kind == "notes":
        notes = [note.runs[1:] for note in part.blocks if isinstance(note, Paragraph)]
        return write(NoteDefinition(str(n), [Paragraph(runs)]) for n, runs in enumerate(notes, 1))
    title = Paragraph([Text(part.title, bold=True)])
    if part.kind == "findings":
        return f"{fenced('label', write([title]))}\n\n{write(part.blocks)}"
    blocks = [title, *part.blocks]
    return fenced(
        part.kind, write([BlockQuote(blocks)] if part.kind in ("gaps", "limits") else blocks)
    )


def _item(item: Item) -> str:
    bullet = "- " if item.number is None else f"{item.number}. "
    text = ""
    for block in item.blocks:
        is_tight = isinstance(block, Listing) and block.items[0].number in (None, 1)
        text += ("" if not text else "\n" if is_tight else "\n\n") + _block(block)
    return _hanging(bullet, text, len(bullet))


def _hanging(lead: str, text: str, indent: int) -> str:
    return lead + re.sub(r"\n(?=.)", "\n" + " " * indent, text)


def _mermaid(plot: Plot) -> list[Code]:
    """One chart for each series, since Mermaid has no legend and lays bars over each other."""

    def quoted(text: str) -> str:
        return '"' + re.sub(r'["<>`\\]|%%', " ", one_line(text)) + '"'

    charts = []
    # Mermaid spaces its points evenly, which would bend a line through uneven years.
    kind = plot.kind if plot.steps[-1] < len(plot.steps) else "bar"
    for series in plot.series:
        points = [(a, b) for a, b in zip(plot.labels, series.values, strict=True) if b is not None]
        values = [value for _, value in points]
        name = f"{series.name}, {plot.measure}" if series.name not in plot.measure else plot.measure
        low, high = min(0, *values), max(0, *values)
        lines = (
            "xychart-beta",
            f"  x-axis [{', '.join(quoted(label) for label, _ in points)}]",
            f"  y-axis {quoted(name.rstrip(', '))} {_decimal(low)} --> {_decimal(high * 1.1)}",
            f"  {kind} [{', '.join(map(_decimal, values))}]",
        )
        charts.append(Code("\n".join(lines), "mermaid"))
    return charts


def _decimal(value: float) -> str:
    return f"{value:.6f}".rstrip("0").rstrip(".")


def _link(runs: list[Text], address: str) -> str:
    if runs == [Text(address, link=address)]:
        return f"<{address}>"
    label = _joined(list(runs), in_link=True)
    return f"[{label}]({re.sub(r'[()]', lambda bracket: f'%{ord(bracket[0]):X}', address)})"


def _joined(pieces: list[Inline | str], in_link: bool = False) -> str:
    parts: list[str] = []
    for before, piece in pairwise(["", *pieces]):
        match piece:
            case Text():
                part = _text(piece, in_link)
                # Emphasis that closes and at once reopens would show its stars.
                marks = _opening(piece)
                continues = isinstance(before, Text) and marks == _opening(before)
                if continues and part.startswith(marks) and parts[-1].endswith(marks[::-1]):
                    parts[-1], part = parts[-1].removesuffix(marks[::-1]), part.removeprefix(marks)
            case Math():
                part = _tex(piece.tex).join(["$$" if piece.display else "$"] * 2)
            case Marker():
                part = f"[^{piece.label}]"
            case Footnote():
                part = f"[^{piece.number}]"
            case Citation():
                labels = "".join(_link([text], text.link) for text in piece.labels)
                tag = piece.tag and Text(f" {piece.tag.text}", italic=len(piece.tag.text) > 1)
                part = labels + (_link([tag], piece.tag.link) if tag and piece.tag else "")
                # These keep each row's passages within reach of `render` and `check`.
                part += "".join(_link([Text(ROW_LINK)], link) for link in piece.said_below)
            case str():
                part = piece
        # "!" before a link would make it a picture, and "(" after a bracket would make a link.
        if parts and part.startswith("[") and parts[-1].endswith("!") and part[1:2] != "^":
            parts[-1] = parts[-1][:-1] + r"\!"
        if parts and part.startswith(("(", ":")) and parts[-1].endswith("]"):
            part = "\\" + part
        parts.append(part)
    return "".join(parts)


def _opening(run: Text) -> str:
    return "~~" * run.struck + ("*" * (2 * run.bold + run.italic) or "**" * run.marked)


def _text(run: Text, in_link: bool) -> str:
    opening = _opening(run)
    if run.code:
        fence = _backticks(run.text, 1)
        pad = " " if "`" in run.text else ""
        return f"{opening}{fence}{pad}{run.text}{pad}{fence}{opening[::-1]}"
    start, end = 0, len(run.text)
    # Emphasis that ends in a space, or in punctuation before a letter, is not emphasis on GitHub.
    while opening and start < end and _is_edge(run.text[start]):
        start += 1
    while opening and start < end and _is_edge(run.text[end - 1]):
        end -= 1
    before, core, after = (
        _escaped(text, in_link) for text in (run.text[:start], run.text[start:end], run.text[end:])
    )
    return f"{before}{opening}{core}{opening[::-1]}{after}" if core else before + after


def _is_edge(character: str) -> bool:
    is_wide = unicodedata.east_asian_width(character) in "WF"
    return character.isspace() or (is_wide and unicodedata.category(character)[0] == "P")


def _escaped(text: str, in_link: bool) -> str:
    text = _SPECIAL.sub(r"\\\g<0>", text)
    if in_link:
        text = re.sub(rf"(\[{_LABEL})|\]", lambda found: found[1] or "&#93;", text)
    return text.replace("\n", "<br>")


def _tex(tex: str) -> str:
    """Adds spaces, since a viewer without math would take `<b` for a tag."""
    return re.sub(r"<(?=[A-Za-z/!?])|!(?=\[)|\](?=\()", r"\g<0> ", tex)


def _backticks(text: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])
