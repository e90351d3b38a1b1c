"""Plain text, and the one place where the bytes of any text format become text."""

import chardet
from w3lib.encoding import html_to_unicode

from masthead import reasons
from masthead.errors import Unreadable
from masthead.reading.passages import Block, Content, plain

_MOST_GARBLED = 0.02
# What Windows saves. Its Central European code page is left out, since it would turn £ into Ł.
_LIKELY_ENCODINGS = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("gb18030", "big5", "cp932", "cp949", "cp1251", "cp1252"),
)


def decode(data: bytes, content_type: str | None = None, url: str | None = None) -> str:
    """The text, with one kind of line break.

    Give a `content_type` for HTML, and for whatever a server or an email labelled with a charset.
    That is decoded as a browser would. A plain file declares nothing, so its encoding is detected.
    """
    if content_type:
        encoding, text = html_to_unicode(content_type, data, url=url)
    else:
        found = chardet.detect(data, include_encodings=_LIKELY_ENCODINGS, max_bytes=len(data) + 1)
        encoding = found["encoding"] or "utf-8"
        text = data.decode(encoding, "replace")
    if text.count("\ufffd") + text.count("\0") > _MOST_GARBLED * len(text):
        remedy = "" if url else f" {reasons.SAVE_AS_UTF8}"
        raise Unreadable(reasons.BINARY.format(encoding=encoding) + remedy)
    return plain(text)


def read(data: bytes) -> Content:
    return read_text(decode(data))


def read_text(text: str) -> Content:
    return Content([Block(text)])
