"""A small grid with a cell of every kind."""

from masthead.models.evidence import Passage, Source
from masthead.models.grid import Cell, Finding, Grid, GridColumn, GridRow
from masthead.text import digest

HOSTILE = '=HYPERLINK("x") <img src=x>'
_PASSAGES = []


def passage(source, text):
    return Passage(id=digest(source, text), source=source, text=text, locator="page 2")


def _cell(source, value, *said, status="found"):
    findings = []
    for answer, quote in said:
        _PASSAGES.append(own := passage(source, f"It says {quote}, and more."))
        findings.append(
            Finding(answer=answer, quote=quote, passages=[own.id], source=source, locator="page 2")
        )
    passages = [key for finding in findings for key in finding.passages]
    return Cell(value=value, status=status, quote=said[0][1], passages=passages, findings=findings)


_NOT_STATED = Cell(status="not_stated")
_ROWS = {
    "a.pdf": (
        _cell("a", "New York", ("New York", "the laws of New York")),
        _cell("a", 12500, ("$12,500", "rent of $12,500")),
        _cell("a", "2021-03-05", ("2021-03-05", "from 5 March 2021")),
        _cell("a", True, ("yes", "it renews")),
        _cell("a", ("Acme", "Birch"), ("Acme", "Acme lets"), ("Birch", "to Birch")),
    ),
    "b.pdf": (
        Cell(
            value="Ohio",
            status="found",
            author="user",
            replaced=_cell("b", "Iowa", ("Iowa", "Iowa law")),
        ),
        _cell("b", None, ("$700", "rent of $700"), ("$750", "rent of $750"), status="disputed"),
        _cell("b", "2020-07", ("2020-07", "July 2020")),
        _NOT_STATED,
        _cell("b", (HOSTILE,), (HOSTILE, HOSTILE)),
    ),
    "c.pdf": (Cell(status="unread", note="The file is damaged."),) * 5,
    HOSTILE: (
        _cell("d", "State of New York", ("State of New York", "the State of New York")),
        _cell("d", "€900", ("€900", "rent of €900")),
        _NOT_STATED,
        _cell("d", False, ("no", "it does not renew")),
        _NOT_STATED,
    ),
}
LEASES = Grid(
    run_id="leases",
    status="partial",
    columns=(
        GridColumn(name="Law", question="Which law governs it?"),
        GridColumn(name="Rent", question="What is the rent?", type="number", unit="USD"),
        GridColumn(name="Start", question="When does it start?", type="date"),
        GridColumn(name="Renews", question="Does it renew?", type="yes/no"),
        GridColumn(name="Parties", question="Who are the parties?", type="list"),
    ),
    rows=[GridRow(id=digest(name), name=name, cells=cells) for name, cells in _ROWS.items()],
    passages=_PASSAGES,
    sources=[
        Source(id=key, kind="document", title=key, file=f"{key}.pdf", retrieved_at="2026-01-01")
        for key in "abd"
    ],
)
