"""Finds the header above the body of a table without rules, and names each column from it."""

from collections.abc import Sequence
from itertools import pairwise

from masthead.reading.pdf.geometry import SLACK, Box, RuledLine, around
from masthead.reading.pdf.tables.bodies import step
from masthead.reading.pdf.tables.columns import Column, cut_between_columns, nearest
from masthead.reading.pdf.tables.lines import Line, Phrase
from masthead.reading.pdf.tables.rows import rule_between
from masthead.reading.pdf.tables.values import TITLE, UNIT, is_period
from masthead.reading.pdf.wrapping import join_lines

_MOST_HEADER_LINES = 10
_MOST_SUBHEADINGS = 5
_LONGEST_NAME_WORDS = 14


def lines_above(
    above: list[Line], first: Line, columns: list[Column], rules: list[RuledLine]
) -> tuple[list[Line], list[Line]]:
    """Of the lines above a table's `first` row: its header, and the labels below that header."""
    labels: list[Line] = []
    header: list[Line] = []
    below = first
    for line in reversed(above):
        if step(line, below) > (2.8 if header else 4) or TITLE.match(line.text):
            break
        if not header and _is_label(line, columns) and len(labels) < _MOST_SUBHEADINGS:
            labels.insert(0, line)
        elif len(header) < _MOST_HEADER_LINES and _is_header(line, header, columns, rules):
            header.insert(0, line)
        else:
            break
        below = line
    while header and _is_label(header[0], columns) and not _wraps_into(header):
        del header[0]  # A title, and not the name of the first column.
    if header:
        return header, labels
    # With no header above it, only a label that is close and open-ended belongs to the table.
    close = labels and step(labels[-1], first) < 2
    opens = close and (labels[-1].text.endswith(":") or first.text[0].islower())
    return [], labels[-1:] if opens and len(labels[-1].words) < _LONGEST_NAME_WORDS else []


def header_lines_in(
    body: list[Line], header: list[Line], columns: list[Column], rules: list[RuledLine]
) -> int:
    """How many of the body's first lines name its columns, with numbers such as 1-3 or 747."""
    for count, line in enumerate(body[:3], 1):
        if not line.has_amounts and len(line.phrases) > 1 and count < len(body):
            return count
        if line.left < columns[0].right:
            break
    named = any(len(line.phrases) >= max(2, 0.6 * (len(columns) - 1)) for line in header)
    first = body[0]
    if named or len(body) < 3 or len(first.amounts) < 2:
        return 0
    if first.left > columns[0].right:
        rows = [line for line in body[1:] if line.has_amounts]
        return int(all(line.left < columns[0].right for line in rows[:2]))
    ruled = [rule_between(a, b, rules, columns[-1]) for a, b in pairwise(body[:4])]
    texts = [phrase.text for phrase in first.amounts]
    counts_up = len(texts) > 3 and texts == [str(n + 1) for n in range(len(texts))]
    return int(counts_up or (bool(header) and ruled[0] and not any(ruled[1:])))


def column_names(
    header: list[Line], columns: list[Column], rules: list[RuledLine]
) -> tuple[list[str], list[str]]:
    """The name of each column, and the texts that are true of them all, such as a unit."""
    stacks: list[list[Phrase]] = [[] for _ in columns]  # The phrases above each, from the top.
    extents = [column.extent for column in columns]
    underlines = any(
        (rule := _underline(phrase, line.phrases, rules))
        and rule.start > columns[0].right
        and sum(rule.start < column.x < rule.end for column in columns) > 1
        for line in header[:-1]
        for phrase in line.phrases
    )
    for line in reversed(header):
        least_gap = 0.42 if any(stacks[1:]) or len(line.phrases) == 1 else 0.15
        phrases = [
            part
            for phrase in line.phrases
            for part in cut_between_columns(phrase, extents, least_gap)
        ]
        if len(phrases) > len(columns) or (least_gap < 0.2 and len(phrases) < len(columns) - 1):
            phrases = line.phrases
        groups_above = any(
            sum(phrase.left > columns[0].right for phrase in upper.phrases) == len(phrases) > 1
            for upper in header[: header.index(line)]
        )
        spans = _spans(phrases, extents, stacks, rules, underlines or groups_above)
        for phrase, span in reversed(list(zip(phrases, spans, strict=True))):
            for place in span:
                stacks[place].insert(0, phrase)
    shared = _take_shared(stacks)
    names = [join_lines([phrase.text for phrase in stack]) if stack else "" for stack in stacks]
    if UNIT.search(names[0]):
        shared, names[0] = [*shared, names[0]], ""
    return names, shared


