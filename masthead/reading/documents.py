"""Reads one of the user's files. A format's parser is imported when it is first needed."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import PurePosixPath
from typing import TYPE_CHECKING

from masthead.errors import Unreadable

if TYPE_CHECKING:  # The command line imports this module for its constants.
    from masthead.models.evidence import Reading
    from masthead.reading.passages import Content

MAX_FILE_BYTES = 100_000_000
TOO_LARGE = f"It is larger than {MAX_FILE_BYTES // 10**6} MB. Split it."
# Raise it when a reader changes what it stores: a file that is added again is then read again.
READER_VERSION = 2

_READERS = {
    ".pdf": "pdf",
    ".docx": "word",
    ".pptx": "slides",
    ".xlsx": "workbook",
    ".xlsm": "workbook",
    ".csv": "delimited",
    ".tsv": "delimited",
    ".html": "html",
    ".htm": "html",
    ".md": "markdown",
    ".markdown": "markdown",
    ".txt": "plain_text",
}
SUFFIXES = frozenset(_READERS)  # In lower case.


def read_document(name: str, data: bytes) -> "Reading":
    """Raises Unreadable, with the cause, for a file that has to be skipped. Safe in threads."""
    path = PurePosixPath(name.replace("\\", "/"))
    suffix = path.suffix.lower()
    if suffix not in SUFFIXES:
        raise Unreadable(f"Its type is not supported. Save it as one of {', '.join(_READERS)}.")
    if len(data) > MAX_FILE_BYTES:
        raise Unreadable(TOO_LARGE)
    if not data:
        raise Unreadable("It is empty.")
    reader = import_module(f"{__package__}.{_READERS[suffix]}")
    with parsing(suffix[1:].upper()):
        content: Content = reader.read(data)
        return content.reading(name=path.name, file=name)


@contextmanager
def parsing(format_name: str) -> Iterator[None]:
    """Parsers fail on damaged input in countless ways, and no second attempt would do better."""
    try:
        yield
    except Unreadable:
        raise
    except Exception as error:
        raise Unreadable(
            f"It is damaged, or is not really {format_name} ({type(error).__name__})."
        ) from error
