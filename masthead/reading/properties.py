"""The title and author in a file's properties, which are often a program's and not a person's."""

import re
from collections.abc import Iterable

from masthead.reading.passages import Block, Content

_DEFAULT_TITLE = re.compile(
    r"^(untitled|unknown|unspecified|title|(word )?document\d*|(powerpoint )?presentation\d*"
    r"|slide 1|无标题|幻灯片 1|powerpoint 演示文稿)$|^microsoft \w+ - |^[\W\d_]*$"
    r"|\.(docx?|pptx?|xlsx?|pdf|dvi|tex|indd|qxd|rtf|html?)$",
    re.IGNORECASE,
)
_DEFAULT_AUTHOR = re.compile(
    r"admin(istrator)?|owner|author|unknown|anonymous|(.* )?user|.*用户|python-docx|openpyxl|\W*",
    re.IGNORECASE,
)


def from_properties(blocks: Iterable[Block], title: str | None, author: str | None) -> Content:
    """Where nobody gave a title, the author is just whose computer it was, and is left out.

    So is the file's date, which says when it was saved and not when it was published.
    """
    if not title or _DEFAULT_TITLE.search(title.strip()[:500]):
        return Content(blocks)
    names = (name.strip() for name in (author or "")[:5000].split(";"))
    authors = tuple(name for name in names if not _DEFAULT_AUTHOR.fullmatch(name))
    return Content(blocks, title=title, authors=authors)
