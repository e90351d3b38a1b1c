"""How many rows of the real tables in `pdf_tables` reach SQL, and how often prose becomes a table.

A labelled row counts if it has a label and two or more figures, and is no total. It has arrived if
one SQL row from its page has the same figures in the same places. Only digits are compared, so this
judges the grid and not the reading of signs or decimal marks.
"""

import re
from statistics import fmean

from benchmarks import data
from masthead.tabular.datasets import unpack
from masthead.tabular.files import read_with_tables

FIGURE = re.compile(r"[-−–+(]?[$€£]?\s?\d[\d.,\s]*%?\)?")
TOTAL = re.compile(r"\b(sub-?)?totals?\b|\b(all|average|mean|sum|overall)\b", re.IGNORECASE)
PAPERS = ("two_column_paper.pdf", "three_column_federal_register.pdf")


def digits(cell):
    text = f"{cell:f}" if isinstance(cell, float) else str(cell).strip()
    return re.sub(r"\D", "", text).strip("0") if FIGURE.fullmatch(text) else None


def counted_rows(table):
    """Each row that counts, from its first figure to its last."""
    for label, *cells in table[1:]:
        figures = [digits(cell) for cell in cells]
        places = [place for place, figure in enumerate(figures) if figure is not None]
        if label and not TOTAL.search(label) and len(places) > 1:
            yield figures[places[0] : places[-1] + 1]


def sql_rows(datasets, page):
    """The rows and totals of the tables on a page, without the columns that Masthead adds."""
    for table, packed in datasets:
        pages = [int(number) for number in re.findall(r"\d+", table.place)]
        if pages[0] <= page <= pages[-1]:
            own = [n for n in range(len(table.columns)) if not is_added(table.columns[: n + 1])]
            rows = [*unpack(packed), *unpack(packed, totals=True)]
            yield from ([row[n] for n in own] for row in rows)


def is_added(columns):
    """Whether the last column holds the units or the stray texts of one just before it."""
    *before, last = (column.header for column in columns)
    return any(
        last == f"{name} {kind}".strip() for name in before[-2:] for kind in ("text", "unit")
    )


def has_arrived(wanted, rows):
    found = ([digits(cell) for cell in row] for row in rows)
    return any(row[n : n + len(wanted)] == wanted for row in found for n in range(len(row)))


def scores(folder, gold):
    """For each of a file's tables with rows that count: how many arrived, and of how many."""
    datasets = read_with_tables(gold["file"], (folder / gold["file"]).read_bytes()).datasets
    for table in gold["tables"]:
        if wanted := list(counted_rows(table["rows"])):
            rows = list(sql_rows(datasets, table["page"]))
            yield sum(has_arrived(row, rows) for row in wanted), len(wanted)


def tables_in_prose(folder):
    """The tables found in contracts and papers, for a person to check, and the pages read."""
    found, pages = [], 0
    papers = [folder / "documents/files" / name for name in PAPERS]
    for path in [*sorted((folder / "contracts/files").glob("*.pdf")), *papers]:
        reading, datasets = read_with_tables(path.name, path.read_bytes())
        pages += len({passage.locator for passage in reading.passages})
        found += [f"{path.name}, {dataset.table.place}" for dataset in datasets]
    return found, pages


def main():
    folder = data.parser(__doc__).parse_args().data
    files = sorted(data.rows(folder / "pdf_tables/gold.jsonl.gz"), key=lambda gold: gold["file"])
    results = [list(scores(folder / "pdf_tables/files", gold)) for gold in files]
    parts = {
        "all": results,
        "development": [result for n, result in enumerate(results) if n % 3 != 2],
        "held_out": results[2::3],
    }
    table, summary = [], {}
    for name, part in parts.items():
        tables = [score for result in part for score in result]
        mean = fmean(arrived / rows for arrived, rows in tables)
        arrived, rows = map(sum, zip(*tables, strict=True))
        table.append((name, len(tables), mean, f"{arrived} of {rows}"))
        summary["mean" if name == "all" else f"mean_{name}"] = round(mean, 4)
    found, pages = tables_in_prose(folder)
    print(f"Tables in {pages} pages of contracts and papers: {'; '.join(found) or 'none'}")
    summary |= {"prose_pages": pages, "tables_in_prose": len(found)}
    data.show(("Files", "Tables", "Mean share of rows", "Rows"), table, summary)


if __name__ == "__main__":
    main()
