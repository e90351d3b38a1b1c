"""Works out what a user changed in a report.md that they hand back.

The file is compared with the file that they were given, and not with the stored report. So
whatever printing adds, rewords or leaves out is no edit.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher

from masthead.errors import InputError
from masthead.models.report import Report
from masthead.phrases import Phrase
from masthead.publishing.changes import twins
from masthead.publishing.edits.lines import Line, lines_of, with_lines
from masthead.publishing.formats import publish
from masthead.publishing.labels import label
from masthead.publishing.loading.files import from_our_markdown
from masthead.publishing.loading.strays import strays, with_own_captions
from masthead.publishing.markdown.fences import stretches
from masthead.publishing.markdown.stamps import name_of, stamp_in
from masthead.publishing.report_json import as_json

MOST_EDITS = 2000
_LEAST_SHARED = 0.25  # Of the lines of a file that has no stamp, to show that it is this report.


@dataclass(frozen=True)
class Returned:
    base: Report  # What the user was given, with the ids of the stored version.
    mine: Report  # What they made of it.
    strays: tuple[str, ...]  # The lines that hold words of theirs which could not be taken.
    same: int  # How many lines they left alone.
    lines: int  # How many the two have between them.


def version_of(text: str, latest: Report) -> int | None:
    """The version that the file says it was made from. It must be a file of this report."""
    stamp, parts = stamp_in(text), dict(stretches(text))
    if stamp:
        is_foreign = stamp.report != name_of(latest)
    else:
        is_foreign = latest.run_id not in parts.get("about", latest.run_id).replace("\\", "")
    if is_foreign:
        raise _foreign(latest)
    if stamp or "byline" not in parts:
        return stamp.version if stamp else None
    pattern = label("version", latest.language).replace(" ", r"\s*").format(r"(\d{1,9})")
    named = re.search(pattern, parts["byline"])
    return int(named[1]) if named else 1


def returned(text: str, versions: Iterable[tuple[Report, bytes | None]]) -> Returned:
    """Each of `versions` is one that it may have come from, with its stored file if it has one.

    A file with no stamp is taken to come from the first of those that it differs least from.
    """
    stamp, found = stamp_in(text), []
    for stored, published in versions:
        looks = [{"edition": "full"}, {"edition": "brief"}]
        looks = [{"edition": stamp.edition, "style": stamp.style}] if stamp else looks
        files = [published] if published and not stamp else []
        files += [publish(stored.but(**look), "md", None) for look in looks]
        found += [_compared(text, file.decode(), stored) for file in files]
    closest = min(found, key=lambda each: each.lines - each.same + len(each.strays))
    if not stamp and closest.same < _LEAST_SHARED * closest.lines:
        raise _foreign(closest.base)
    if closest.lines - closest.same > MOST_EDITS:
        advice = f"That file has over {MOST_EDITS:,} edited lines. Hand it back in several steps."
        raise InputError(Phrase("edit_too_many", advice, most=MOST_EDITS))
    return closest


def _foreign(report: Report) -> InputError:
    return InputError(
        Phrase(
            "edit_foreign_file",
            f"That file is not a report.md of the run {report.run_id}, so nothing was changed. "
            f"`masthead export {report.run_id}` writes the one to edit.",
        )
    )


def _compared(text: str, printed: str, stored: Report) -> Returned:
    original, text = as_json(stored), with_own_captions(text, printed)
    given, typed = (from_our_markdown(each, original) for each in (printed, text))
    old = _named_after(lines_of(stored), lines_of(given), "printed")
    new = _named_after(old, lines_of(typed), "typed")
    new[0] = new[0].but(author="user")  # Or else the title would be the stored one.
    keys = {(line.id, line.key) for line in old}
    return Returned(
        base=with_lines(given, old),
        mine=with_lines(typed, new),
        strays=strays(text, printed, typed),
        same=sum((line.id, line.key) in keys for line in new),
        lines=len({line.id for line in (*old, *new)}),
    )


def _named_after(old: Sequence[Line], new: Sequence[Line], prefix: str) -> list[Line]:
    """Each new line with the id of the old one that it is, or that it was made from.

    Shared words only choose which line an edit replaces. It is the user's, and is checked, anyway.
    """
    matcher = SequenceMatcher(None, [n.key for n in old], [n.key for n in new], autojunk=False)
    edits = matcher.get_opcodes()
    origins: dict[int, int] = {}
    for tag, old_start, old_end, start, end in edits:
        if tag == "equal":
            origins |= zip(range(start, end), range(old_start, old_end), strict=True)

    def left(kind: str, olds: Iterable[int], news: Iterable[int]) -> tuple[list[int], list[int]]:
        used = set(origins.values())
        return (
            [n for n in olds if n not in used and old[n].kind == kind],
            [n for n in news if n not in origins and new[n].kind == kind],
        )

    for kind in dict.fromkeys(line.kind for line in new):
        gone, come = left(kind, range(len(old)), range(len(new)))
        origins |= twins({n: old[n].text for n in gone}, {n: new[n].text for n in come})
        # What is rewritten from end to end is known by its place.
        for _, old_start, old_end, start, end in (each for each in edits if each[0] == "replace"):
            gone, come = left(kind, range(old_start, old_end), range(start, end))
            origins |= zip(come, gone, strict=False)
    return [
        line.but(id=old[origins[place]].id if place in origins else f"{prefix}{place}")
        for place, line in enumerate(new)
    ]
