"""Plain text, and the decoding that the other text formats share with it."""

from frostwork import encoding as browser
from w3lib.encoding import html_to_unicode

from masthead.errors import Unreadable
from masthead.reading.passages import Block, Content, plain

_MOST_GARBLED = 0.02
# Only a hint to the detector: where a few bytes could be either, £ is likelier than Ł.
_BRITISH_SITE = "https://example.uk/"


def decode(data: bytes) -> str:
    """As a browser would: by its byte order mark, or else by its likeliest encoding."""
    marked = browser.bom_encoding(data)
    name = marked[0] if marked else browser.autodetect_encoding(data, url=_BRITISH_SITE)
    text = browser.decode(data, name).removeprefix("\ufeff")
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
