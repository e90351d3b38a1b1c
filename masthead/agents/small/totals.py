"""Code adds up the documents' tables for a small model, which cannot be trusted to write SQL."""

import re
from collections.abc import Sequence

from masthead.agents.small.reading import sentences_of
from masthead.checking.support import vocabulary
from masthead.models.evidence import Excerpt
from masthead.models.outline import SectionPlan
from masthead.models.tables import DataTable, TableColumn
from masthead.tabular.names import quoted

_MOST_TOTALS = 2
_NO_AMOUNT = re.compile(
    r"[%/]|\b(?:per|rate|ratio|share|price|average|mean|median|index|score|rank|year|month|day|age"
    r"|id|no|code|level|balance|population|temperature|latitude|longitude|min|max)\b"
    r"|[率价價均龄齡号號]|年份|指[数數]|排名|[余餘][额額]|人口|[温溫]度",
    re.IGNORECASE,
)
_UNIT = re.compile(r"[(（].*?[)）]")


def queries(tables: Sequence[DataTable], plan: SectionPlan, found: Sequence[Excerpt]) -> list[str]:
    """For the columns of amounts whose whole name is in the question or in its best passage."""
    best = [sentence for excerpt in found[:1] for sentence in sentences_of(excerpt)]
    words = vocabulary(" ".join([plan.heading, *plan.questions, *best]))
    named = [
        (len(own), table, column)
        for table in tables
        for column in filter(_is_an_amount, table.columns)
        if table.rows > 1 and (own := vocabulary(_UNIT.sub("", _name(column)))) and own <= words
    ]
    longest = max((length for length, _, _ in named), default=0)
    return [
        f"SELECT SUM({quoted(column.name)}) AS {quoted(_alias(column))} FROM {quoted(table.name)}"
        for length, table, column in named
        if length == longest
    ][:_MOST_TOTALS]


def _is_an_amount(column: TableColumn) -> bool:
    return column.type == "number" and not _NO_AMOUNT.search(f"{_name(column)} {column.unit}")


def _name(column: TableColumn) -> str:
    return column.header or column.name.replace("_", " ")


def _alias(column: TableColumn) -> str:
    name = _name(column)
    unit = f" ({column.unit})" if column.unit and column.unit not in name else ""
    return f"Total {name[0].lower() + name[1:] if name[1:2].islower() else name}{unit}"
