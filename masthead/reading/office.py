"""The zip archive that holds a Word, PowerPoint or Excel file."""

from io import BytesIO
from zipfile import ZipFile

from masthead.errors import Unreadable

MAX_UNPACKED_BYTES = 400_000_000
MAX_PARSED_BYTES = 40_000_000  # XML takes about ten times its size once it is a tree.
MAX_PARTS = 20_000

_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"


def checked_archive(data: bytes, streamed: str | None = None) -> BytesIO:
    """The file, if it is safe to unpack. Parts in the `streamed` folder never become a tree."""
    if data.startswith(_COMPOUND_FILE):
        if "EncryptedPackage".encode("utf-16-le") in data:
            raise Unreadable("It is protected by a password. Save a copy without one.")
        raise Unreadable("It is in the format of Office 2003. Save it again in the current one.")
    # The declared sizes can be trusted: `zipfile` stops reading a part at its size.
    with ZipFile(BytesIO(data)) as archive:
        parts = archive.infolist()
    parsed = sum(
        part.file_size
        for part in parts
        if part.filename.endswith((".xml", ".rels"))
        and not (streamed and part.filename.startswith(streamed))
    )
    unpacked = sum(part.file_size for part in parts)
    if unpacked > MAX_UNPACKED_BYTES or parsed > MAX_PARSED_BYTES or len(parts) > MAX_PARTS:
        raise Unreadable(
            f"It unpacks to {unpacked // 10**6:,} MB in {len(parts):,} parts, which is too much "
            "to read safely, as a zip bomb would be. Split it."
        )
    return BytesIO(data)
