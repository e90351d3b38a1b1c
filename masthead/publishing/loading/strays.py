"""Finds what a user typed into report.md where no edit can be taken, so that they are told."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher

from masthead.models.report import Report
from masthead.publishing.edits.lines import lines_of
from masthead.publishing.markdown.fences import stretches
from masthead.publishing.markdown.stamps import checksum, stamp_in, words_in
from masthead.text import one_line

_EDITABLE = ("front", "limits", "gaps")  # The generated parts whose entries are read back.
_CAPTION = re.compile(r"<!-- masthead:caption -->(.*?)<!-- /masthead -->", re.DOTALL)
_UNSPOKEN = re.compile(
    r"""\[\[?[^\[\]]{0,300}\]{1,2}\(\#e-[\w-]+\)  # A citation,
    |^[^\[\]]{0,300}\]{1,2}\(\#e-[\w-]+\)|\[\[?[^\[\]]{0,40}$  # or half of one that is wrapped.
    |\]\([^()\s]*\)|^\s*(?:```|~~~).*|&\#?\w+;|<br\ ?/?>|^\[\^\w+\]:""",
    re.VERBOSE,
)


def with_own_captions(text: str, printed: str) -> str:
    """A table's title that the user has changed is theirs, and is generated no longer."""
    ours = _checksums(text, printed)
    return _CAPTION.sub(lambda part: part[0] if checksum(part[1]) in ours else part[1], text)


def strays(text: str, printed: str, taken: Report) -> tuple[str, ...]:
    """The lines of `text` with words that are neither in `printed` nor in what was `taken`."""
    ours, generated = _checksums(text, printed), list(stretches(printed))
    front = (f"{line.name} {line.value}" for line in taken.front_matter)
    notes = {word for note in (*front, *taken.limits, *taken.gaps) for word in words_in(note)}
    known = {word for line in lines_of(taken) for word in words_in(line.markdown)}
    known |= set(words_in(printed))
    found: list[str] = []
    for name, part in stretches(text):
        if not name:  # Markdown itself drops a little, such as the cells beyond a table's width.
            found += [line for line in part.split("\n") if not known >= _spoken(line)]
        elif checksum(part) not in ours:
            was = "\n".join(each for own, each in generated if own == name)
            typed = _with_new_words(part, was)
            found += [line for line, new in typed if name not in _EDITABLE or new - notes]
    return tuple(dict.fromkeys(one_line(line, 2000) for line in found))


def _checksums(text: str, printed: str) -> set[str]:
    """Of the generated parts as they were written. Verdicts may have come in since."""
    stamp = stamp_in(text)
    return {*(stamp.parts if stamp else ()), *(checksum(part) for _, part in stretches(printed))}


def _spoken(line: str) -> set[str]:
    """Its words, without our citations, addresses and the names of markup."""
    return set(words_in(_UNSPOKEN.sub(" ", line)))


def _with_new_words(part: str, was: str) -> Iterator[tuple[str, set[str]]]:
    lines = part.split("\n")
    words = [(number, word) for number, line in enumerate(lines) for word in words_in(line)]
    matcher = SequenceMatcher(None, words_in(was), [word for _, word in words])
    new: dict[int, set[str]] = {}
    for tag, _, _, start, end in matcher.get_opcodes():
        for number, word in words[start:end] if tag in ("insert", "replace") else ():
            new.setdefault(number, set()).add(word)
    return ((lines[number], own) for number, own in new.items())
