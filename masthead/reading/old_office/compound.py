"""The container of Office 97 to 2003, and of any Office file that has a password."""

from collections.abc import Iterable
from io import BytesIO

from olefile import OleFileIO

from masthead.reading.passages import Block, Content
from masthead.reading.properties import from_properties

_SUMMARY = "\x05SummaryInformation"
_CODE_PAGE, _TITLE, _AUTHOR, _SAVED = 1, 2, 4, 13


class CompoundFile:
    def __init__(self, data: bytes) -> None:
        self._file = OleFileIO(BytesIO(data))

    def __contains__(self, name: str) -> bool:
        return bool(self._file.exists(name))

    def holds(self, folder: str) -> bool:
        return any(path[0] == folder for path in self._file.listdir())

    def stream(self, name: str) -> bytes:
        return bytes(self._file.openstream(name).read())

    def content(self, blocks: Iterable[Block], notes: Iterable[str] = ()) -> Content:
        about = self._file.getproperties(_SUMMARY, convert_time=True) if _SUMMARY in self else {}
        page = about.get(_CODE_PAGE) or 1252
        title, author = (
            decode_page(text, page % 0x10000) if isinstance(text, bytes) else text
            for text in (about.get(_TITLE), about.get(_AUTHOR))
        )
        saved = about.get(_SAVED)
        # A time that was never set reads as 1601.
        day = saved.isoformat() if saved and saved.year > 1980 else None
        return from_properties(blocks, title, author, day, notes)


def decode_page(data: bytes, code_page: int) -> str:
    """Text in a code page of Windows."""
    try:
        return data.decode("mac-roman" if code_page == 10000 else f"cp{code_page}", "replace")
    except LookupError:
        return data.decode("cp1252", "replace")
