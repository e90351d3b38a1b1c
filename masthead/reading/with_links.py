"""A Word file or a web page as Markdown that keeps its links, so that its claims can be checked."""

import posixpath
import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import PurePosixPath
from urllib.parse import quote

from lxml import etree
from lxml.etree import _Element as Element
from lxml.html import HTMLParser, document_fromstring

from masthead.errors import Unreadable
from masthead.phrases import Phrase
from masthead.reading.documents import SUFFIXES, parsing
from masthead.reading.layout.flow import FlowTable, Part, as_text
from masthead.reading.layout.sections import StyledText
from masthead.reading.office import word
from masthead.reading.office.archive import Package
from masthead.reading.text.plain_text import decode
from masthead.reasons import PASSWORD

WORD_SUFFIXES = frozenset({".docx", ".docm"})
_PAGE_SUFFIXES = frozenset({".html", ".htm", ".xhtml"})
_OTHER_FORMATS = SUFFIXES - {".md", ".markdown", ".txt"}

_WEB = re.compile(r"https?://", re.IGNORECASE)
_LINK_FIELD = re.compile(r'\s*HYPERLINK\s+"?(https?://[^"\s]+)', re.IGNORECASE)
_BULLET = re.compile(r"^[•◦▪·‣] *")
_TAG = re.compile(r"<(?=[A-Za-z/!])")
_LINE_BREAK = "\0"  # Parsed HTML has none of these, and its own line ends are only spaces.
_UNSEEN = ("head", "script", "style", "template", "svg", "nav")
_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_BLOCKS = ("p", "div", "li", "blockquote", "dd", "dt", "caption", "figcaption", "section", "pre")


def markdown_of(name: str, data: bytes) -> str:
    """Raises Unreadable, with the cause. A name that says nothing of the format means text."""
    suffix = PurePosixPath(name).suffix.lower()
    with parsing(suffix[1:].upper()):
        if suffix in WORD_SUFFIXES:
            return _written(_word_parts(data))
        if suffix in _PAGE_SUFFIXES:
            return _written(_page_parts(data))
        if suffix in _OTHER_FORMATS:
            reason = "It is not Markdown, text, HTML or DOCX. Save it as one of those."
            raise Unreadable(Phrase("not_a_report", reason))
        return decode(data)


def _written(parts: Iterable[Part]) -> str:
    def block(part: Part) -> str:
        if isinstance(part, StyledText):
            return "## " * part.heading + _BULLET.sub("- ", part.text)
        rows = [[" ".join(as_text(cell).split()) for cell in row] for row in part.rows if row]
        if len(rows) < 2:  # It only lays out the page.
            return _written(each for row in part.rows for cell in row for each in cell)
        width = max(map(len, rows))
        rows = [rows[0] + [""] * (width - len(rows[0])), ["---"] * width, *rows[1:]]
        escaped = ([cell.replace("|", "\\|") for cell in row] for row in rows)
        return "\n".join(f"| {' | '.join(row)} |" for row in escaped)

    blocks = (block(part).strip() for part in parts)
    return "\n\n".join(_TAG.sub("&lt;", each) for each in blocks if each.strip("#- "))


def _link_end(address: str) -> str:
    return f"]({quote(address.strip(), safe=':/?#@!$&*+,;=%~')})"


def _word_parts(data: bytes) -> Iterator[Part]:
    if "EncryptedPackage".encode("utf-16-le") in data:
        raise Unreadable(PASSWORD)
    package = Package(data)
    main = package.main("word/document.xml")
    yield from word.parts_in(package, main, _with_links_spelled(package, main))
    for kind in ("footnotes", "endnotes"):
        for name in package.linked(main, kind):
            for note in _with_links_spelled(package, name):
                if text := " ".join(as_text(word.parts_in(package, main, note)).split()):
                    yield StyledText(f"[^{note.tag[0]}{note.get('id')}]: {text}")


