"""The named things of a grid's rows, from the command line or from a file as people save it."""

import re
from collections.abc import Iterable, Sequence
from itertools import islice
from pathlib import PurePath

from masthead.errors import InputError, Unreadable
from masthead.models.grid import MAX_ROW_NAME_CHARACTERS, MAX_ROWS, NamedThing
from masthead.phrases import Phrase
from masthead.reading.documents import read_document
from masthead.reading.layout.collecting import PrintedTable, collecting
from masthead.reading.layout.headers import Row
from masthead.reading.text.plain_text import decode
from masthead.text import one_line

MAX_FILE_BYTES = 10_000_000
_SHEETS = (".csv", ".tsv", ".xlsx", ".xlsm", ".xls", ".ods")
_LISTS = (".txt", ".text", ".md", ".list", "")
_LONGEST_ABOUT = 400
# What people call the column that has the names.
_KINDS = (
    r"(?:compan(?:y|ies)|entit(?:y|ies)|universit(?:y|ies)|people|(?:firm|organi[sz]ation|vendor"
    r"|supplier|customer|client|competitor|brand|product|person|item|thing|row|drug|trial|project"
    r"|institution|issuer|target)s?|公司|企业|机构|产品|品牌|人物|项目|供应商|客户|学校)"
)
_NAMES = re.compile(
    rf"(?:(?:{_KINDS}|full|legal)[ _-]?)?(?:names?|名称|名稱|名字|姓名|名单)|{_KINDS}",
    re.IGNORECASE,
)
# These head a column too, but one that may only describe the things.
_OTHER_HEADER = re.compile(
    r"countr(?:y|ies)|cit(?:y|ies)|(?:place|state|region|title|topic|subject|model|\w+[ _]name)s?"
    r"|国家|城市|地区|\w{1,6}名称",
    re.IGNORECASE,
)
_REMARKS = ("# ", "```")
_BULLET = re.compile(r"(?:[-*•·]|\d{1,4}[.)])\s+|\d{1,4}、")
_CODE = re.compile(r"[\W\d_]*|[A-Za-z]{0,4}[-_ ]?\d[\d-]*")  # A number or an id, and no name.
_TOTAL = re.compile(r"(?:grand |sub-?)?totals?:?|[合总小]计", re.IGNORECASE)


def checked_things(things: Iterable[NamedThing]) -> tuple[NamedThing, ...]:
    """Without blanks and repeats. Raises InputError past a limit."""
    kept: dict[tuple[str, str], NamedThing] = {}
    for thing in things:
        name = one_line(thing.name, MAX_ROW_NAME_CHARACTERS + 1)
        if len(name) > MAX_ROW_NAME_CHARACTERS:
            name, most = one_line(name, 40), MAX_ROW_NAME_CHARACTERS
            text = f"The row {name} has over {most} characters. Give only the thing's name."
            raise InputError(Phrase("long_row", text, name=name, most=most))
        if name:
            kept.setdefault((name.casefold(), thing.about), thing.but(name=name))
        require_few_enough(len(kept))
    return tuple(kept.values())


def require_few_enough(rows: int) -> None:
    if rows > MAX_ROWS:
        text = f"A grid has at most {MAX_ROWS:,} rows. Split it into several."
        raise InputError(Phrase("too_many_rows", text, most=MAX_ROWS))


def read_things(name: str, data: bytes) -> tuple[NamedThing, ...]:
    suffix = PurePath(name).suffix.lower()
    try:
        if len(data) > MAX_FILE_BYTES:
            raise Unreadable(f"It is over {MAX_FILE_BYTES // 10**6} MB.")
        if suffix in _LISTS:
            things = _from_lines(decode(data).splitlines())
        elif suffix in _SHEETS:
            things = _from_sheet(name, data)
        else:
            raise Unreadable("Save it as CSV, XLSX or text with one name on each line.")
    except Unreadable as error:
        text = f"The rows in {name} cannot be read. {error}"
        raise InputError(Phrase("rows_unread", text, name=name, detail=str(error))) from None
    if not (checked := checked_things(things)):
        text = f"{name} has no names. Put one on each line, or in each row of a column."
        raise InputError(Phrase("no_names", text, name=name))
    return checked


def _from_lines(lines: Iterable[str]) -> list[NamedThing]:
    names = [name for line in lines if (name := line.strip()) and not name.startswith(_REMARKS)]
    if len(names) > 1 and all(map(_BULLET.match, names[1:])):
        names = [_BULLET.sub("", name, count=1) for name in names if _BULLET.match(name)]
    return _from_table([[name] for name in names], has_header=False)


def _from_sheet(name: str, data: bytes) -> list[NamedThing]:
    """From the first table with a column of names, or else from the longest."""
    tables: list[PrintedTable] = []

    def take(table: PrintedTable) -> list[Row]:
        tables.append(table._replace(rows=list(islice(table.rows, 2 * MAX_ROWS))))
        return list(tables[-1].rows)[:1]

    with collecting(take):
        read_document(name, data)
    found = [
        _from_table(
            [table.header, *(row.cells for row in table.rows)], has_header=any(table.header)
        )
        for table in tables
    ]
    headed = (
        own for own, t in zip(found, tables, strict=True) if any(map(_NAMES.fullmatch, t.header))
    )
    return next(headed, None) or max(found, key=len, default=[])


def _from_table(rows: Sequence[Sequence[str]], *, has_header: bool) -> list[NamedThing]:
    filled = [row for row in rows if any(row) and not row[0].startswith(_REMARKS)]
    width = max(map(len, filled), default=0)
    table = [[*row, *[""] * (width - len(row))] for row in filled]
    top = next((n for n, row in enumerate(table[:3]) if any(map(_is_a_header, row))), None)
    # A lone column's first line is a name like the others, unless it plainly heads them.
    if (
        top is None
        and has_header
        and sum(any(row[n] for row in table[1:]) for n in range(width)) > 1
    ):
        top = 0
    header, body = ([""] * width, table) if top is None else (table[top], table[top + 1 :])
    varied = [n for n in range(width) if _holds_names([row[n] for row in body])]
    named = [n for n in range(width) if _NAMES.fullmatch(header[n].strip(" :："))]
    column = next(iter([*(n for n in named if n in varied), *named, *varied]), 0)
    return [
        NamedThing(name=row[column], about=_about(header, row, column))
        for row in body
        if row != header and not _TOTAL.fullmatch(row[column])
    ]


def _is_a_header(cell: str) -> bool:
    return any(pattern.fullmatch(cell.strip(" :：")) for pattern in (_NAMES, _OTHER_HEADER))


def _holds_names(cells: Sequence[str]) -> bool:
    return 2 * len({cell for cell in cells if not _CODE.fullmatch(cell)}) > len(cells)


def _about(header: Sequence[str], row: Sequence[str], column: int) -> str:
    """Figures seldom tell namesakes apart, and a new row number must not make a new row."""
    told = (
        f"{name}: {cell}" if name else cell
        for place, (name, cell) in enumerate(zip(header, row, strict=True))
        if place != column and not _CODE.fullmatch(cell)
    )
    return one_line("; ".join(told), _LONGEST_ABOUT)
