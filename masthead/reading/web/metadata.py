"""What a page declares about itself.

Its text is never consulted: the names and dates there are often those of other works.
"""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from html import unescape
from typing import Any

from lxml.html import HtmlElement

from masthead.reading.metadata_dates import iso_date
from masthead.reading.passages import Content

# In order of trust. `ld:` is JSON-LD. The last in each are those of Chinese news and state sites.
_TITLES = "citation_title og:title ld:headline dc.title dcterms.title twitter:title articletitle"
_AUTHORS = "citation_author ld:author dc.creator dcterms.creator author article:author byl"
_PUBLISHERS = (
    "citation_journal_title citation_conference_title og:site_name ld:publisher "
    "citation_publisher dc.publisher dcterms.publisher publisher sitename"
)
_DATES = (
    "citation_publication_date citation_date article:published_time ld:datePublished "
    "datepublished dc.date.issued dcterms.issued dc.date dcterms.date article:published "
    "og:published_time citation_online_date date pubdate publishdate publish_date "
    "firstpublishedtime"
)
_LANGUAGES = "html:lang citation_language content-language dc.language og:locale"

_A_WORK = re.compile("Article|Posting|Report|WebPage|Review|Recipe|Dataset|HowTo")
_NOT_A_NAME = re.compile(r"^(https?:|www\.|@)|^[\W\d_]*$|^(admin|null|none|unknown|佚名)$", re.I)
_BYLINE = re.compile(r"^(by\s+|作者[:：]\s*)", re.I)
_LANGUAGE = re.compile(r"[a-z]{2,3}(-[a-z0-9]{2,8})*", re.I)
_MOST_AUTHORS = 30


def declared(tree: HtmlElement) -> Content:
    """The page's metadata, with no blocks yet."""
    fields = _fields(tree)

    def values(names: str) -> list[str]:
        return [value for name in names.split() for value in fields[name]]

    publisher = next(_names(values(_PUBLISHERS)), "")
    bylines = ([*_names(fields[name])] for name in _AUTHORS.split())
    authors = [name for name in next(filter(None, bylines), []) if name != publisher]
    tags = (value.replace("_", "-") for value in values(_LANGUAGES))
    title = next(iter(values(f"{_TITLES} html:title")), "")
    return Content(
        blocks=(),
        title=_without_site(title, publisher, fields["html:heading"]),
        authors=tuple(authors[:_MOST_AUTHORS]),
        publisher=publisher,
        published=next(filter(None, map(iso_date, values(_DATES))), None),
        language=next(filter(_LANGUAGE.fullmatch, tags), ""),
    )


def _fields(tree: HtmlElement) -> defaultdict[str, list[str]]:
    found: list[tuple[str, str]] = [("html:lang", tree.get("lang", ""))]
    found += [
        ("html:title", title.text or "") for title in tree.xpath("//title[not(ancestor::svg)]")
    ]
    found += [("html:heading", heading.text_content()) for heading in tree.iter("h1", "h2")]
    for meta in tree.iter("meta"):
        # In the body, `itemprop` describes whichever work is listed there.
        own = meta.get("itemprop") if meta.getparent().tag == "head" else None
        name = meta.get("property") or meta.get("name") or meta.get("http-equiv") or own
        found.append(((name or "").lower(), meta.get("content", "")))
    found += _linked_data(tree)
    fields = defaultdict(list)
    for name, value in found:
        if text := " ".join(value.split()):
            fields[name].append(text)
    return fields


def _linked_data(tree: HtmlElement) -> Iterator[tuple[str, str]]:
    """The fields of the page's own work. Nested works are those that it cites or recommends."""
    nodes: list[dict[str, Any]] = []
    for script in tree.iterfind('.//script[@type="application/ld+json"]'):
        try:
            tops = _objects(json.loads(script.text or "", strict=False))
        except (ValueError, RecursionError):
            continue
        nodes += [node for top in tops for node in _objects(top.get("@graph", top))]
    works = [node for node in nodes if _A_WORK.search(str(node.get("@type")))]
    articles = [node for node in works if "WebPage" not in str(node["@type"])]
    if len({str(node.get("headline", node.get("name"))) for node in articles}) > 1:
        articles = [node for node in articles if "mainEntityOfPage" in node][:1]
        works = [node for node in works if "WebPage" in str(node["@type"])]
    names = {str(node["@id"]): node.get("name") for node in nodes if "@id" in node}
    for work in (articles or works)[:1]:
        for key in ("headline", "author", "publisher", "datePublished"):
            for value in _listed(work.get(key)):
                if isinstance(value, dict):
                    value = value.get("name") or names.get(str(value.get("@id")))
                if isinstance(value, str):
                    yield f"ld:{key}", unescape(value)


def _listed(value: object) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _objects(value: object) -> list[dict[str, Any]]:
    return [item for item in _listed(value) if isinstance(item, dict)]


def _names(values: Iterable[str]) -> Iterator[str]:
    return (_BYLINE.sub("", value) for value in values if not _NOT_A_NAME.search(value))


def _without_site(title: str, publisher: str, headings: list[str]) -> str:
    """Cut `Rates rise | The Daily` to `Rates rise`, if a heading or the site's name confirms it."""
    for separator in re.finditer(r"\s[-–—·»]\s|\s?[|｜_]\s?|--|(?<=[^\x00-\x7f])-", title[:500]):
        before, after = title[: separator.start()].strip(), title[separator.end() :].strip()
        confirmed = before in headings and after not in headings and title not in headings
        if before and (confirmed or after.casefold() == publisher.casefold()):
            return before
    return title
