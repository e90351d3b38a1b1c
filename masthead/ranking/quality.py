"""How much a source deserves to be preferred, judged from its metadata alone."""

import math
import re
from datetime import date
from urllib.parse import urlsplit

from masthead.models.evidence import Source

PRIMARY = 1.15
SECOND_HAND = 0.85
SUPERSEDED = 0.8
NEWEST, OLDEST = 1.08, 0.92
YEARS_TO_HALVE_RECENCY = 3
OWN_LANGUAGE = 1.02

_OFFICIAL = re.compile(
    r"\.(gov|edu|mil|int|(gov|gouv|gob|go|gc|edu|ac|nhs)\.[a-z]{2}|europa\.eu)$"
    r"|\.(arxiv|doi|un|oecd|imf|worldbank|bis|iea|wto|ietf|rfc-editor|w3|iso|acm|ieee)\.org$"
    r"|\.(nature|sciencedirect|springer|wiley|thelancet|bmj)\.com$"
)
_USER_WRITTEN = re.compile(
    r"\.(reddit|quora|pinterest|facebook|twitter|x|tiktok|medium|blogspot|wordpress|scribd"
    r"|coursehero|zhihu|weibo|(zhidao|baijiahao|wenku|tieba)\.baidu)\.com$"
)
_ARCHIVE = re.compile(r"\.(web\.archive\.org|archive\.(ph|is|today))$|^\.archived?\.")
_MACHINE_TRANSLATION = re.compile(r"\.translate\.goog$|^\.translate\.google\.")
_OLD_PATH = re.compile(r"/(archived|deprecated|superseded|obsolete|legacy)(/|$)")
# Only as a label: "[Withdrawn] Guidance" is superseded, "Troops withdrawn" is news.
_STATUS = "archived|deprecated|superseded|obsolete|withdrawn|retracted(?: article)?"
_OLD_TITLE = re.compile(
    rf"[\[(](?:{_STATUS})[\])]|^(?:{_STATUS}):|已(?:废止|廢止|失效|撤稿|归档|歸檔)", re.IGNORECASE
)
_DATE = re.compile(r"(\d{4})(?:-(\d\d))?")


def weight(source: Source, *, today: date, language: str) -> float:
    """A multiplier near 1: enough to order passages of like relevance, and no more."""
    host, path = _place(source.url)
    result = _recency(source.published, today)
    if source.kind != "web" or _OFFICIAL.search(host):
        result *= PRIMARY
    elif _USER_WRITTEN.search(host) or _MACHINE_TRANSLATION.search(host):
        result *= SECOND_HAND
    if _ARCHIVE.search(host) or _OLD_PATH.search(path) or _OLD_TITLE.search(source.title):
        result *= SUPERSEDED
    # The reader can check a quotation from it in its original words.
    if source.language and _base(source.language) == _base(language):
        result *= OWN_LANGUAGE
    return result


def _place(url: str) -> tuple[str, str]:
    try:
        parts = urlsplit(url.lower())
    except ValueError:
        return "", ""
    return f".{parts.hostname or ''}", parts.path


def _recency(published: str | None, today: date) -> float:
    found = _DATE.match(published or "")
    if found is None:
        return 1.0
    years = today.year - int(found[1]) + (today.month - int(found[2] or 1)) / 12
    if years < -1:  # A date far in the future is a mistake, and says nothing.
        return 1.0
    return OLDEST + (NEWEST - OLDEST) * math.pow(0.5, max(years, 0) / YEARS_TO_HALVE_RECENCY)


def _base(tag: str) -> str:
    return re.split("[-_]", tag.lower())[0]
