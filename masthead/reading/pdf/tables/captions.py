"""Picks a table's title and unit from the lines above it."""

import re

from masthead.reading.layout.tables import MAX_LEAD_TOKENS
from masthead.reading.pdf.geometry import Box, Word, around, drawn_lines, line_text
from masthead.reading.pdf.tables.bodies import step
from masthead.reading.pdf.tables.lines import TYPED_RULE, level_words
from masthead.reading.pdf.tables.values import INTRODUCES, TITLE, UNIT
from masthead.reading.pdf.wrapping import join_lines, printed_width
from masthead.sentences import sentence_spans
from masthead.text import estimate_tokens, one_line

MOST_LINES = 6
_WIDEST_STEP = 6  # Between the middles of two lines, in multiples of the size of their type.
_FULL_LINE = 70  # Latin letters. A Chinese character is as wide as two.
_NUMBERED_HEADING = re.compile(
    r"[\d一二三四五六七八九十]{1,2}、|[(（][\d一二三四五六七八九十]{1,2}）"
)


def lines_over(table: Box, prose: list[Word], tables: list[Box], running: set[Word]) -> list[str]:
    """The nearest lines above a table, in its own column of the page and below other tables.

    `running` has the words of the page's paragraphs.
    """
    bottoms = [box.bottom for box in tables if box.y < table.top and box.overlap(table) > 0]
    ceiling = max(bottoms, default=float("-inf"))
    above = (
        w
        for w in prose
        if ceiling < w.y < table.top and not (w.turned or TYPED_RULE.fullmatch(w.text))
    )
    near = (w for line in drawn_lines(above) if around(line).overlap(table) > 0 for w in line)
    found: list[str] = []
    below = None
    for words in reversed(level_words(near)[-MOST_LINES:]):
        line = around(words)
        if step(line, below or Box(0, table.top, 0, table.top + line.height)) > _WIDEST_STEP:
            break
        orders = [word.order for word in words if word in running]
        if orders and max(orders) - min(orders) > 2 * len(words):
            break  # The ends of several columns of prose.
        found.insert(0, line_text(words))
        below = line
    return found


def caption(above: list[str], shared: list[str]) -> str:
    """The title and unit of a table, short enough for each of its passages to repeat.

    `shared` is what the table's header says of all its columns.
    """
    kept = list(shared)
    paragraphs = _paragraphs(above[-MOST_LINES:])
    while paragraphs:
        paragraph = paragraphs.pop()
        room = MAX_LEAD_TOKENS - estimate_tokens("\n".join([*kept, ""])) - 1
        if _is_title(paragraph):
            return "\n".join([_shortened(paragraph, room), *kept]).strip()
        if _is_sentence(paragraph) or estimate_tokens(paragraph) > room:
            if paragraphs and TITLE.match(paragraphs[-1]):  # A remark beneath the title.
                kept[:0] = [found[0]] if (found := UNIT.search(paragraph)) else []
                continue
            return "\n".join([_shortened(_introduction(paragraph), room), *kept]).strip()
        kept.insert(0, paragraph)
    return "\n".join(kept)


def _is_title(text: str) -> bool:
    return bool(TITLE.match(text) or _NUMBERED_HEADING.match(text))


def _is_sentence(text: str) -> bool:
    """A title may end in "Inc.", but most of its words then begin with capitals."""
    lower = sum(word.islower() for word in text.split())
    return text.endswith("。") or (text.endswith((".", ":")) and lower > 2)


def _paragraphs(lines: list[str]) -> list[str]:
    groups: list[list[str]] = []
    for line in lines:
        last = groups[-1][-1] if groups else ""
        full = printed_width(last) >= _FULL_LINE and not last.endswith((".", "。", ":", "："))
        if not groups or _is_title(line) or not (full or line[0].islower()):
            groups.append([])
        groups[-1].append(line)
    return [text for group in groups if (text := join_lines(group))]


def _introduction(paragraph: str) -> str:
    """The last sentence that speaks of the table or gives its unit, if there is one."""
    sentences = [paragraph[start:end] for start, end in sentence_spans(paragraph)]
    about = [
        one
        for one in sentences[-3:]
        if UNIT.search(one) or INTRODUCES.search(one) or one.endswith((":", "："))
    ]
    return max(reversed(about), key=lambda one: bool(UNIT.search(one)), default="")


def _shortened(text: str, tokens: int) -> str:
    """The text, or as much of its beginning as leaves room for the unit that it gives."""
    if estimate_tokens(text) <= tokens:
        return text
    found = UNIT.search(text)
    unit = f" ({found[0].lstrip('(')})" if found else ""
    letters = (tokens - estimate_tokens(unit) - 1) * len(text) // estimate_tokens(text)
    start = one_line(text, letters) if letters > 20 else ""
    return start if found and found[0] in start else f"{start}{unit}".strip()
