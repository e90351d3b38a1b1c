"""Finds the outdated versions among documents. Shown two, a small model mixes up their figures."""

import re
from collections.abc import Sequence
from pathlib import PurePath

from masthead.models.evidence import Source
from masthead.wording import fold, letters

_VERSION = re.compile(
    r"(?<![a-z])(?:version|revision|ver|rev|v)[ ._-]?(\d{1,3}(?:\.\d{1,3})*)(?![a-z\d])"
    r"|第 ?(\d{1,3}) ?版|版本 ?(\d{1,3}(?:\.\d{1,3})*)",
    re.IGNORECASE,
)
_ABOUT_VERSIONS = re.compile(r"\b(?:versions?|revisions?|v\d+|drafts)\b|版", re.IGNORECASE)


def superseded(documents: Sequence[Source], question: str) -> dict[str, Source]:
    """The latest version of each outdated document, by that one's id."""
    if _ABOUT_VERSIONS.search(question):
        return {}
    marked = [(mark, document) for document in documents if (mark := _mark(document))]
    latest = {mark[0]: (mark, each) for mark, each in sorted(marked, key=lambda pair: pair[0])}
    return {each.id: latest[mark[0]][1] for mark, each in marked if mark < latest[mark[0]][0]}


def _mark(document: Source) -> tuple[str, tuple[int, ...]] | None:
    """Its name without the version, and the version."""
    for name in map(fold, (document.title, PurePath(document.file).stem)):
        if found := _VERSION.search(name):
            number = next(filter(None, found.groups()))
            return letters(name.replace(found[0], "")), tuple(map(int, number.split(".")))
    return None
