"""Plain text, and the decoding that the other text formats share with it."""

from io import BytesIO
from itertools import islice

import chardetng_py
from w3lib.encoding import html_to_unicode, read_bom, resolve_encoding

from masthead.errors import Unreadable
from masthead.reading.passages import Block, Content, plain

_MOST_GARBLED = 0.02
_SAMPLE_LINES = 2000


def decode(data: bytes) -> str:
    """By its byte order mark, or else as Firefox would."""
    encoding, mark = read_bom(data)
    text = data[len(mark or b"") :].decode(encoding or _likeliest(data), "replace")
    if text.count("\0") > len(text) // 20:
        raise Unreadable("It is binary, or UTF-16 without a byte order mark. Save it as UTF-8.")
    return plain(text)


def _likeliest(data: bytes) -> str:
    sample = _lines_beyond_ascii(data)
    # As for a British site: where a few bytes could be either, £ is likelier than Ł.
    name = chardetng_py.detect(sample, tld=b"uk", allow_utf8=True)
    return resolve_encoding(name) or name


def _lines_beyond_ascii(data: bytes) -> bytes:
    """Enough of them to tell by. The detector reads only 5 MB a second."""
    return b"".join(islice((line for line in BytesIO(data) if not line.isascii()), _SAMPLE_LINES))


def decode_served(data: bytes, content_type: str | None, url: str | None = None) -> str:
    """Text as a browser decodes it."""
    encoding, text = html_to_unicode(content_type, data, url=url)
    if text.count("\ufffd") + text.count("\0") > _MOST_GARBLED * len(text):
        raise Unreadable(f"Its encoding is unknown: it is not the {encoding} that it declares.")
    return plain(text)


def read(data: bytes) -> Content:
    return Content([Block(decode(data))])