def _with_links_spelled(package: Package, name: str) -> Element:
    """A part of a Word file, in whose text the links and note marks stand as in Markdown."""
    folder, file = posixpath.split(name)
    listed = package.optional(posixpath.join(folder, "_rels", f"{file}.rels"))
    root = package.xml(name)
    _spell_links(root, {link.get("Id"): link.get("Target", "") for link in listed})
    _spell_link_fields(root)
    for mark in list(root.iter("footnoteReference", "endnoteReference")):
        mark.tag, mark.text = "t", f"[^{mark.tag[0]}{mark.get('id')}]"
    for raised in root.xpath(".//r[t[starts-with(., '[^')]]/rPr"):
        raised.clear()
    return root


def _run(text: str) -> Element:
    run = etree.Element("r")
    etree.SubElement(run, "t").text = text
    return run


def _spell_links(root: Element, targets: Mapping[str, str]) -> None:
    for link in list(root.iter("hyperlink", "fldSimple")):
        field = _LINK_FIELD.match(link.get("instr", ""))
        address = field[1] if field else targets.get(link.get("link"), "")
        if _WEB.match(address):
            link.insert(0, _run("["))
            link.append(_run(_link_end(address)))


def _spell_link_fields(root: Element) -> None:
    """Word also keeps links as fields, whose code and words lie between three marks."""
    codes: list[str] = []  # Of the fields that are open.
    for item in list(root.iter("fldChar", "instrText")):
        kind = item.get("fldCharType")
        if kind == "begin":
            codes.append("")
        elif codes and item.tag == "instrText":
            codes[-1] += item.text or ""
        elif codes and (link := _LINK_FIELD.match(codes.pop() if kind == "end" else codes[-1])):
            if kind == "end":
                item.addprevious(_run(_link_end(link[1]))[0])
            else:
                item.addnext(_run("[")[0])


def _page_parts(data: bytes) -> Iterator[Part]:
    markup = decode(data, "text/html")
    root = document_fromstring(markup.encode(), HTMLParser(encoding="utf-8", remove_comments=True))
    for unseen in list(root.iter(*_UNSEEN)):
        unseen.drop_tree()
    return _flow(root)


def _flow(element: Element, label: str = "") -> Iterator[Part]:
    """The paragraphs and tables in an element. The first paragraph begins with `label`."""
    line = ""
    for piece in [*_pieces(element), StyledText("")]:
        if isinstance(piece, str):
            line += piece
            continue
        lines = (" ".join(each.split()) for each in line.split(_LINE_BREAK))
        if words := "\n".join(lines).strip():
            yield StyledText(label + words, element.tag in _HEADINGS)
            label = ""
        if isinstance(piece, FlowTable):
            yield piece
        elif piece.text:
            yield piece._replace(text=label + piece.text)
            label = ""
        line = ""


def _pieces(element: Element) -> Iterator[str | Part]:
    """Running text as strings, and whatever interrupts it as parts."""
    yield element.text or ""
    start = element.get("start", "")
    number = int(start) if start.isdecimal() else 1
    for child in element:
        if child.tag == "table":
            rows = child.xpath("./tr | ./*/tr")
            yield FlowTable([[list(_flow(cell)) for cell in row.xpath("td | th")] for row in rows])
        elif child.tag == "li":
            yield from _flow(child, f"{number}. " if element.tag == "ol" else "- ")
            number += 1
        elif child.tag in _BLOCKS or child.tag in _HEADINGS:
            yield from (StyledText(""), *_flow(child))
        elif child.tag == "a" and not child.xpath(".//p | .//div | .//table"):
            yield _link(child)
        elif child.tag == "br":
            yield _LINE_BREAK
        else:
            yield from _pieces(child)
        yield child.tail or ""


def _link(anchor: Element) -> str:
    words, address = anchor.text_content(), anchor.get("href", "").strip()
    if _WEB.match(address):
        return f"[{words}{_link_end(address)}"
    # A number that leads to the page's own list of references.
    return f"[{words.strip()}]" if words.strip().isdecimal() else str(words)