def _is_label(line: Line, columns: list[Column]) -> bool:
    """Whether it has one phrase, which stands among the labels of the rows."""
    starts_left = line.left < columns[0].right or line.right < columns[1].left - 6 * line.height
    return len(line.phrases) == 1 and starts_left and line.right < columns[1].x


def _wraps_into(header: list[Line]) -> bool:
    """Whether the first line is the beginning of the first column's name."""
    return len(header) > 1 and step(header[0], header[1]) < 0.9


def _is_header(
    line: Line, below: list[Line], columns: list[Column], rules: list[RuledLine]
) -> bool:
    table, values = around(columns), around(columns[1:])
    if line.left > table.right + 4 * line.height or line.right < table.left:
        return False
    for phrase in line.phrases:
        from_labels = phrase.left < columns[0].right - 2 * line.height
        if (from_labels and phrase.right > columns[1].x) or len(phrase.words) > _LONGEST_NAME_WORDS:
            return False
    if not below:
        return len(line.phrases) > 1 or not line.text.endswith(".")
    # A rule across the whole table is its top, unless names of columns stand above that too.
    named = any(len(each.phrases) > 1 for each in below) or len(columns) == 2
    if named and all(rule_between(line, below[0], rules, end) for end in (columns[0], columns[-1])):
        years = all(is_period(phrase.text) for phrase in line.phrases[1:])
        return len(line.phrases) > (1 if years or line.left > columns[0].right else 2)
    if len(line.phrases) > 1:
        return True
    if _is_label(line, columns):
        return step(line, below[0]) < 1.4
    wraps = step(line, below[0]) < 1.4 and len(below[0].phrases) > 1
    if wraps and any(
        _lines_up(line.phrases[0], p) and line.width < 2 * p.width for p in below[0].phrases
    ):
        return True
    centred_on_table = abs(line.x - table.x) < min(2 * line.height, abs(line.x - values.x))
    return not centred_on_table or _underline(line.phrases[0], line.phrases, rules) is not None


def _spans(
    phrases: list[Phrase],
    columns: list[Box],
    stacks: list[list[Phrase]],
    rules: list[RuledLine],
    narrow: bool,
) -> list[range]:
    """The columns that each phrase of a header's line names. `stacks` has the lines below it.

    `narrow` says that a phrase above a single column is likely to name only that one: the
    header's wider names are underlined, or stand on a higher line.
    """
    if len(phrases) == len(columns):
        return [range(place, place + 1) for place in range(len(columns))]
    corner = [p for p in phrases if p.left < columns[0].right and nearest(p, columns) == 0]
    phrases = phrases[len(corner) :]
    spans = [range(1)] * len(corner)
    if len(phrases) == len(columns) - 1:
        return spans + [range(place, place + 1) for place in range(1, len(columns))]
    columns = [
        around([column, stack[-1]]) if _is_own(stack, stacks) else column
        for column, stack in zip(columns, stacks, strict=True)
    ]
    names = [" ".join(phrase.text for phrase in stack) for stack in stacks]
    groups = _repeated_groups(phrases, columns, names)
    touched = [_touched(phrase, columns) for phrase in phrases]
    for index, (phrase, own) in enumerate(zip(phrases, touched, strict=True)):
        first = spans[-1].stop if spans else 1
        last = touched[index + 1].start if index + 1 < len(phrases) else len(columns)
        free = range(min(first, own.start), max(last, own.stop))
        rule = _underline(phrase, phrases, rules)
        under = [n for n in free if rule and rule.start - SLACK < columns[n].x < rule.end + SLACK]
        lined_up = len(own) == 1 and _lines_up(phrase, columns[own.start])
        if groups and is_period(phrase.text):
            spans.append(groups[index])
        elif under:
            spans.append(range(under[0], under[-1] + 1))
        elif lined_up and (narrow or not _needs_more(names[own.start], names)):
            spans.append(own)  # The first line of this column's own name.
        elif groups:
            spans.append(groups[index])
        elif len(own) == 1 and not names[own.start] and any(names[1:]):
            spans.append(own)
        else:
            spans.append(_centred_span(phrase, own, free, columns))
    return spans


