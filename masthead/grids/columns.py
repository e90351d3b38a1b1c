"""Columns as users write them: "Revenue (number): What was its revenue in 2023?"."""

import re
from collections import Counter
from collections.abc import Iterable

from masthead.errors import InputError
from masthead.models.grid import (
    MAX_COLUMN_NAME_CHARACTERS,
    MAX_COLUMN_QUESTION_CHARACTERS,
    MAX_COLUMNS,
    GridColumn,
    GridColumnType,
)
from masthead.phrases import Phrase
from masthead.text import clean, one_line

_TYPES: dict[str, GridColumnType] = {
    **dict.fromkeys(("text", "string", "文本", "文字"), "text"),
    **dict.fromkeys(("number", "numeric", "integer", "int", "float", "数字", "数值"), "number"),
    **dict.fromkeys(("date", "日期"), "date"),
    **dict.fromkeys(("yes/no", "yesno", "y/n", "bool", "boolean", "是/否", "是否"), "yes/no"),
    **dict.fromkeys(("list", "列表"), "list"),
}
_BRACKETS = re.compile(r"\s*[(（]([^()（）]*)[)）]")
_COLON = re.compile(r"[:：](?![^()（）]*[)）])(?!//)")


def checked_columns(given: Iterable[GridColumn | str]) -> tuple[GridColumn, ...]:
    columns = [_checked(_parsed(each) if isinstance(each, str) else each) for each in given]
    columns = list(dict.fromkeys(columns))
    if len(columns) > MAX_COLUMNS:
        text = f"A grid has at most {MAX_COLUMNS} columns. Split it into two."
        raise InputError(Phrase("too_many_columns", text, most=MAX_COLUMNS))
    names = Counter(column.name.casefold() for column in columns)
    for name in (column.name for column in columns if names[column.name.casefold()] > 1):
        text = f"Two columns are named {name}. Rename one."
        raise InputError(Phrase("same_column_name", text, name=name))
    return tuple(columns)


def written(column: GridColumn) -> str:
    """As `--column` takes it."""
    type = "" if column.type == "text" else f" ({column.type})"
    is_bare = column.question == column.name and not _COLON.search(column.name)
    return column.name + type + ("" if is_bare else f": {column.question}")


def _parsed(text: str) -> GridColumn:
    """Without a colon, the whole text is both the name and the question."""
    name, *question = _COLON.split(text, maxsplit=1)
    type: GridColumnType = "text"
    for found in _BRACKETS.finditer(name):
        if named := _TYPES.get("".join(found[1].lower().split())):
            type, name = named, name.replace(found[0], "", 1)
    if not question:
        return GridColumn(name=one_line(name, MAX_COLUMN_NAME_CHARACTERS), question=name, type=type)
    return GridColumn(name=name, question=question[0], type=type)


def _checked(column: GridColumn) -> GridColumn:
    name, question = (" ".join(clean(text).split()) for text in (column.name, column.question))
    if not name:
        text = 'A column has no name. Write it as "NAME: QUESTION".'
        raise InputError(Phrase("column_without_name", text))
    if len(name) > MAX_COLUMN_NAME_CHARACTERS or len(question) > MAX_COLUMN_QUESTION_CHARACTERS:
        name, names, questions = (
            one_line(name, 40),
            MAX_COLUMN_NAME_CHARACTERS,
            MAX_COLUMN_QUESTION_CHARACTERS,
        )
        text = (
            f"The column {name} is too long. A name may have {names} characters, and a question "
            f"{questions:,}."
        )
        raise InputError(Phrase("long_column", text, name=name, names=names, questions=questions))
    return GridColumn(name=name, question=question or name, type=column.type)
