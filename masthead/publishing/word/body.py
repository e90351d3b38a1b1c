"""The document's blocks as WordprocessingML."""

from collections.abc import Callable, Iterable
from itertools import count

from masthead.models.tree import Math, Text
from masthead.publishing.elements import (
    Block,
    BlockQuote,
    Caption,
    ChartBlock,
    Code,
    Contents,
    Document,
    Heading,
    Inline,
    Inset,
    Listing,
    NoteDefinition,
    Paragraph,
    Rule,
    Table,
    plain,
)
from masthead.publishing.layout import SHORT_TABLE, grid_of
from masthead.publishing.word.numbering import INDENT, Numbering
from masthead.publishing.word.spans import END_OF_FIELD, Runs, bookmark_name, field

_PARAGRAPHS = {"note": "Note", "reference": "Bibliography"}
_PANELS = {"findings": "PanelHeading", "limits": "PanelHeading", "gaps": "WarningHeading"}
_RULE = '<w:pBdr><w:bottom w:val="single" w:sz="4" w:space="1" w:color="C5CCD4"/></w:pBdr>'
_IN_FOOTNOTES = ("evidence", "notes")
_KEEP = "<w:keepNext/>"
_ABOVE_A_CREDIT = '<w:spacing w:before="60"/>'


class Body:
    def __init__(
        self,
        document: Document,
        runs: Runs,
        styles: dict[str, str],
        numbering: Numbering,
        width: int,
        embed: Callable[[ChartBlock], str],
    ) -> None:
        """`width` is the text's, in twentieths of a point. `embed` gives a figure's run."""
        self._document = document
        self._language = document.report.language
        self._runs = runs
        self._styles = styles
        self._numbering = numbering
        self._width = width
        self._embed = embed
        self._bookmarks = count(1)

    def write(self) -> str:
        document = self._document
        head = {
            "Kicker": document.kicker,
            "Title": document.title,
            "Subtitle": document.reading,
            "Date": document.dateline,
        }
        lines = (self._line(style, [Text(text)]) for style, text in head.items() if text)
        return "".join(lines) + self._blocks(document.blocks, "BodyText", 0)

    def _paragraph(self, style: str, content: str, settings: str = "") -> str:
        name = self._styles[style]
        return f'<w:p><w:pPr><w:pStyle w:val="{name}"/>{settings}</w:pPr>{content}</w:p>'

    def _line(self, style: str, runs: list[Inline], settings: str = "", anchor: str = "") -> str:
        content = self._runs.write(runs)
        if anchor:
            number = next(self._bookmarks)
            start = f'<w:bookmarkStart w:id="{number}" w:name="{bookmark_name(anchor)}"/>'
            content = f'{start}{content}<w:bookmarkEnd w:id="{number}"/>'
        return self._paragraph(style, content, settings)

    def _blocks(self, blocks: Iterable[Block], style: str, depth: int) -> str:
        return "".join(self._block(block, style, depth) for block in blocks)

    def _block(self, block: Block, style: str, depth: int) -> str:
        indent = f'<w:ind w:left="{INDENT * min(depth, 9)}"/>' if depth else ""
        match block:
            case Paragraph():
                style, keep = _PARAGRAPHS.get(block.style, style), _KEEP * block.is_lead_in
                return self._line(style, block.runs, keep + indent, block.anchor)
            case Heading():
                return self._line(
                    f"Heading{max(1, block.level - 1)}", block.runs, anchor=block.anchor
                )
            case Listing():
                return self._listing(block, style, depth)
            case Table():
                return self._caption(block.caption, "Table") + self._table(block)
            case Code():
                return self._line("CodeBlock", [Text(block.text)], indent)
            case BlockQuote() | NoteDefinition():
                return self._blocks(block.blocks, "Quote", depth)
            case Rule():
                return self._paragraph("BodyText", "", _RULE)
            case Math():
                xml = self._runs.run(block)
                is_equation = xml.startswith("<m:")
                return self._paragraph(
                    style, f"<m:oMathPara>{xml}</m:oMathPara>" if is_equation else xml
                )
            case ChartBlock():
                caption = self._caption(block.caption, "Figure")
                chart = self._paragraph("Normal", self._embed(block), _KEEP)
                return caption + chart + self._line("Note", block.credit)
            case Contents():
                return self._contents(block)
            case Inset():
                return self._part(block, style)

    def _caption(self, caption: Caption | None, series: str) -> str:
        """A caption that Word numbers itself, so the numbers stay right when one is added."""
        if not caption:
            return ""
        before, after = (self._runs.text(Text(text)) for text in caption.name.split("{}"))
        number = field(rf"SEQ {series} \* ARABIC") + self._runs.text(Text(str(caption.number)))
        title = self._runs.text(Text(caption.title))
        return self._paragraph("Caption", before + number + END_OF_FIELD + after + title)

    def _part(self, part: Inset, style: str) -> str:
        if part.kind in _IN_FOOTNOTES:
            return ""
        title = (
            self._line(_PANELS.get(part.kind, "TOCHeading"), [Text(part.title)])
            if part.title
            else ""
        )
        is_panel = part.kind in _PANELS or part.kind == "about"
        style = "FrontMatter" if part.kind == "front" else "PanelText" if is_panel else style
        xml = title + self._blocks(part.blocks, style, 0)
        if part.kind != "contents":
            return xml
        gallery = '<w:docPartGallery w:val="Table of Contents"/><w:docPartUnique/>'
        return (
            f"<w:sdt><w:sdtPr><w:docPartObj>{gallery}</w:docPartObj></w:sdtPr>"
            f"<w:sdtContent>{xml}</w:sdtContent></w:sdt>"
        )

    def _contents(self, contents: Contents) -> str:
        """The contents as links. Only Word knows its page breaks, so it adds the numbers on F9."""
        left_out = [
            part.blocks[0]
            for part in self._document.blocks
            if isinstance(part, Inset) and part.kind in _IN_FOOTNOTES
        ]
        headings = [heading for heading in contents.headings if heading not in left_out]
        entries = [
            f'<w:hyperlink w:anchor="{bookmark_name(heading.anchor)}">'
            f"{self._runs.text(Text(plain(heading.runs)))}</w:hyperlink>"
            for heading in headings
        ]
        deepest = max(heading.level for heading in headings) - 1
        entries[0] = field(rf'TOC \o "1-{deepest}" \h \z') + entries[0]
        entries[-1] += END_OF_FIELD
        return "".join(
            self._paragraph(f"TOC{heading.level - 1}", entry, _KEEP * (entry is not entries[-1]))
            for heading, entry in zip(headings, entries, strict=True)
        )

    def _listing(self, listing: Listing, style: str, depth: int) -> str:
        parts, expected, settings = [], None, ""
        for item in listing.items:
            if not settings or item.number != expected:
                settings = self._numbering.start(item.number, depth)
            expected = None if item.number is None else item.number + 1
            own = "ListBullet" if item.number is None else "ListNumber"
            first, rest = Paragraph([]), item.blocks
            if rest and isinstance(rest[0], Paragraph):
                first, rest = rest[0], rest[1:]
            parts.append(
                self._line(
                    own if style == "BodyText" else style, first.runs, settings, first.anchor
                )
            )
            parts.append(self._blocks(rest, style, depth + 1))
        return "".join(parts)

    def _table(self, table: Table) -> str:
        grid = grid_of(table, self._language)
        widths = [round(share * grid.breadth * self._width) for share in grid.shares]
        points = grid.points - 0.5
        rows = []
        for number, row in enumerate(grid.rows):
            # A short table stays on one page, and a long one leaves no row alone.
            keep = _KEEP * (
                number < len(grid.rows) - 1 and (len(grid.rows) <= SHORT_TABLE or number < 2)
            )
            cells = (
                f'<w:tc><w:tcPr><w:tcW w:w="{width}" w:type="dxa"/></w:tcPr>'
                + self._paragraph(
                    "TableText" if number else "TableHeading",
                    self._runs.write(cell, points),
                    f'{keep}<w:jc w:val="{alignment}"/>',
                )
                + "</w:tc>"
                for cell, width, alignment in zip(row, widths, grid.alignments, strict=True)
            )
            header = "" if number else "<w:tblHeader/>"
            rows.append(f"<w:tr><w:trPr><w:cantSplit/>{header}</w:trPr>{''.join(cells)}</w:tr>")
        columns = "".join(f'<w:gridCol w:w="{width}"/>' for width in widths)
        # A table has no space after it, and two in a row would merge.
        gap = self._paragraph("Normal", "", '<w:spacing w:line="160" w:lineRule="exact"/>')
        return (
            f'<w:tbl><w:tblPr><w:tblStyle w:val="{self._styles["ReportTable"]}"/>'
            f'<w:tblW w:w="{grid.breadth * 5000:.0f}" w:type="pct"/><w:tblLayout w:type="fixed"/>'
            '<w:tblLook w:val="0420" w:firstRow="1" w:noVBand="1"/></w:tblPr>'
            f"<w:tblGrid>{columns}</w:tblGrid>{''.join(rows)}</w:tbl>"
            + (self._line("Note", table.credit, _ABOVE_A_CREDIT) if table.credit else gap)
        )
