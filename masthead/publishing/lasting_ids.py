"""Gives each sentence of a new version the id that it had in earlier ones."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import count

from masthead.models.claims import NamedSentence
from masthead.models.report import Report
from masthead.models.tree import amended

_NUMBERED = re.compile(r"c(\d{1,9})")
# Earlier releases made a claim's text with a simpler reading of Markdown, which dropped these.
_MARKUP = re.compile(r"[*_`~\\]")


def with_lasting_ids(report: Report, earlier: Sequence[NamedSentence]) -> Report:
    """`earlier` has the sentences of all earlier versions, with those of the latest first.

    Only the same words make the same sentence. Any other gets an id that no version has used.
    """
    known = _by_wording(earlier)
    claims, ids = report.claims, dict[str, str]()
    # Where a sentence stands twice, each copy first looks for the id that it had in its section.
    for in_own_section in (True, False):
        for claim in claims:
            options = known[_wording(claim.text)] if claim.id not in ids else []
            fitting = [o for o in options if o.section == claim.section or not in_own_section]
            if fitting:
                ids[claim.id] = fitting[0].id
                options.remove(fitting[0])
    unused = unused_ids(sentence.id for sentence in earlier)
    ids |= {claim.id: next(unused) for claim in claims if claim.id not in ids}
    sections = (
        section.but(blocks=amended(section.blocks, lambda each: {"id": ids.get(each.id, "")}))
        for section in report.sections
    )
    return report.but(sections=tuple(sections))


def unused_ids(used: Iterable[str]) -> Iterator[str]:
    highest = max((int(found[1]) for found in map(_NUMBERED.fullmatch, used) if found), default=0)
    return (f"c{number}" for number in count(highest + 1))


def _by_wording(earlier: Sequence[NamedSentence]) -> dict[str, list[NamedSentence]]:
    """Earlier releases numbered each version from c1, so an id belongs to its latest sentence."""
    latest: dict[str, NamedSentence] = {}
    for sentence in earlier:
        latest.setdefault(sentence.id, sentence)
    known = defaultdict(list)
    for sentence in latest.values():
        known[_wording(sentence.text)].append(sentence)
    return known


def _wording(text: str) -> str:
    return " ".join(_MARKUP.sub("", text).split())
