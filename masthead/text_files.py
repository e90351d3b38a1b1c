"""Reads a text file that the user names, or says in one line why it cannot be read."""

from pathlib import Path

from masthead.errors import InputError

MAX_FILE_BYTES = 1_000_000


def read_text(path: Path, most_bytes: int = MAX_FILE_BYTES) -> str:
    try:
        with path.open("rb") as file:
            content = file.read(most_bytes + 1)
        if len(content) > most_bytes:
            raise InputError(f"{path} is over {most_bytes // 1_000_000} MB. Is it the right file?")
        return content.decode("utf-8-sig")
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
