"""PowerPoint: each slide's text, tables, charts, diagrams and speaker's notes."""

from collections.abc import Iterator

from lxml.etree import _Element as Element

from masthead import reasons
from masthead.reading.layout.flow import FlowTable, Part, as_text
from masthead.reading.layout.numbering import ListCounter, ListLevel
from masthead.reading.layout.sections import StyledText
from masthead.reading.office.archive import Package, setting, whole
from masthead.reading.office.charts import drawn_text
from masthead.reading.office.drawings import framed
from masthead.reading.office.equations import linear
from masthead.reading.passages import Block, Content

_SAMPLES = {"alphaLc": "a", "alphaUc": "A", "romanLc": "i", "romanUc": "I", "ea1": "一"}
_SAMPLES |= {"circleNum": "①"}
_LABELS = {"ParenBoth": "({})", "ParenR": "{})", "Plain": "{}"}
_DEEPEST_LEVEL = 8


def read(data: bytes) -> Content:
    package = Package(data)
    main = package.main("ppt/presentation.xml")
    links = package.links(main)
    blocks: list[Block] = []
    notes: list[str] = []
    for number, entry in enumerate(package.xml(main).iterfind("sldIdLst/sldId"), 1):
        name = link.part if (link := links.get(entry.get("link"))) else ""
        slide = package.optional(name)
        if not len(slide):
            notes.append(reasons.DAMAGED_SLIDE.format(number=number))
        place = f"slide {number}" + (" (hidden)" if slide.get("show") in ("0", "false") else "")
        blocks.append(Block(as_text(_slide(package, name, slide, notes), place), place))
    return package.content(blocks, notes)


def _slide(package: Package, name: str, slide: Element, notes: list[str]) -> Iterator[Part]:
    links = package.links(name)
    for shape in sorted(_shapes(slide), key=lambda shape: not _is_title(shape)):
        if shape.tag == "sp":
            yield StyledText(_text(shape), heading=_is_title(shape))
        for graphic in shape.iterfind("graphic/graphicData"):
            yield from map(_table, graphic.iterfind("tbl"))
            yield from framed(graphic, package, links, notes)
    for shape in _shapes(package.first(name, "notesSlide")):
        if setting(shape, "*/nvPr/ph", "type") == "body":
            yield StyledText(_text(shape))


def _shapes(parent: Element) -> Iterator[Element]:
    for child in parent.iterchildren("*"):
        if setting(child, "*/cNvPr", "hidden") in ("1", "true") and child.tag != "spTree":
            continue
        if child.tag in ("sp", "graphicFrame"):
            yield child
        elif child.tag != "Fallback":  # A second copy, for older programs.
            yield from _shapes(child)


def _is_title(shape: Element) -> bool:
    return setting(shape, "*/nvPr/ph", "type") in ("title", "ctrTitle")


def _text(holder: Element) -> str:
    lines = []
    counter = ListCounter()
    for paragraph in holder.findall("txBody/p"):
        for equation in list(paragraph.iter("oMath")):
            text = linear(equation)
            equation.clear()
            equation.tag = "r"
            equation.append(equation.makeelement("t"))
            equation[0].text = text
        if text := drawn_text(paragraph):
            lines.append(_label(paragraph, counter) + text)
    return "\n".join(lines)


def _label(paragraph: Element, counter: ListCounter) -> str:
    depth = min(whole(setting(paragraph, "pPr", "lvl")), _DEEPEST_LEVEL)
    kind = setting(paragraph, "pPr/buAutoNum", "type")
    if not kind:
        counter.leave(depth)
        return ""
    sample = next((sample for name, sample in _SAMPLES.items() if kind.startswith(name)), "1")
    label = next((label for name, label in _LABELS.items() if kind.endswith(name)), "{}.")
    start = whole(setting(paragraph, "pPr/buAutoNum", "startAt"), 1)
    level = ListLevel(label.format(f"%{depth + 1}"), sample, start)
    return counter.next([level] * (depth + 1), depth)


def _table(table: Element) -> FlowTable:
    rows: list[list[list[Part]]] = []
    for line in table.iterfind("tr"):
        row: list[list[Part]] = []
        for cell in line.iterfind("tc"):
            if cell.get("hMerge") in ("1", "true") and row:
                row.append(row[-1])
            elif cell.get("vMerge") in ("1", "true") and rows and len(rows[-1]) > len(row):
                row.append(rows[-1][len(row)])
            else:
                row.append([StyledText(_text(cell))])
        rows.append(row)
    return FlowTable(rows)
