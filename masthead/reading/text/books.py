"""EPUB: its chapters in the order of reading."""

from functools import partial

from masthead import reasons
from masthead.errors import Unreadable
from masthead.reading.metadata_dates import iso_date
from masthead.reading.office.archive import Package, resolve, setting
from masthead.reading.passages import Block, Content
from masthead.reading.text.plain_text import decode
from masthead.reading.web import html


def read(data: bytes) -> Content:
    package = Package(data)
    main = setting(package.xml("META-INF/container.xml"), ".//rootfile", "full-path")
    book = package.xml(main)
    files = {item.get("id"): resolve(main, item.get("href", "")) for item in book.iter("item")}
    chapters = [files.get(entry.get("idref"), "") for entry in book.iter("itemref")]
    locked = package.optional("META-INF/encryption.xml").iter("CipherReference")
    if {resolve("", entry.get("URI", "")) for entry in locked} & set(chapters):
        raise Unreadable(reasons.LOCKED)

    def stylesheet(chapter: str, address: str) -> str:
        name = resolve(chapter, address)
        return decode(package.read(name), "text/css") if name in package else ""

    blocks: list[Block] = []
    for name in chapters:
        if name in package and (text := decode(package.read(name), "text/html")).strip():
            blocks += html.whole_page(text, partial(stylesheet, name)).blocks
    missing = sum(name not in package for name in chapters)
    return Content(
        blocks,
        title=book.findtext("metadata/title") or "",
        authors=tuple(creator.text or "" for creator in book.iterfind("metadata/creator")),
        publisher=book.findtext("metadata/publisher") or "",
        published=iso_date(book.findtext("metadata/date") or ""),
        language=book.findtext("metadata/language") or "",
        note=reasons.MISSING_CHAPTERS.format(count=missing) if missing else "",
    )
