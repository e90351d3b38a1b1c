"""Plain text, and the decoding that the other text formats share with it."""

import webencodings
from w3lib.encoding import html_to_unicode

from masthead.errors import Unreadable
from masthead.reading.passages import Block, Content, plain

_MOST_GARBLED = 0.02


def decode(data: bytes) -> str:
    """UTF-8, or what a byte order mark declares. A guessed encoding could misread silently."""
    try:
        text: str = webencodings.decode(data, "utf-8", errors="strict")[0]
    except UnicodeDecodeError:
        raise Unreadable(
            "Its encoding is unknown: it is not UTF-8, and declares no other. Save it as UTF-8."
        ) from None
    if text.count("\0") > len(text) // 20:
        raise Unreadable("It is binary, or UTF-16 without a byte order mark. Save it as UTF-8.")
    return plain(text)


def decode_served(data: bytes, content_type: str | None, url: str | None = None) -> str:
    """Text as a browser decodes it."""
    encoding, text = html_to_unicode(content_type, data, url=url)
    if text.count("\ufffd") + text.count("\0") > _MOST_GARBLED * len(text):
        raise Unreadable(f"Its encoding is unknown: it is not the {encoding} that it declares.")
    return plain(text)


def read(data: bytes) -> Content:
    return Content([Block(decode(data))])
