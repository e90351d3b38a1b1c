"""Gives each row the labels of the groups that it is in."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from masthead.reading.layout.cells import marks_of
from masthead.reading.layout.headers import Row
from masthead.tabular.named_totals import TOTAL_WORD
from masthead.tabular.totals import Sorting

_DITTO = frozenset(('"', "''", "〃", "″", "”", "同上", "ditto"))
_LEAST_SHARE_OF_GAPS = 0.2  # Fewer gaps in a column are more likely to be missing values.
_NAMES_REMARKS = re.compile(
    r"(?<![a-z])(?:(?:foot)?note|remark|comment|memo|bemerkung|anmerkung|kommentar|remarque"
    r"|commentaire)(?:s|e|en)?[\W\d]*$|[备備附批][注註]|[说說]明",
    re.I,
)
_NAMES_GROUPS = re.compile(
    r"(?<![a-z])(?:(?:sub)?(?:group|category|region)|categories|class|type|kind|segment|sector"
    r"|industry|division|department|dept|team|business unit|cost cent(?:er|re)|branch|area|zone"
    r"|territory|district|county|province|state|country|continent|market|channel|brand|family"
    r"|company|customer|client|supplier|vendor|project|program(?:me)?|phase|fund|year|quarter"
    r"|month|gruppe|kategorie|abteilung|groupe|catégorie|région)s?(?:[ _]name)?\W*$"
    r"|(?:[区區类類组組省]|[区區]域|[类類组組][别別型]|部[门門]|事[业業]部|省份|[国國]家|[行产產][业業]"
    r"|板[块塊]|公司|客[户戶]|[团團][队隊]|渠道|品牌|年[份度]|季度|月份)$",
    re.I,
)


class GroupLabels(NamedTuple):
    filled: dict[int, list[str]]  # By the column's place: one label for each row of data.
    doubtful: list[int]  # Columns left as they are, though their gaps may mean "as above".


def group_labels(sorting: Sorting, data: list[int], headings: Sequence[Row]) -> GroupLabels:
    """Fill the gaps of each column whose labels stand only in the first row of their group.

    In the leading columns, the pattern of the gaps is proof enough. Further right, a column of
    occasional remarks has the same pattern, so the header or the table's layout must confirm it.
    """
    body = sorting.body
    leading = _leading_labels(sorting, data, headings)
    written = {
        place: [body.cells[n][place] for n in data]
        for place, name in enumerate(body.header)
        if not (body.is_amount(place) or _NAMES_REMARKS.search(name))
    }
    found = GroupLabels({p: labels for p, labels in leading.items() if labels != written[p]}, [])
    with_gaps = [
        place
        for place, cells in written.items()
        if place not in leading and not (all(cells) and _DITTO.isdisjoint(cells))
    ]
    blocks = _block_starts(sorting, data)
    # A column with fewer labels has larger groups, in which those of the next may be nested.
    for place in sorted(with_gaps, key=lambda place: sum(map(bool, written[place]))):
        cells = written[place]
        if any(cells) and not (cells[0] or body.hidden):
            continue  # The first row would have no label.
        labels = list(_carried_down(sorting, set(data), headings, place, is_leading=False))
        if not all(labels):
            continue
        starts = _starts(labels) | {at for at, cell in enumerate(cells) if cell}
        others = (leading | found.filled).values()
        enclosing = [each for each in others if _starts(each) <= starts]
        outer = [tuple(each[at] for each in enclosing) for at in range(len(data))]
        follows_layout = len(blocks) > 1 and starts == blocks
        if not _names_groups(cells, labels, outer, has_totals=len(sorting.totals) > 1):
            continue
        # An empty cell at the start of another column's group is more likely a missing value.
        crosses_groups = any(
            len(theirs) <= len(starts) and not theirs <= starts for theirs in map(_starts, others)
        )
        is_named = bool(_NAMES_GROUPS.search(body.header[place])) and len(starts) > 1
        if "" not in cells or follows_layout or (is_named and not crosses_groups):
            found.filled[place] = labels
        else:
            found.doubtful.append(place)
    return found


def _leading_labels(
    sorting: Sorting, data: list[int], headings: Sequence[Row]
) -> dict[int, list[str]]:
    """The columns of group labels that stand before any detail or amount, with gaps filled."""
    body = sorting.body
    found = {}
    outer: list[tuple[str, ...]] = [()] * len(data)  # Each row's labels in the columns before.
    for place in range(len(body.header) - 1):
        if body.is_amount(place) or _NAMES_REMARKS.search(body.header[place]):
            break
        cells = [body.cells[n][place] for n in data]
        if all(cells) and _DITTO.isdisjoint(cells):
            if cells == [str(count) for count in range(1, len(cells) + 1)]:
                continue  # Row numbers.
            if not any(a == b for a, b in pairwise(cells)):
                break
            labels = cells
        else:
            labels = list(_carried_down(sorting, set(data), headings, place, is_leading=True))
            if not any(labels):
                continue
            if not _names_groups(cells, labels, outer, has_totals=len(sorting.totals) > 1):
                break
        found[place] = labels
        outer = [(*before, label) for before, label in zip(outer, labels, strict=True)]
    return found


def _starts(labels: list[str]) -> set[int]:
    """Where each run of equal labels begins."""
    return {at for at, label in enumerate(labels) if not at or label != labels[at - 1]}


def _block_starts(sorting: Sorting, data: list[int]) -> set[int]:
    """Where in `data` a row is the first, or follows a subtotal, a subheading or an empty row."""
    breaks, totals = sorting.body.breaks, sorting.totals
    return {at for at, n in enumerate(data) if not at or n in breaks or n - 1 in totals}


def sections(sorting: Sorting, data: list[int]) -> list[list[str]]:
    """Columns with the labels of the subtotals that each row belongs to, outermost first.

    Only a label that stands in the same column as those of its rows needs a column of its own.
    """
    body = sorting.body
    paths: dict[int, list[str]] = {n: [] for n in data}
    for subtotal, rows in sorted(sorting.groups, key=lambda group: -len(group.rows)):
        label, members = body.label(subtotal), [n for n in rows if n in paths]
        if not label or TOTAL_WORD.search(label) or len(members) == len(data):
            continue
        place = body.cells[subtotal].index(label)
        own = (body.cells[n][place] for n in members)
        is_named_already = any(cell == label for cell in own) and place != body.naming[-1]
        if not is_named_already and (
            subtotal > rows.start or any(body.cells[n][place] for n in members)
        ):
            for n in members:
                paths[n].append(label)
    depth = max(map(len, paths.values()), default=0)
    return [["".join(paths[n][level : level + 1]) for n in data] for level in range(depth)]


def _carried_down(
    sorting: Sorting, data: set[int], headings: Sequence[Row], place: int, *, is_leading: bool
) -> Iterator[str]:
    """Each data row's label. In a leading column, a new label to its left ends the group."""
    body = sorting.body
    # A subheading or a subtotal gives the label only where the rows below it leave room.
    has_room = not any(body.cells[n][place] for n in data)
    rows = [(row, n in data) for n, row in enumerate(body.rows)] + [
        (row, False) for row in headings
    ]
    label = ""
    before: list[str] = []
    for (_, cells), is_data in sorted(rows, key=lambda pair: pair[0].number):
        own = cells[place] if cells[place] not in _DITTO else ""
        left = cells[:place] if is_leading else []
        outer = [cell for cell in left if not cell.isdecimal() and cell not in _DITTO]
        if any(outer) and outer != before:
            label, before = "", outer
        if own and (is_data or has_room or not TOTAL_WORD.search(own)):
            label = own if is_data or has_room or marks_of(own).is_hidden else ""
        if is_data:
            yield label


def _names_groups(
    cells: list[str], labels: list[str], outer: list[tuple[str, ...]], *, has_totals: bool
) -> bool:
    """Whether a column's gaps mean "as above". If they meant "unknown", labels would recur."""
    if "" not in cells:
        return True  # Its gaps are ditto marks.
    written = [(before, cell) for before, cell in zip(outer, cells, strict=True) if cell]
    gaps = len(cells) - len(written)
    has_gaps = has_totals or (gaps > 1 and gaps >= _LEAST_SHARE_OF_GAPS * len(cells))
    return all(labels) and has_gaps and len(set(written)) == len(written)
