"""Reads what the web gave: a fetched page, or an abstract from a scholarly index."""

from dataclasses import replace
from urllib.parse import unquote, urlsplit

from masthead import reasons
from masthead.models.evidence import Reading, SearchHit
from masthead.reading.chaff import wall_in
from masthead.reading.documents import parsing
from masthead.reading.passages import Block, Content
from masthead.reading.spreadsheets import delimited
from masthead.reading.text import markdown, plain_text
from masthead.reading.web import html, scripted
from masthead.reading.web.fetched import PDF_TYPES, TEXT_TYPES, Fetched
from masthead.reading.web.links import links_in

MAX_PDF_PAGES = 300


def read_page(page: Fetched) -> Reading:
    """Raises Unreadable for a page with no text to read. Safe in threads."""
    address = urlsplit(page.url)
    name = unquote(address.path.rstrip("/").rpartition("/")[2]) or address.netloc
    with parsing(page.media_type or "HTML"):
        content, markup = _content(page)
        if page.truncated:
            content = replace(content, note=reasons.FIRST_BYTES.format(count=len(page.body)))
        reading = content.reading(name=name, url=page.url)
        if wall := wall_in(reading):
            raise wall
        return reading.but(links=links_in(markup, page.url, reading.passages))


def read_abstract(hit: SearchHit) -> Reading:
    """Raises Unreadable if the hit has no abstract."""
    content = Content(
        [Block(hit.abstract, "abstract")],
        title=hit.title,
        authors=hit.authors,
        publisher=hit.publisher,
        published=hit.published,
        note=reasons.ONLY_ABSTRACT,
    )
    return content.reading(name=hit.url, url=hit.url)


def read_copy(hit: SearchHit) -> Reading:
    """A search engine's copy of a page. Each citation of it says so, in place of a heading."""
    blocks = markdown.read_text(scripted.without_templates(hit.page_text)).blocks
    content = Content(
        [block._replace(locator="Tavily's copy") for block in blocks],
        title=hit.title,
        published=hit.published,
        note=reasons.SEARCH_ENGINES_COPY,
    )
    reading = content.reading(name=hit.url, url=hit.url)
    if wall := wall_in(reading):
        raise wall
    return reading


def _text_of(page: Fetched) -> str:
    text = plain_text.decode(page.body, page.content_type or "text/html", page.url)
    if page.truncated:  # Half a sentence may end in half a figure.
        end = text.rfind("\n" if page.media_type in TEXT_TYPES else "<")
        return text[:end] if end > len(text) // 2 else text
    return text


def _content(page: Fetched) -> tuple[Content, str]:
    """What the page holds, and its HTML if it has any."""
    if page.media_type in PDF_TYPES:
        from masthead.reading.pdf import document  # Most runs need not load its library.

        return document.read(page.body, MAX_PDF_PAGES, max_scans=0), ""
    text = _text_of(page)
    if page.media_type not in TEXT_TYPES:
        return html.read_web_page(text), text
    readers = {"text/plain": plain_text.read_text, "text/csv": delimited.read_text}
    return readers.get(page.media_type, markdown.read_text)(text), ""
