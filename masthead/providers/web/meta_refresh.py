"""Finds where a page leads, if all that it does is redirect by `<meta http-equiv="refresh">`."""

import re

from lxml import etree, html

_LARGEST_BYTES = 100_000
_MOST_CHARACTERS = 500  # Of its visible text. A page that says more is worth reading itself.
_LONGEST_DELAY = 15
_CONTENT = re.compile(r"""\s*(\d{1,9})[\d.]*\s*[;,]\s*(?:url\s*=\s*)?['"]?([^'"]+)""", re.I)


def target_of(body: bytes) -> str | None:
    if len(body) > _LARGEST_BYTES or b"refresh" not in body.lower():
        return None
    try:
        page = html.document_fromstring(body)
    except (etree.LxmlError, ValueError):
        return None
    shown = page.xpath("//body//text()[not(ancestor::script or ancestor::style)]")
    if len("".join("".join(shown).split())) > _MOST_CHARACTERS:
        return None
    for meta in page.iter("meta"):
        found = _CONTENT.match(meta.get("content", ""))
        if found and meta.get("http-equiv", "").lower() == "refresh":
            return found[2].strip() if int(found[1]) <= _LONGEST_DELAY else None
    return None
