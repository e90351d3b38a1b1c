"""What a table's user must know about how it was read: what was left out, and what is in doubt."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from masthead.models.tables import FailedTotal
from masthead.tabular.columns import TypedColumn
from masthead.tabular.rows import SortedRows
from masthead.tabular.total_columns import TotalColumn, added
from masthead.text import one_line


def row_remarks(found: SortedRows, names: Mapping[int, str]) -> Iterator[str]:
    """`names` are the SQL names of the columns, by their place in a printed row."""
    sorting = found.sorting
    body = sorting.body

    def labels(rows: Iterable[int]) -> str:
        return _listed(body.label(n) for n in sorted(rows))

    if rows := sorting.totals:
        yield f"Rows of totals are left out ({len(rows):,}): {labels(rows)}."
    if alike := _listed(sorting.kept):
        yield f"Rows named like totals are kept, since they are not sums of others: {alike}."
    if suspected := _listed(sorting.suspected):
        yield f"Rows that equal the sum of others, perhaps by chance, are kept: {suspected}."
    if left := sorting.hidden - sorting.totals:
        yield f"Hidden rows are left out ({len(left):,}), since the printed totals exclude them."
    elif kept := body.hidden - sorting.left_out:
        yield f"Hidden rows are kept ({len(kept):,}), since no printed total excludes them."
    if parts := sorting.parts:
        yield f"Rows that break down the row above are left out ({len(parts):,}): {labels(parts)}."
    if below := sorting.afterthoughts:
        yield f"Rows below the grand total are left out ({len(below):,}): {labels(below)}."
    for place in found.filled:
        yield f"{names[place]} is written once for each group of rows, and is filled in below."
    for place in found.doubtful:
        yield (
            f"{names[place]} may be written once for each group of rows, or only for single rows. "
            "Its empty cells are left NULL, so sums by it may be too low."
        )
    if found.notes:
        yield one_line(f"Its notes say: {' '.join(dict.fromkeys(found.notes))}", 300)


def column_remarks(
    columns: Sequence[TypedColumn], names: Sequence[str], totals: Sequence[TotalColumn]
) -> Iterator[str]:
    for name, column in zip(names, columns, strict=True):
        if column.remark:
            yield f"{name} {column.remark}."
    for place, parts, _ in totals:
        yield f"{names[place]} is the sum of the columns {names[parts[0]]} to {names[parts[-1]]}."


def failed_totals(
    found: SortedRows,
    by_place: Mapping[int, str],
    columns: Sequence[TypedColumn],
    names: Sequence[str],
    totals: Sequence[TotalColumn],
) -> tuple[FailedTotal, ...]:
    """For each column, the first failure of each kind. One is enough to put it in doubt."""
    header = found.sorting.body.header
    failed = [
        FailedTotal(
            label=one_line(miss.label, 80),
            header=one_line(header[miss.place], 80) or by_place[miss.place],
            columns=(by_place[miss.place],),
            printed=_tidy(miss.printed),
            added=_tidy(miss.added),
            affects=miss.affects,
        )
        for miss in found.sorting.misses
        if miss.place in by_place
    ]
    failed += [
        FailedTotal(
            label=one_line(str(columns[0].values[row] or ""), 80),
            header=one_line(columns[place].header, 80),
            columns=tuple(names[each] for each in (*parts, place)),
            printed=_tidy(added(columns, [place], row)),
            added=_tidy(added(columns, parts, row)),
        )
        for place, parts, row in totals
        if row is not None
    ]
    return tuple({(each.columns, each.affects): each for each in failed[::-1]}.values())[::-1]


def _listed(labels: Iterable[str]) -> str:
    return one_line(", ".join(dict.fromkeys(label or "(no label)" for label in labels)), 120)


def _tidy(value: float) -> float:
    return float(f"{value:.12g}")  # Without the binary noise of a long sum.
