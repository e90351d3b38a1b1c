"""Writes out the pages of a PDF or a scan as blocks of text, each with its place on the page."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby

from masthead.models.evidence import PageBox
from masthead.reading.layout.tables import TableRow, gather, joined, table_lines
from masthead.reading.passages import Block
from masthead.reading.pdf.geometry import Box
from masthead.reading.pdf.layout import PrintedPage, Prose
from masthead.reading.pdf.places import Frame
from masthead.reading.pdf.running_heads import RunningHeads
from masthead.reading.pdf.tables.captions import caption
from masthead.reading.pdf.tables.continued import CONTINUED, LongTable, has_header
from masthead.reading.pdf.tables.found import AlignedText, PageTable
from masthead.reading.pdf.wrapping import full_line, paragraphs

_FEW_LINES = 2
_FOOTNOTE = re.compile(r"[*†‡⁰¹²³⁴-⁹⁽]|\(\w\)|(?:Notes?|Sources?|See|The accompanying)\b|[注註]")

Numbered = tuple[int, Block]  # With the number of its page.


def page_blocks(pages: Sequence[PrintedPage]) -> list[Block]:
    writer = _Writer(pages)
    for page in pages:
        writer.add(page)
    return writer.blocks()


class _Writer:
    """Takes the pages in turn, since a table or its title may begin on the page before."""

    def __init__(self, pages: Sequence[PrintedPage]) -> None:
        self._heads = RunningHeads(pages)
        self._usual_line = full_line([line for page in pages for line in page.lines])
        self._pieces: list[Numbered | LongTable] = []
        self._open: LongTable | None = None  # The last table, which may go on.
        self._since: list[str] = []  # The last lines of prose, if they came after that table.
        self._since_page = 0
        self._tables = 0

    def add(self, page: PrintedPage) -> None:
        if self._ends_open_table(page):
            page = page._replace(parts=list(page.if_continued))
        for part in page.parts:
            if isinstance(part, Prose):
                self._add_prose(part, page)
            elif isinstance(part, AlignedText):
                self._add_aligned(part, page)
            else:
                self._add_table(part, page)

    def blocks(self) -> list[Block]:
        numbered: list[Numbered] = []
        for piece in self._pieces:
            if isinstance(piece, LongTable):
                self._tables += 1
                numbered += _table_blocks(piece, self._tables)
            else:
                numbered.append(piece)
        return [block for _, block in sorted(numbered, key=lambda each: each[0])]

    def _add_prose(self, prose: Prose, page: PrintedPage) -> None:
        if own := self._heads.without(prose.lines, page):
            self._since, self._since_page = own, page.frame.page
        # Beside a table, a running head or the table's title alone would be a useless passage.
        tables = [part for part in page.parts if not isinstance(part, Prose)]
        titles = [
            caption(self._heads.new(table.above, page), table.shared)
            for table in tables
            if isinstance(table, PageTable)
        ]
        new = self._heads.new(prose.lines, page)
        if not tables or any(all(line not in title for title in titles) for line in new):
            text = "\n\n".join(paragraphs(prose.lines, self._usual_line))
            self._add_block(page, text, prose.places.locate)

    def _add_aligned(self, text: AlignedText, page: PrintedPage) -> None:
        self._tables += 1
        lead = "\n".join([caption(self._heads.new(text.above, page), []), *text.header])
        for group in gather(TableRow(n, line, lead) for n, (line, _) in enumerate(text.lines)):
            place = _fixed((page.frame, text.lines[line.number][1]) for line in group)
            self._add_block(page, joined(group), place, self._tables)
        self._open, self._since = None, []

    def _add_table(self, table: PageTable, page: PrintedPage) -> None:
        if self._open and self._goes_on(self._open, table, page):
            self._open.extend(table, page.frame)
        else:
            from_last_page = self._since if self._since_page == page.frame.page - 1 else []
            title = caption(self._heads.new(table.above, page) or from_last_page, table.shared)
            if self._open and not self._since and self._open.last_page == page.frame.page:
                title = title or self._open.caption  # Two panels under one title.
            self._open = LongTable.of(table, page.frame, title)
            self._pieces.append(self._open)
        self._open.ocr |= page.by_ocr
        self._since = []

    def _ends_open_table(self, page: PrintedPage) -> bool:
        """Whether the few rows at the top of a page are the rest of the last table."""
        first = next((part for part in page.if_continued if not isinstance(part, Prose)), None)
        if not (self._open and isinstance(first, PageTable) and first.is_fragment):
            return False
        alike = len(first.edges) == len(self._open.first.edges)
        return (
            alike
            and not self._heads.without(first.above, page)
            and self._goes_on(self._open, first, page)
        )

    def _goes_on(self, last: LongTable, table: PageTable, page: PrintedPage) -> bool:
        """A footnote may stand between two parts of a table, but the title of another may not."""
        if not last.fits(table, page.frame):
            return False
        above = self._heads.without(table.above, page)
        if any(map(CONTINUED.search, above)) or (above and all(t in last.caption for t in above)):
            return True
        if not self._since:
            return True
        if self._since_page == page.frame.page:
            return False
        footnote = bool(_FOOTNOTE.match(self._since[0]) or CONTINUED.search(self._since[-1]))
        if has_header(table):
            return footnote and table.rows[0].cells == last.rows[0]
        return footnote or table.ruled or len(self._since) <= _FEW_LINES

    def _add_block(
        self,
        page: PrintedPage,
        text: str,
        locate: Callable[[str], tuple[PageBox, ...]],
        table: int | None = None,
    ) -> None:
        number = page.frame.page
        self._pieces.append((number, Block(text, f"page {number}", page.by_ocr, table, locate)))


def _table_blocks(table: LongTable, number: int) -> Iterator[Numbered]:
    first, last = table.places[0][0][0].page, table.last_page
    place = f"page {first}" if first == last else f"pages {first}-{last}"
    names = table.rows[0]
    lines = table_lines(
        table.rows,
        table.first.header_rows,
        caption=table.caption,
        place=f"{place} (OCR)" if table.ocr else place,
        # A header that repeats its first name may belong to two tables side by side.
        whole=not table.first.ruled and not (names[0] and names[0] in names[2:]),
    )

    def places(line: TableRow) -> list[tuple[Frame, Box]]:
        return table.places[max(line.number - 1, 0)]

    for page, on_page in groupby(lines, key=lambda line: places(line)[0][0].page):
        for group in gather(on_page):
            locate = _fixed(place for line in group for place in places(line))
            yield page, Block(joined(group), f"page {page}", table.ocr, number, locate)


def _fixed(places: Iterable[tuple[Frame, Box]]) -> Callable[[str], tuple[PageBox, ...]]:
    """For a block that is one passage: the same boxes, whatever text is asked for."""
    boxes: tuple[PageBox, ...] = ()
    for _, group in groupby(places, key=lambda place: place[0].page):
        frames, on_page = zip(*group, strict=True)
        boxes += frames[0].shown(on_page)
    return lambda _: boxes
