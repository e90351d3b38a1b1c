"""Finds the source that a user means, by its reference number, file name, address or site."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from masthead.errors import InputError
from masthead.models.evidence import Source
from masthead.models.report import Report
from masthead.phrases import Phrase
from masthead.text import one_line
from memory.sources import blocklist
from memory.sources.blocklist import FILE
from memory.sources.library import StoredDocument

_REFERENCE_NUMBER = re.compile(r"\[?([0-9]{1,6})\]?")
_MOST_NAMED = 8


def references_of(report: Report) -> dict[int, Source]:
    """By the numbers that the printed report gives them."""
    from masthead.publishing.document.composing import compose

    return {reference.number: reference.source for reference in compose(report).references}


def rule_of(source: Source) -> str:
    """The narrowest rule that excludes it."""
    return next(iter(blocklist.addresses(source.url)), FILE + source.file)


def is_covered(rules: Sequence[str], rule_or_url: str) -> bool:
    if rule_or_url.startswith(FILE):
        return rule_or_url in rules
    return not set(rules).isdisjoint(blocklist.addresses(rule_or_url))


@dataclass(frozen=True)
class KnownSources:
    references: dict[int, Source]
    documents: Sequence[StoredDocument]  # The run's own, and those of its library.
    urls: Sequence[str]  # Of the pages that it has read or was given.
    resolve: Callable[[str], Path]  # A path as the user typed it.

    def rules_for(self, given: str) -> list[str]:
        """Raises InputError unless it names a source that the run has."""
        given = one_line(given, 2000)
        if number := _REFERENCE_NUMBER.fullmatch(given):
            return self._numbered(int(number[1]))
        if rules := given and (self._files(given) or self._pages(given) or self._titled(given)):
            return rules
        names = dict.fromkeys(each.url or each.file for each in self.references.values())
        raise InputError(
            Phrase(
                "no_such_source",
                f"The report has no source '{one_line(given, 80)}'. Give a reference's number, a "
                f"file's name, an address or a site. It cites: {_listed([*names])}",
                name=one_line(given, 80),
            )
        )

    def _numbered(self, number: int) -> list[str]:
        if number not in self.references:
            most = len(self.references)
            text = f"The report has no reference {number}. Its references are 1 to {most}."
            raise InputError(Phrase("no_such_reference", text, number=number, most=most))
        return self._rules_of(self.references[number])

    def _rules_of(self, source: Source) -> list[str]:
        """The result of a query over several files stands for all of them."""
        names = {document.name for document in self.documents}
        read = source.file.split(", ") if source.kind == "query" and not source.url else []
        return [FILE + name for name in read] if names >= set(read) > set() else [rule_of(source)]

    def _files(self, given: str) -> list[str]:
        cited = (source.file for source in self.references.values() if not source.url)
        names = sorted({*(document.name for document in self.documents), *cited})
        wanted, path = given.casefold().replace("\\", "/"), self.resolve(given)
        exact = [name for name in names if name == given]
        within = {d.name for d in self.documents if Path(d.path).is_relative_to(path)}
        if exact or within:
            return [FILE + name for name in exact or sorted(within)]
        close = [name for name in names if wanted in _spellings(name)]
        return [FILE + name for name in _at_most_one(given, close)]

    def _pages(self, given: str) -> list[str]:
        rules = blocklist.addresses(given)[:1] if "." in given or ":" in given else []
        urls = [*self.urls, *(source.url for source in self.references.values())]
        return rules if any(is_covered(rules, url) for url in urls) else []

    def _titled(self, given: str) -> list[str]:
        same = [s for s in self.references.values() if s.title.casefold() == given.casefold()]
        _at_most_one(given, list({each.url or each.file: None for each in same}))
        return self._rules_of(same[0]) if same else []


def _spellings(name: str) -> set[str]:
    path = PurePosixPath(name.casefold())
    return {str(path), path.name, path.stem}


def _at_most_one(given: str, names: list[str]) -> list[str]:
    if len(names) > 1:
        text = f"'{one_line(given, 80)}' could be any of these. Name one: {_listed(names)}"
        raise InputError(Phrase("several_sources", text, names=_listed(names)))
    return names


def _listed(names: Sequence[str]) -> str:
    shown = [one_line(name, 120) for name in names[:_MOST_NAMED]]
    return ", ".join(shown) + ", …" * (len(names) > _MOST_NAMED)
