"""Cuts passages into the sentences and table rows that a report can quote."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from masthead.drafts.blocks import cells
from masthead.drafts.inline import LINK
from masthead.drafts.mending import ends_in_a_colon, points_back
from masthead.models.evidence import Excerpt
from masthead.reading.layout.tables import labelled
from masthead.sentences import sentence_spans
from masthead.text import count_words

_BULLET = r"[ \t]*(?:[-*+•]|\d{1,3}[.)]|\(\w{1,4}\)) "
_PARAGRAPH = re.compile(
    r"```.*?(?:```|\Z)|^#{1,6} [^\n]*|(?P<text>\S.*?)(?=\n\s*\n|\Z)", re.S | re.M
)
_ITEM = re.compile(rf"\s*(?P<bullet>{_BULLET})?(?P<text>.+?)(?=\n{_BULLET}|\Z)", re.S)
_MARKUP = re.compile(r"\*\*|\[\^?\d{1,3}\]")  # Bold type, and the source's own footnote marks.
_LONGEST_CONTEXT = 4  # A sentence that needs more quotes before it than this is not offered.


@dataclass(frozen=True, eq=False)
class Quote:
    excerpt: Excerpt
    paragraph: int  # Where its paragraph or row starts in the passage's text.
    start: int
    end: int
    text: str
    context: tuple["Quote", ...] = ()  # What must be printed before it, such as the "it" it means.
    is_item: bool = False  # Of a list or a table.

    @property
    def stands_alone(self) -> bool:
        """Whether it says something once its context is printed."""
        first = self.context[0] if self.context else self
        is_whole = len(self.context) <= _LONGEST_CONTEXT and not _needs_the_one_before(first.text)
        return is_whole and not ends_in_a_colon(self.text)


def quotes_of(excerpts: Iterable[Excerpt]) -> list[Quote]:
    """In each source's own order. A sentence's context may be in the passage before its own."""
    quotes: list[Quote] = []
    for excerpt in sorted(excerpts, key=lambda each: (each.source.id, each.position)):
        passage = excerpt.passage
        is_table = passage.table is not None or re.search(r"\brows? [\d-]+$", passage.locator)
        last = quotes[-1].excerpt if quotes else excerpt
        follows = (last.source.id, last.position + 1) == (excerpt.source.id, excerpt.position)
        before = quotes[-1] if follows else None
        for paragraph in filter(lambda each: each["text"], _PARAGRAPH.finditer(passage.text)):
            if is_table or " | " in paragraph[0]:
                quotes += _rows(excerpt, *paragraph.span())
                before = None
            elif sentences := list(_sentences(excerpt, *paragraph.span(), before)):
                quotes += sentences
                before = sentences[-1]
    return quotes


def _sentences(excerpt: Excerpt, start: int, end: int, before: Quote | None) -> Iterator[Quote]:
    for item in _ITEM.finditer(excerpt.passage.text, start, end):
        at, is_item = item.start("text"), bool(item["bullet"])
        for first, last in sentence_spans(item["text"]):
            text = _as_read(item["text"][first:last])
            if count_words(text) < 3 and not (is_item or ends_in_a_colon(text)):
                continue  # A page number, or a clause's title.
            context = (*before.context, before) if before else ()
            if is_item and not points_back(text):
                context = tuple(each for each in context if ends_in_a_colon(each.text))[-1:]
            elif not (_needs_the_one_before(text) or (before and ends_in_a_colon(before.text))):
                context = ()
            before = Quote(excerpt, start, at + first, at + last, text, context, is_item)
            yield before


def _rows(excerpt: Excerpt, start: int, end: int) -> Iterator[Quote]:
    """Each value is named by its column. The table's title, unit and subheading are context."""
    lines = list(re.compile(r".+").finditer(excerpt.passage.text, start, end))
    header: list[str] = []
    titles: tuple[Quote, ...] = ()
    subheading: tuple[Quote, ...] | None = None  # None until the first row.
    for line, following in zip(lines, [*(each[0] for each in lines[1:]), ""], strict=True):
        text = _as_read(line[0])
        if "|" in text and not header:
            # The rest of a long Markdown table has no header, and its figures would have no names.
            if text.startswith("|") and "--" not in following:
                return
            header = cells(text)
        elif following and "|" not in text and "; " not in text:
            title = Quote(excerpt, line.start(), *line.span(), text)
            titles, subheading = (
                (titles, (title,)) if subheading is not None else ((*titles, title), None)
            )
        elif text.strip("|:- "):
            subheading = subheading or ()
            row = labelled(header, cells(text)) if "|" in text else text
            yield Quote(
                excerpt, line.start(), *line.span(), row, (*titles, *subheading), is_item=True
            )


def _needs_the_one_before(text: str) -> bool:
    """It opens with a word such as "It", or is the end of a sentence that a page break cut."""
    return points_back(text) or text.partition(" ")[0].islower()


def _as_read(text: str) -> str:
    return " ".join(_MARKUP.sub("", LINK.sub(r"\g<text>", text)).split())
