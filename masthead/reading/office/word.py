"""Word documents, with tracked changes accepted."""

from collections.abc import Iterator
from itertools import takewhile

from lxml.etree import _Element as Element

from masthead.reading.layout.fields import drawn_by_field
from masthead.reading.layout.flow import FlowTable, Part, as_text, chapters, margins
from masthead.reading.layout.sections import StyledText
from masthead.reading.layout.typography import Run, checkbox, shifted, typeset
from masthead.reading.office.archive import Package, is_on, setting, whole
from masthead.reading.office.drawings import framed
from masthead.reading.office.equations import linear
from masthead.reading.office.word_styles import WordStyles
from masthead.reading.passages import Content

_SIGNS = {"tab": " ", "ptab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
# Deleted text, formatting, and the second copy of a text box that is kept for old readers.
_SKIPPED = {"del", "moveFrom", "pPr", "rPr", "sdtPr", "rt", "Fallback"}
_WIDEST_MERGE = 63  # Word's own limit on columns.


def read(data: bytes) -> Content:
    package = Package(data)
    main = package.main("word/document.xml")
    document = _Document(package, main)
    blocks = chapters(document.body(package.xml(main)))
    edges = [*package.linked(main, "header"), *package.linked(main, "footer")]
    blocks += margins(part for name in edges for part in document.body(package.optional(name)))
    return package.content(blocks, document.notes)


def parts_in(package: Package, main: str, root: Element) -> Iterator[Part]:
    """The paragraphs and tables under `root`, in the styles of the `main` document."""
    return _Document(package, main).body(root)


class _Document:
    def __init__(self, package: Package, main: str) -> None:
        self.notes: list[str] = []
        self._package = package
        self._links = package.links(main)
        self._styles = WordStyles(package.first(main, "styles"), package.first(main, "numbering"))
        self._footnotes = {
            (note.tag, note.get("id")): note
            for kind in ("footnotes", "endnotes")
            for note in package.first(main, kind)
        }
        self._marks = 0
        self._cited: list[StyledText] = []
        self._fields: list[bool] = []  # For each open field, whether its code has ended.
        self._code = ""  # Of the field that is open.

    def body(self, root: Element) -> Iterator[Part]:
        """Each footnote follows the paragraph or table that cites it, to share its passage."""
        for part in self._parts(root):
            cited, self._cited = self._cited, []
            yield from (part, *cited)

    def _parts(self, parent: Element) -> Iterator[Part]:
        for child in _within(parent, "p", "tbl", "altChunk"):
            if child.tag == "tbl":
                yield self._table(child)
            elif child.tag == "altChunk":
                yield from self._imported(child)
            else:
                yield from self._paragraph(child)

    def _paragraph(self, paragraph: Element) -> Iterator[Part]:
        boxes: list[Part] = []
        text = typeset(self._runs(paragraph, setting(paragraph, "pPr/pStyle"), boxes)).strip()
        self._fields = [True] * len(self._fields)  # A field that never ends hides no more.
        if text or paragraph.find("pPr/rPr/del") is None:
            label = self._styles.label(paragraph)
            yield StyledText(text and label + text, self._styles.is_heading(paragraph))
        yield from boxes

    def _runs(self, parent: Element, style: str, boxes: list[Part]) -> Iterator[Run]:
        for child in _within(parent, "r", "oMath"):
            if child.tag == "oMath":
                yield Run(linear(child))
                continue
            look = self._styles.look(child, style)
            for item in child.iterchildren("*"):
                if item.tag == "fldChar":
                    yield Run(self._field(item), void=look.void)
                elif item.tag == "instrText":
                    self._code += item.text or ""
                elif all(self._fields) and not look.void and item.tag not in _SKIPPED:
                    yield from self._item(item, look, style, boxes)

    def _item(self, item: Element, look: Run, style: str, boxes: list[Part]) -> Iterator[Run]:
        if item.tag == "t" or item.tag in _SIGNS:
            yield look._replace(text=_SIGNS.get(item.tag) or item.text or "")
        elif item.tag == "sym":
            sign = chr(int(item.get("char") or "20", 16))
            yield look._replace(text=sign, font=item.get("font", ""))
        elif item.tag in ("footnoteReference", "endnoteReference"):
            yield Run(self._cite(item), "raised")
        elif item.tag == "ruby":
            yield from self._runs(item, style, boxes)
        else:
            for box in _within(item, "txbxContent"):
                boxes += self._parts(box)
            for graphic in _within(item, "graphicData"):
                boxes += framed(graphic, self._package, self._links, self.notes)

    def _field(self, mark: Element) -> str:
        """Follow a field's start, middle or end. Gives the text of fields that store no result."""
        kind = mark.get("fldCharType")
        self._fields = [*self._fields, False] if kind == "begin" else self._fields[:-1]
        self._fields += [True] * (kind == "separate")
        if (box := mark.find("ffData/checkBox")) is not None:
            ticked = box.find("checked")
            return checkbox(is_on(box.find("default") if ticked is None else ticked))
        choices = [entry.get("val", "") for entry in mark.iterfind("ffData/ddList/listEntry")]
        chosen = whole(setting(mark, "ffData/ddList/result"))
        code, self._code = self._code, ""
        return "".join(choices[chosen : chosen + 1]) or drawn_by_field(code)

    def _cite(self, reference: Element) -> str:
        note = self._footnotes.pop((reference.tag[: -len("Reference")], reference.get("id")), None)
        if note is None:
            return ""
        if reference.get("customMarkFollows") in ("1", "true"):
            mark = ""
        else:
            self._marks += 1
            mark = str(self._marks)
        text = f"{shifted(mark, 'raised', '')} {as_text(self._parts(note))}"
        self._cited.append(StyledText(text.strip()))
        return mark

    def _table(self, table: Element) -> FlowTable:
        lines = [row for row in _within(table, "tr") if row.find("trPr/del") is None]
        rows: list[list[list[Part]]] = []
        for line in lines:
            row: list[list[Part]] = [[] for _ in range(_count(line, "trPr/gridBefore", 0))]
            for cell in _within(line, "tc"):
                parts = list(self._parts(cell))
                if _continues(cell, "vMerge") and rows and len(rows[-1]) > len(row):
                    parts = rows[-1][len(row)]
                elif _continues(cell, "hMerge") and row:
                    parts = row[-1]
                row += [parts] * _count(cell, "tcPr/gridSpan", 1)
            rows.append(row)
        marked = takewhile(lambda line: is_on(line.find("trPr/tblHeader")), lines)
        return FlowTable(rows, len(list(marked)) or None)

    def _imported(self, chunk: Element) -> Iterator[Part]:
        """Read a whole file that a report generator put in the document for Word to convert."""
        from masthead.reading.documents import embedded

        if link := self._links.get(chunk.get("link")):
            blocks = embedded(link.part, self._package.read(link.part), self.notes)
            yield from (StyledText(block.text) for block in blocks)


def _within(parent: Element, *names: str) -> Iterator[Element]:
    """The outermost elements of these names, through wrappers such as content controls."""
    for child in parent.iterchildren("*"):
        if child.tag in names:
            yield child
        elif child.tag not in _SKIPPED and not _is_prompt(child):
            yield from _within(child, *names)


def _is_prompt(element: Element) -> bool:
    """Whether it is an empty field that shows words such as "Click here to enter text"."""
    empty = element.tag == "sdt" and is_on(element.find("sdtPr/showingPlcHdr"))
    return empty and element.find("sdtContent/tc") is None


def _continues(cell: Element, merge: str) -> bool:
    found = cell.find(f"tcPr/{merge}")
    return found is not None and found.get("val") != "restart"


def _count(element: Element, path: str, default: int) -> int:
    return max(default, min(whole(setting(element, path), default), _WIDEST_MERGE))
