"""The links in a page's text, which a deep run may follow."""

import re
from collections.abc import Iterable
from contextlib import suppress
from urllib.parse import urldefrag, urljoin, urlsplit

from lxml import etree
from lxml.html import HTMLParser, document_fromstring

from masthead.models.evidence import Link, Passage
from masthead.text import one_line

MOST_LINKS = 300
_LONGEST_URL = 600
_IN_THE_TEXT = "//a[@href][not(ancestor::nav or ancestor::header or ancestor::footer)]"
_WRITTEN_OUT = re.compile(r"https?://[!#-;=?-Z_a-z~]+")
_WORDS_BEFORE = 100  # Characters.


def links_in(markup: str, url: str, passages: Iterable[Passage]) -> tuple[Link, ...]:
    """Find links in the HTML `markup`, and addresses that the passages spell out."""
    found = [
        (written[0].rstrip(".,;:)'"), p.text[: written.start()][-_WORDS_BEFORE:])
        for p in passages
        for written in _WRITTEN_OUT.finditer(p.text)
    ]
    with suppress(etree.LxmlError):
        tree = document_fromstring(markup.encode(), HTMLParser(encoding="utf-8"))
        found += [(a.get("href"), a.text_content()) for a in tree.xpath(_IN_THE_TEXT)]
    links: dict[str, str] = {}
    for address, words in found:
        with suppress(ValueError):
            target = urldefrag(urljoin(url, address.strip())).url
            is_page = urlsplit(target).scheme in {"http", "https"} and target != url
            if is_page and words.strip() and len(target) <= _LONGEST_URL and target.isprintable():
                links.setdefault(target, one_line(words, 120))
        if len(links) == MOST_LINKS:
            break
    return tuple(Link(url=target, text=words) for target, words in links.items())
