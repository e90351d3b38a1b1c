"""An email, with its attachments."""

from collections.abc import Iterator
from email import message_from_bytes, policy
from email.message import EmailMessage
from mimetypes import guess_extension

from masthead.reading.documents import embedded
from masthead.reading.metadata_dates import iso_date
from masthead.reading.passages import Block, Content
from masthead.reading.text.plain_text import decode_served
from masthead.reading.web import html

_HEADERS = ("From", "To", "Cc", "Date", "Subject")


def read(data: bytes) -> Content:
    message = message_from_bytes(data, policy=policy.default)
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
            text = decode_served(data, str(part["Content-Type"] or ""))
            yield from html.whole_page(text).blocks if kind == "text/html" else [Block(text)]
        elif not _is_trimming(part):
            suffix = "" if name and "." in name else guess_extension(kind) or ""
            yield from _attached(name or "unnamed", suffix, data, notes)


def _is_trimming(part: EmailMessage) -> bool:
    """A logo in the text, or a digital signature."""
    pictured = part.get_content_maintype() == "image" and part["Content-ID"]
    return bool(pictured and not part.is_attachment()) or "signature" in part.get_content_subtype()


def _attached(name: str, suffix: str, data: bytes, notes: list[str]) -> Iterator[Block]:
    name = name if name.lower().endswith(suffix) else name + suffix
    for block in embedded(name, data, notes):
        place = f"attachment {name}, {block.locator}" if block.locator else f"attachment {name}"
        # Boxes and table numbers belong to the attachment, and mean nothing in the mail.
        yield Block(block.text, place, block.ocr)
