"""A grid's fixed words and its values, as text in its language."""

from collections import Counter
from collections.abc import Iterable
from decimal import Decimal

from masthead.models.grid import Cell, Grid, GridColumn, GridValue
from masthead.publishing.labels import in_language, label

_WORDS = {
    "grid": ("Grid", "对比表", "對比表"),
    "documents": ("Document", "文档", "文件"),
    "things": ("Name", "名称", "名稱"),
    "column": ("Column", "列", "欄"),
    "columns": ("Columns", "各列说明", "各欄說明"),
    "evidence": ("Evidence", "证据", "證據"),
    "value": ("Value", "值", "值"),
    "note": ("Note", "备注", "備註"),
    "quotation": ("Quotation", "引文", "引文"),
    "type": ("Type", "类型", "類型"),
    "text": ("text", "文本", "文字"),
    "number": ("number", "数字", "數字"),
    "date": ("date", "日期", "日期"),
    "yes/no": ("yes/no", "是/否", "是/否"),
    "list": ("list", "列表", "清單"),
    "yes": ("yes", "是", "是"),
    "no": ("no", "否", "否"),
    "found": ("found", "已找到", "已找到"),
    "not_stated": ("not stated", "未提及", "未提及"),
    "disputed": ("disputed", "有分歧", "有分歧"),
    "unread": ("unread", "未能读取", "未能讀取"),
    "pending": ("not read yet", "尚未读取", "尚未讀取"),
    "corrected": ("corrected by the user", "用户已更正", "使用者已更正"),
    "was": ("Before the correction: {}", "更正前：{}", "更正前：{}"),
    "tally": ("{count:,} {status}", "{status} {count:,} 项", "{status} {count:,} 項"),
    "size": ("Rows: {:,}", "共 {:,} 行", "共 {:,} 列"),
    "open": (
        "Choose a cell to see the words that it was read from.",
        "点击单元格，可查看所依据的原文。",
        "點選儲存格，可查看所依據的原文。",
    ),
    "method": (
        "A language model read each value, and code found its quotation in that row's sources.",
        "各项取值由语言模型读出，其引文已由程序在该行的来源中找到。",
        "各項取值由語言模型讀出，其引文已由程式在該列的來源中找到。",
    ),
    "no_rows": (
        "The {rows:,} rows, with each cell's evidence, are in grid.xlsx.",
        "全部 {rows:,} 行及各单元格的证据见 grid.xlsx。",
        "全部 {rows:,} 列及各儲存格的證據見 grid.xlsx。",
    ),
    "first_rows": (
        "These are the first {shown:,} of {rows:,} rows. All of them are in grid.xlsx.",
        "此处为 {rows:,} 行中的前 {shown:,} 行，全部内容见 grid.xlsx。",
        "此處為 {rows:,} 列中的前 {shown:,} 列，全部內容見 grid.xlsx。",
    ),
}
_YEARS = range(1000, 2200)
STATUSES = ("found", "not_stated", "disputed", "unread", "pending")


def word(name: str, language: str) -> str:
    return in_language(_WORDS[name], language)


def title_of(grid: Grid) -> str:
    return grid.question or grid.run_id or word("grid", grid.language)


def heading_of(column: GridColumn, language: str) -> str:
    return column.name + (column.unit and label("brackets", language).format(column.unit))


def value_text(value: GridValue, language: str) -> str:
    match value:
        case None:
            return ""
        case bool():
            return word("yes" if value else "no", language)
        case int() | float():
            return format(Decimal(str(value)).normalize(), ",f" if takes_commas(value) else "f")
        case str():
            return value
    return "; ".join(value)


def takes_commas(number: float) -> bool:
    return abs(number) >= 1000 and number not in _YEARS


def cell_text(cell: Cell, language: str) -> str:
    """Its value, or else why it has none."""
    return value_text(cell.value, language) or word(cell.status, language)


def standing(cell: Cell, language: str) -> str:
    return word("corrected" if cell.author == "user" else cell.status, language)


def note_on(cell: Cell, language: str) -> str:
    was = word("was", language)
    before = was.format(cell_text(cell.replaced, language)) if cell.replaced else ""
    return " ".join(filter(None, [cell.note, before]))


def tally(cells: Iterable[Cell], language: str) -> str:
    """Such as "55 found, 4 not stated, 1 unread"."""
    counts = Counter[str](cell.status for cell in cells)
    return label("comma", language).join(
        word("tally", language).format(count=counts[status], status=word(status, language))
        for status in STATUSES
        if counts[status]
    )
