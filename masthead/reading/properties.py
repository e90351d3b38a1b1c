"""The title, author and date in a file's properties, unless a program filled in its defaults."""

import re
from collections.abc import Iterable
from dataclasses import replace

from masthead.reading.metadata_dates import iso_date
from masthead.reading.passages import Block, Content

_DEFAULT_TITLE = re.compile(
    r"^(untitled|unknown|unspecified|title|(word )?document\d*|(powerpoint )?presentation\d*"
    r"|\(anonymous\)|slide 1|无标题|幻灯片 1|powerpoint 演示文稿)$|^microsoft \w+ - |^[\W\d_]*$"
    r"|\.(docx?|pptx?|xlsx?|pdf|dvi|tex|indd|qxd|rtf|html?)$",
    re.IGNORECASE,
)
_DEFAULT_AUTHOR = re.compile(
    r"admin(istrator)?|owner|author|unknown|\(?anonymous\)?|(.* )?user|.*用户"
    r"|python-docx|openpyxl|\W*",
    re.IGNORECASE,
)
_TEMPLATE_TIMES = ("2013-12-23T23:15", "2013-01-27T09:1")  # Of python-docx and python-pptx.


def from_properties(
    blocks: Iterable[Block],
    title: str | None,
    author: str | None,
    saved: str | None = None,
    notes: Iterable[str] = (),
) -> Content:
    """The author is used only if a title was set. Otherwise it only names the computer's owner."""
    day = iso_date(saved) if saved and not saved.startswith(_TEMPLATE_TIMES) else None
    content = Content(blocks, saved=day, note=" ".join(dict.fromkeys(notes)))
    if not title or _DEFAULT_TITLE.search(title.strip()[:500]):
        return content
    names = (name.strip() for name in (author or "")[:5000].split(";"))
    authors = tuple(name for name in names if not _DEFAULT_AUTHOR.fullmatch(name))
    return replace(content, title=title, authors=authors)
