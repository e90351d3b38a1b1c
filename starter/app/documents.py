"""Finds the user's files for upload. Workers share no disk, so files travel through Postgres."""

import asyncio
import functools
import itertools
import os
import shlex
from collections import Counter
from collections.abc import AsyncIterator, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import TYPE_CHECKING, NamedTuple

from masthead import reasons
from masthead.errors import InputError
from masthead.folders import cache, home
from masthead.models.report import Skipped
from masthead.phrases import Phrase
from masthead.publishing.preflight import check_template
from masthead.publishing.recognising import written_by_masthead
from masthead.reading.documents import MAX_FILE_BYTES, SUFFIXES, TOO_LARGE
from masthead.settings.outline_files import OUTLINE_FILE
from masthead.text import count, one_line
from starter.app import notices
from starter.app.session import Session

if TYPE_CHECKING:  # `render` reads its template here, and needs no database.
    from memory.database import Database
    from memory.sources.library import StoredDocument

MAX_FILES = 100_000
_MOST_NAMED = 50
_UNSEEN = (".", "~$", "__MACOSX", "__pycache__", "node_modules", "Thumbs.db", "desktop.ini")


class Upload(NamedTuple):
    """A document that comes as bytes. No path leads to it, so it is known by its name."""

    name: str
    data: bytes


class Stored(NamedTuple):
    new: int
    unchanged: int
    dropped: int


@dataclass
class FoundFiles:
    files: dict[Path, str] = field(default_factory=dict)  # With the names that citations show.
    uploads: dict[str, bytes] = field(default_factory=dict)
    folders: list[Path] = field(default_factory=list)  # Those that were named.
    refused: dict[Path, Skipped] = field(default_factory=dict)
    outputs: set[Path] = field(default_factory=set)  # Masthead's own, which were left out.

    @property
    def skipped(self) -> list[Skipped]:
        return list(self.refused.values())

    def lacks(self, path: Path, name: str) -> bool:
        """Whether a document that was stored from these folders was not found in them now."""
        tops = [top for top in self.folders if path.is_relative_to(top)]
        # Masthead's own output is dropped, unless the user added that file by name.
        if path in self.outputs and path not in self.files:
            return any(top / name == path for top in tops)
        return bool(tops) and path not in self.refused and _size(path) is None

    def paths(self) -> set[str]:
        """The paths under which the files and uploads are stored in a collection."""
        return {*map(str, self.files), *self.uploads}

    async def contents(self) -> AsyncIterator[tuple[str, str, bytes]]:
        """Each path, name and content. Only one file is in memory at a time."""
        for path, name in self.files.items():
            try:
                data = await asyncio.to_thread(path.read_bytes)
            except OSError as error:
                self.refused[path] = Skipped(name=name, reason=f"{error.strerror}.")
            else:
                yield str(path), name, data
        for name, data in self.uploads.items():
            yield name, name, data


def find(session: Session, paths: Iterable[Path], uploads: Iterable[Upload] = ()) -> FoundFiles:
    found, own = FoundFiles(), (home(session.environment), cache(session.environment))
    for given in paths:
        top = session.path(given).resolve()
        if not top.exists():
            raise InputError(f"There is no file or folder {given}.")
        found.folders += [top] if top.is_dir() else []
        for path in _walk(top, found, own) if top.is_dir() else [top]:
            name = str(path.relative_to(top)) if top != path else given.name
            if reason := _obstacle(path.name, _size(path)):
                found.refused[path] = Skipped(name=name, reason=reason)
            else:
                found.files.setdefault(path, name)
            if len(found.files) + len(found.refused) > MAX_FILES:
                raise InputError(f"{given} holds over {MAX_FILES:,} files. Name a smaller folder.")
    for upload in uploads:
        name = one_line(PureWindowsPath(upload.name).name, 255)  # It knows both separators.
        if reason := _obstacle(name, len(upload.data)):
            found.refused[Path(name)] = Skipped(name=name, reason=reason)
        else:
            # Files from two folders may well share a name.
            free = next(n for n in numbered(name) if found.uploads.get(n) in (None, upload.data))
            found.uploads[free] = upload.data
    return found


def numbered(name: str) -> Iterator[str]:
    """The name itself, and then "name (2).pdf", "name (3).pdf" and so on."""
    path = PurePosixPath(name)
    yield name
    yield from (f"{path.stem} ({number}){path.suffix}" for number in itertools.count(2))


