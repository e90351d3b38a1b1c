"""Files that come with a request. A name is only a label: nothing is written under it."""

from collections.abc import Sequence

from starlette.datastructures import UploadFile

from masthead.errors import InputError
from masthead.phrases import Phrase
from starter.app.documents import Upload


async def uploads_in(parts: Sequence[UploadFile | str]) -> list[Upload]:
    files = [part for part in parts if isinstance(part, UploadFile)]
    if len(files) < len(parts):
        raise InputError(
            Phrase(
                "not_a_file", "Send each document as a file. The server reads no path of its own."
            )
        )
    return [Upload(file.filename or "", await file.read()) for file in files]