def _is_own(stack: list[Phrase], stacks: list[list[Phrase]]) -> bool:
    """Whether the lowest name in a stack belongs to that column alone."""
    return bool(stack) and sum(stack[-1] in other for other in stacks) == 1


def _touched(phrase: Phrase, columns: list[Box]) -> range:
    places = [n for n in range(1, len(columns)) if phrase.overlap(columns[n]) > 0]
    places = places or [1 + nearest(phrase, columns[1:])]
    return range(places[0], places[-1] + 1)


def _repeated_groups(phrases: list[Phrase], columns: list[Box], names: list[str]) -> list[range]:
    """Where the names below repeat, as in `No. % No. %`, each phrase heads one round of them."""
    count = len(phrases)
    for size in range((len(columns) - 1) // count if count > 1 else 0, 1, -1):
        for start in range(1, len(columns) - size * count + 1):
            groups = [range(start + n * size, start + (n + 1) * size) for n in range(count)]
            rounds = {tuple(names[place] for place in group) for group in groups}
            above = all(
                1 + nearest(p, columns[1:]) in g for p, g in zip(phrases, groups, strict=True)
            )
            even = start == 1 and size * count == len(columns) - 1
            if len(rounds) == 1 and (all(*rounds) or (even and not any(*rounds))) and above:
                return groups
    return []


def _underline(phrase: Phrase, line: Sequence[Phrase], rules: list[RuledLine]) -> RuledLine | None:
    """The rule just beneath a phrase, unless it also runs beneath another of its line."""
    for rule in rules:
        if phrase.y < rule.at < phrase.bottom + 0.8 * phrase.height:
            covered = [other for other in line if rule.start < other.x < rule.end]
            if covered == [phrase]:
                return rule
    return None


def _lines_up(phrase: Phrase, column: Box) -> bool:
    edges = phrase.left - column.left, phrase.x - column.x, phrase.right - column.right
    return min(map(abs, edges)) < phrase.height


def _needs_more(name: str, names: list[str]) -> bool:
    """Whether a column's name is a bare year or a repeat, so that a wider name stands above it."""
    if not name or (name[0].islower() and " " in name):
        return False
    return names.count(name) > 1 or (is_period(name) and len(name) < 8)


def _centred_span(phrase: Phrase, touched: range, free: range, columns: list[Box]) -> range:
    """The widest run of free columns that the phrase is centred above."""
    spans = [
        range(start, stop)
        for start in range(free.start, touched.start + 1)
        for stop in range(touched.stop, free.stop + 1)
    ]

    def offset(span: range) -> float:
        return abs((columns[span[0]].left + columns[span[-1]].right) / 2 - phrase.x)

    near = max(1.5 * phrase.height, min(map(offset, spans)))
    return max((span for span in spans if offset(span) <= near), key=len)


def _take_shared(stacks: list[list[Phrase]]) -> list[str]:
    """Take out what stands above all the years, such as "Year ended December 31,", and units."""
    shared = []
    values = stacks[1:]
    for phrase in list(values[0]):
        if all(phrase in stack and len(stack) > 1 for stack in values):
            rests = [" ".join(p.text for p in stack if p is not phrase) for stack in values]
            if UNIT.search(phrase.text) or (len(values) > 1 and all(map(is_period, rests))):
                shared.append(phrase.text)
                for stack in values:
                    stack.remove(phrase)
    return shared
