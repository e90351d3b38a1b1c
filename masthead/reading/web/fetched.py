"""A page as a web server sent it."""

from dataclasses import dataclass, field

HTML_TYPES = ("text/html", "application/xhtml+xml")
TEXT_TYPES = ("text/plain", "text/markdown", "text/x-markdown", "text/csv")
PDF_TYPES = ("application/pdf", "application/x-pdf")


@dataclass(frozen=True)
class Fetched:
    url: str  # After redirects.
    content_type: str  # The whole header, with its charset.
    body: bytes = field(repr=False)
    truncated: bool = False

    @property
    def media_type(self) -> str:
        return "application/pdf" if is_pdf(self.body) else media_type_of(self.content_type)


def media_type_of(content_type: str) -> str:
    return content_type.partition(";")[0].partition(",")[0].strip().lower()


def is_pdf(start: bytes | bytearray) -> bool:
    return start[:64].lstrip().startswith(b"%PDF-")