async def store(db: "Database", collection: str, found: FoundFiles) -> Stored:
    """Bring a collection up to date. A file that was deleted from a folder is dropped."""
    from memory.sources import blocklist, library

    counts = [await library.upload(db, collection, [file]) async for file in found.contents()]
    held = await library.documents(db, collection) if found.folders else []
    deleted, out_of_reach = await asyncio.to_thread(_missing, found, held)
    if deleted:
        await library.remove(db, collection, [document.path for document in deleted])
        names = one_line(", ".join(document.name for document in deleted), 600)
        notices.tell(f"Dropped {count(len(deleted), 'document')} that left the folder: {names}")
    for folder, kept in out_of_reach.items():
        notices.warn(
            f"{folder} is empty or cannot be read, so its {count(kept, 'stored document')} "
            f"will stay in use. {_how_to_remove(collection, folder)}"
        )
    await library.refuse(db, collection, {str(p): why for p, why in found.refused.items()})
    for rule in await blocklist.blocked(db):
        if any(blocklist.covers(rule, blocklist.FILE + path) for path in found.paths()):
            path = rule.removeprefix(blocklist.FILE)
            notices.warn(
                Phrase(
                    "blocked_file",
                    f"{path} is blocked, so no run will use it. See: masthead source list",
                    name=path,
                )
            )
    if outputs := found.outputs - found.files.keys():
        notices.tell(
            f"Left out {count(len(outputs), 'file')} that Masthead wrote. Name one to have it read."
        )
    return Stored(sum(c.new for c in counts), sum(c.unchanged for c in counts), len(deleted))


def _missing(
    found: FoundFiles, held: Sequence["StoredDocument"]
) -> tuple[list["StoredDocument"], Counter[Path]]:
    """The stored documents that were deleted, and how many are out of reach, by folder.

    A share that is not mounted looks like an empty folder. So a file counts as deleted only if the
    nearest folder above it can be read and holds something else.
    """
    deleted, out_of_reach, shows_files = [], Counter[Path](), functools.cache(_shows_files)
    for document in (each for each in held if found.lacks(Path(each.path), each.name)):
        folder = next(filter(os.path.lexists, Path(document.path).parents))
        if document.state == "skipped" or shows_files(folder):
            deleted.append(document)
        else:
            out_of_reach[folder] += 1
    return deleted, out_of_reach


def _shows_files(folder: Path) -> bool:
    try:
        return any(not each.name.startswith(_UNSEEN) and each.lstat() for each in folder.iterdir())
    except OSError:
        return False


def _how_to_remove(collection: str, folder: Path) -> str:
    from memory import collections

    if project := collections.project_of_library(collection):
        return "To remove them: " + shlex.join(
            ["masthead", "library", "remove", str(folder), "--project", project]
        )
    return f"To keep them out of every run: masthead source block {shlex.quote(str(folder))}"


def warn_of(skipped: list[Skipped]) -> None:
    for file in skipped[:_MOST_NAMED]:
        notices.warn(
            Phrase(
                "skipped",
                f"Skipped {file.name}: {file.reason}",
                name=file.name,
                reason=reasons.recognised(file.reason),
            )
        )
    if len(skipped) > _MOST_NAMED:
        notices.warn(
            Phrase(
                "skipped_more",
                f"Skipped {len(skipped) - _MOST_NAMED:,} more.",
                n=len(skipped) - _MOST_NAMED,
            )
        )


def read_file(path: Path) -> bytes:
    """One file that a command was given by name."""
    try:
        with path.open("rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    if len(data) > MAX_FILE_BYTES:
        raise InputError(f"{path} is larger than {MAX_FILE_BYTES // 10**6} MB.")
    return data


def read_template(path: Path) -> bytes:
    data = read_file(path)
    check_template(data)
    return data


def _walk(top: Path, found: FoundFiles, own: Sequence[Path]) -> Iterator[Path]:
    def note(error: OSError) -> None:
        found.refused[Path(error.filename)] = Skipped(
            name=str(error.filename), reason=f"{error.strerror}."
        )

    for walked, folders, every_name in os.walk(top, onerror=note):
        folder = Path(walked)
        folders[:] = sorted(n for n in folders if not (n.startswith(_UNSEEN) or folder / n in own))
        for link in filter(Path.is_symlink, (folder / name for name in folders)):
            reason = reasons.LINKED_FOLDER
            found.refused[link] = Skipped(name=str(link.relative_to(top)), reason=reason)
        names = sorted(name for name in every_name if not name.startswith(_UNSEEN))
        ours = written_by_masthead(folder, names)
        is_named_for_them = folder == top and not folders and ours | {OUTLINE_FILE} >= set(names)
        for name in names:
            if name in ours and not is_named_for_them:
                found.outputs.add(folder / name)
            else:
                yield folder / name


def _size(path: Path) -> int | None:
    # Path.is_file raises in a folder that is closed.
    return path.stat().st_size if os.path.isfile(path) else None  # noqa: PTH113


def _obstacle(name: str, size: int | None) -> str:
    if Path(name).suffix.lower() not in SUFFIXES:
        return reasons.UNSUPPORTED
    if size is None:
        return reasons.NOT_A_FILE
    if size > MAX_FILE_BYTES:
        return TOO_LARGE
    return ""
