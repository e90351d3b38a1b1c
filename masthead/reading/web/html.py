"""HTML: the main text of a web page, or all the text of a user's file."""

import re
import warnings
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import islice

from lxml import etree
from lxml.html import HtmlElement, HTMLParser, document_fromstring

from masthead import reasons
from masthead.errors import NeedsScripts, Unreadable
from masthead.reading.layout.sections import StyledText, sections
from masthead.reading.passages import TINY_TOKENS, Content
from masthead.reading.text.plain_text import decode
from masthead.reading.web import scripted
from masthead.reading.web.html_styles import apply_styles, write_generated
from masthead.reading.web.html_tables import (
    BREAKS,
    HEADINGS,
    flat_text,
    holds_data,
    unmerge_all,
    written_rows,
)
from masthead.reading.web.metadata import declared

with warnings.catch_warnings():
    warnings.filterwarnings("ignore", "SOCKS support")  # About its downloader, which is not used.
    import trafilatura

MAX_ELEMENTS = 20_000

_UNSEEN = ("script", "style", "template", "svg", "nav", "button", "select", "noscript", "iframe")
_PRONUNCIATION = ("rt", "rp")  # Pinyin or kana above a word, which would split it.
# E-books close these tags as XML does. An HTML parser would put all that follows inside them.
_SELF_CLOSED = re.compile(r"<(title|script|style|a|span|div)\b([^<>]*)/>")
_THIN_CHARACTERS = 200
_LEAST_WITHOUT_SCRIPTS = 500  # Characters.
_TABLE = "MastheadTable"
_STAND_IN = re.compile(rf"{_TABLE}(\d+) .*?(?:{_TABLE}End|$)")


def read_web_page(text: str) -> Content:
    """Raises NeedsScripts for a page that shows its text only after running them."""
    tree = _parse(text)
    about = declared(tree)
    etree.strip_elements(tree, "svg", "select", *_PRONUNCIATION, with_tail=False)
    has_scripts = tree.find(".//script") is not None
    if _shorten(tree):
        about = replace(about, note=reasons.FIRST_ELEMENTS.format(count=MAX_ELEMENTS))
    apply_styles(tree, None)
    scripted.mark_unfilled(tree)
    unmerge_all(tree)
    tables = _set_tables_aside(tree)
    body = _main_text(tree)
    found = () if body is None else _paragraphs(body, tables)
    paragraphs = [p for p in found if p.text and not (p.heading and p.text == about.title)]
    filled = sum(len(p.text) for p in paragraphs if scripted.UNFILLED not in p.text)
    has_gaps = any(scripted.UNFILLED in p.text for p in paragraphs)
    if (has_scripts and not filled) or (has_gaps and filled < _LEAST_WITHOUT_SCRIPTS):
        raise NeedsScripts(reasons.NEEDS_SCRIPTS)
    return _with_text(about, paragraphs, TINY_TOKENS)


def read(data: bytes) -> Content:
    return whole_page(decode(data, "text/html"))


def whole_page(text: str, stylesheet: Callable[[str], str] = lambda _: "") -> Content:
    """A user's file is read whole: nothing in it may be dropped as probable boilerplate."""
    tree = _parse(_SELF_CLOSED.sub(r"<\1\2></\1>", text))
    about = declared(tree)
    apply_styles(tree, stylesheet)
    scripted.mark_unfilled(tree)
    write_generated(tree)
    etree.strip_elements(tree, "head", *_UNSEEN, *_PRONUNCIATION, with_tail=False)
    unmerge_all(tree)
    return _with_text(about, list(_paragraphs(tree)))


def _parse(text: str) -> HtmlElement:
    parser = HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    try:
        return document_fromstring(text.encode(), parser)
    except etree.LxmlError:
        raise Unreadable(reasons.NO_TEXT) from None


def _shorten(tree: HtmlElement) -> bool:
    """Drop the end of a huge page: extraction takes more than linear time in its elements."""
    last = next(islice(tree.iter(), MAX_ELEMENTS, None), None)
    if last is None:
        return False
    for element in (last, *last.iterancestors()):
        element.tail = None
        for later in list(element.itersiblings()):
            element.getparent().remove(later)
    del last[:]
    return True


def _set_tables_aside(tree: HtmlElement) -> list[HtmlElement]:
    """Replace each table of data by a numbered paragraph with its words.

    trafilatura drops lists in cells, and whole tables if they are mostly links. This way it only
    decides whether a table is part of the main text.
    """
    tables = [table for table in tree.iter("table") if holds_data(table)]
    for number, table in enumerate(tables):
        # Its class may show that it is a sidebar.
        stand_in = table.makeelement("div", {n: table.get(n, "") for n in ("class", "id", "role")})
        stand_in.append(table.makeelement("p"))
        stand_in[0].text = f"{_TABLE}{number} {flat_text(table)} {_TABLE}End"
        stand_in.tail = table.tail
        table.getparent().replace(table, stand_in)
    return tables


def _main_text(tree: HtmlElement) -> HtmlElement | None:
    def extract(*, precise: bool) -> HtmlElement | None:
        found = trafilatura.bare_extraction(
            tree, fast=precise, favor_precision=precise, include_comments=False
        )
        return found.body if isinstance(found, trafilatura.settings.Document) else None

    def length(body: HtmlElement | None) -> int:
        return 0 if body is None else len(flat_text(body))

    body = extract(precise=True)
    return (
        body if length(body) >= _THIN_CHARACTERS else max(body, extract(precise=False), key=length)
    )


def _with_text(about: Content, paragraphs: list[StyledText], least_tokens: int = 1) -> Content:
    """Leave out, with a note, the paragraphs that scripts would have filled in."""
    filled = [each for each in paragraphs if scripted.UNFILLED not in each.text]
    if len(filled) < len(paragraphs):
        about = replace(about, note=f"{about.note} {reasons.SCRIPTED_PARTS}".strip())
    return replace(about, blocks=list(sections(filled, least_tokens)))


def _paragraphs(root: HtmlElement, set_aside: Sequence[HtmlElement] = ()) -> Iterator[StyledText]:
    run: list[str] = []
    heading = ""
    waiting = {str(number): table for number, table in enumerate(set_aside)}

    def finished() -> Iterator[StyledText]:
        # The pieces are, in turn, a text and the number of a table that was set aside.
        for index, piece in enumerate(_STAND_IN.split(" ".join("".join(run).split()))):
            if index % 2 == 0:
                yield StyledText(piece.strip())
            elif piece in waiting:
                yield StyledText(written_rows(waiting.pop(piece), heading))
        run.clear()

    walk = etree.iterwalk(root, events=("start", "end"))
    for event, element in walk:
        tag = element.tag
        if tag in HEADINGS or BREAKS.fullmatch(tag):
            yield from finished()
        if event == "end":
            run.append(element.tail or "")
        elif tag in HEADINGS and not _has_marks(element):
            heading = flat_text(element)
            yield StyledText(heading, heading=True)
            walk.skip_subtree()
        elif (
            tag == "table" and not _has_marks(element) and (rows := written_rows(element, heading))
        ):
            yield StyledText(rows)
            walk.skip_subtree()
        else:
            run.append(element.text or "")
    yield from finished()


def _has_marks(element: HtmlElement) -> bool:
    """Whether it holds one of our own marks, and so has to be read piece by piece."""
    return any(_TABLE in text or scripted.UNFILLED in text for text in element.itertext())
