"""An email, with its attachments."""

import re
from collections.abc import Iterator
from email import message_from_bytes, policy
from email.headerregistry import BaseHeader, HeaderRegistry
from email.message import EmailMessage
from mimetypes import guess_extension

from w3lib.encoding import resolve_encoding

from masthead.reading.documents import embedded
from masthead.reading.metadata_dates import iso_date
from masthead.reading.passages import Block, Content
from masthead.reading.text.plain_text import decode
from masthead.reading.web import html

_HEADERS = ("From", "To", "Cc", "Date", "Subject")
# Where a header names its charset: `=?gb2312?B?…` or `filename*=gb2312''…`.
_CHARSET = re.compile(r"(?<==\?)[\w-]+(?=\?[bq]\?)|(?<=\*=)[\w-]+(?=')", re.IGNORECASE)
_ENCODED_MESSAGE = "application/x-encoded-message"


class _Headers(HeaderRegistry):
    """Reads charsets as mail programs do: text that is labelled GB2312 often holds GBK."""

    def __call__(self, name: str, value: str) -> BaseHeader:
        if re.search("[\udc80-\udcff]", value):  # Bytes that the sender did not encode at all.
            value = decode(value.encode("utf-8", "surrogateescape"))
        return super().__call__(name, _CHARSET.sub(lambda m: resolve_encoding(m[0]) or m[0], value))


class _Message(EmailMessage):
    def get_content_type(self) -> str:
        """Keep the parser out of an attached message in base64, which it would not decode."""
        kind = super().get_content_type()
        encoding = str(self.get("Content-Transfer-Encoding", "")).strip().lower()
        is_encoded = encoding in ("base64", "quoted-printable")
        return _ENCODED_MESSAGE if kind.startswith("message/") and is_encoded else kind


_POLICY = policy.default.clone(header_factory=_Headers(), refold_source="none")


def read(data: bytes) -> Content:
    message = message_from_bytes(data, _Message, policy=_POLICY)
    notes: list[str] = []
    head = "\n".join(f"{name}: {message[name]}" for name in _HEADERS if message[name])
    first, *rest = [*_blocks(message, notes)] or [Block("")]
    if first.locator.startswith("attachment"):
        first, rest = Block(""), [first, *rest]
    senders = getattr(message["From"], "addresses", ())
    return Content(
        [first._replace(text=f"{head}\n\n{first.text}"), *rest],
        title=str(message["Subject"] or ""),
        authors=tuple(sender.display_name or sender.addr_spec for sender in senders),
        published=iso_date(str(message["Date"] or "")),
        note=" ".join(notes),
    )


def _blocks(part: EmailMessage, notes: list[str]) -> Iterator[Block]:
    kind = part.get_content_type()
    inner = [each for each in part.iter_parts() if isinstance(each, EmailMessage)]
    if kind == "multipart/alternative" and inner:
        # Only HTML shows what is struck out or raised, and it is what the reader was shown.
        texts = [one for one in inner if one.get_content_maintype() == "multipart"]
        texts += [one for one in inner if one.get_content_subtype() == "html"]
        yield from _blocks((texts or inner)[0], notes)
    elif kind == "message/rfc822":
        yield from _attached(part.get_filename() or "message", ".eml", inner[0].as_bytes(), notes)
    elif part.is_multipart():
        for each in inner:
            yield from _blocks(each, notes)
    elif isinstance(data := part.get_payload(decode=True), bytes) and data.strip():
        name = part.get_filename()
        if kind in ("text/plain", "text/html") and not name and not part.is_attachment():
            is_declared = kind == "text/html" or part.get_content_charset()
            text = decode(data, str(part["Content-Type"]) if is_declared else None)
            yield from html.whole_page(text).blocks if kind == "text/html" else [Block(text)]
        elif kind == _ENCODED_MESSAGE:
            yield from _attached(name or "message", ".eml", data, notes)
        elif not _is_decoration(part):
            suffix = "" if name and "." in name else guess_extension(kind) or ""
            yield from _attached(name or "unnamed", suffix, data, notes)


def _is_decoration(part: EmailMessage) -> bool:
    """Whether a part is only a logo in the text, or a digital signature."""
    pictured = part.get_content_maintype() == "image" and part["Content-ID"]
    return bool(pictured and not part.is_attachment()) or "signature" in part.get_content_subtype()


def _attached(name: str, suffix: str, data: bytes, notes: list[str]) -> Iterator[Block]:
    name = name if name.lower().endswith(suffix) else name + suffix
    for block in embedded(name, data, notes):
        place = f"attachment {name}, {block.locator}" if block.locator else f"attachment {name}"
        # Boxes and table numbers belong to the attachment, and mean nothing in the mail.
        yield Block(block.text, place, block.ocr)
