"""Reads one of the user's files. A format's parser is imported when it is first needed."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from importlib import import_module
from pathlib import PurePosixPath
from typing import TYPE_CHECKING

from masthead import reasons
from masthead.errors import MastheadError, Unreadable

if TYPE_CHECKING:  # The command line imports this module for its constants.
    from masthead.models.evidence import Reading
    from masthead.reading.passages import Block, Content

MAX_FILE_BYTES = 100_000_000
TOO_LARGE = reasons.TOO_LARGE.format(megabytes=MAX_FILE_BYTES // 10**6)
# Raise it when a reader changes what it stores: a file that is added again is then read again.
READER_VERSION = 3

_DEEPEST_ATTACHMENT = 5

_FORMATS = {
    "pdf.document": ".pdf",
    "office.word": ".docx .docm .dotx",
    "office.slides": ".pptx .pptm .ppsx",
    "spreadsheets.workbook": ".xlsx .xlsm",
    "old_office.old_word": ".doc",
    "old_office.old_slides": ".ppt .pps",
    "spreadsheets.old_workbook": ".xls",
    "office.opendocument": ".odt .ods .odp",
    "old_office.rich_text": ".rtf",
    "text.books": ".epub",
    "text.mail": ".eml",
    "pictures.files": ".png .jpg .jpeg .tif .tiff",
    "spreadsheets.delimited": ".csv .tsv",
    "text.records": ".json .jsonl",
    "web.html": ".html .htm .xhtml",
    "text.markdown": ".md .markdown",
    "text.plain_text": ".txt",
}
_READERS = {suffix: reader for reader, suffixes in _FORMATS.items() for suffix in suffixes.split()}
_OLD_AND_NEW = [
    ("old_office.old_word", "office.word"),
    ("old_office.old_slides", "office.slides"),
    ("spreadsheets.old_workbook", "spreadsheets.workbook"),
]
_depth = ContextVar("depth", default=0)
SUFFIXES = frozenset(_READERS)  # In lower case.


def read_document(name: str, data: bytes) -> "Reading":
    """Raises Unreadable, with the cause, for a file that has to be skipped. Safe in threads."""
    path = PurePosixPath(name.replace("\\", "/"))
    with parsing(path.suffix[1:].upper()):
        return _content(path.suffix.lower(), data).reading(name=path.name, file=name)


def embedded(name: str, data: bytes, notes: list[str]) -> list["Block"]:
    """Read a file that lies within another. Anything left unread is added to `notes`."""
    path = PurePosixPath(name)
    outer = _depth.set(_depth.get() + 1)
    try:
        if _depth.get() > _DEEPEST_ATTACHMENT:
            raise Unreadable(reasons.NESTED.format(depth=_DEEPEST_ATTACHMENT))
        with parsing(path.suffix[1:].upper()):
            content = _content(path.suffix.lower(), data)
            blocks = list(content.blocks)
    except Unreadable as error:
        notes.append(f"{reasons.UNREAD_ATTACHMENT.format(name=path.name)} {error}")
        return []
    finally:
        _depth.reset(outer)
    notes += [f"{path.name}: {content.note}"] if content.note else []
    return blocks


def _content(suffix: str, data: bytes) -> "Content":
    if suffix not in SUFFIXES:
        raise Unreadable(reasons.UNSUPPORTED)
    if len(data) > MAX_FILE_BYTES:
        raise Unreadable(TOO_LARGE)
    if not data:
        raise Unreadable(reasons.EMPTY)
    content: Content = import_module(f"{__package__}.{_reader(suffix, data)}").read(data)
    return content


def _reader(suffix: str, data: bytes) -> str:
    """Choose a reader. An Office file is judged by its content, as it may be HTML or RTF."""
    named = _READERS[suffix]
    for old, new in _OLD_AND_NEW:
        if named not in (old, new):
            continue
        if data.startswith(b"\xd0\xcf\x11\xe0"):
            if "EncryptedPackage".encode("utf-16-le") in data:
                raise Unreadable(reasons.PASSWORD)
            return old
        start = data[:2000].replace(b"\0", b"").lower()
        if data.startswith(b"PK") or named == new:
            return new
        if start.startswith(b"{\\rtf"):
            return "old_office.rich_text"
        if start.startswith(b"mime-version"):
            return "text.mail"
        if b"<html" in start or b"<table" in start:
            return "web.html"
        if b"<?xml" in start:
            raise Unreadable(reasons.OFFICE_2003)
        if old == "spreadsheets.old_workbook" and b"\t" in start and not data.startswith(b"\t"):
            return "spreadsheets.delimited"
    return named


@contextmanager
def parsing(format_name: str) -> Iterator[None]:
    """Turn any failure of a parser into Unreadable, since trying again would not help."""
    try:
        yield
    except (MastheadError, MemoryError):
        raise
    except Exception as error:
        raise Unreadable(
            reasons.DAMAGED.format(format=format_name, detail=type(error).__name__)
        ) from error
