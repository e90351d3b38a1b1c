"""Saves a report's files in a folder without ever losing a file of the user's.

A hidden record in the folder has a checksum of each file that Masthead wrote. Only a file that
still matches its checksum is replaced or removed. Any other is first moved to NAME.yours.EXT.
"""

import fcntl
import hashlib
import os
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from itertools import count
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from masthead.errors import MastheadError
from masthead.models.base import Frozen
from masthead.publishing.recognising import written_by_masthead
from masthead.publishing.saving import save

RECORD_FILE = ".masthead-files.json"
_EVIDENCE_FILE = "report.json"


class Origin(Frozen):
    """The report that a file was made from."""

    run_id: str
    version: int | None = None  # None for an outline, which belongs to every version.

    def goes_with(self, other: "Origin") -> bool:
        return self.run_id == other.run_id and self.version in (None, other.version)


class Written(Frozen):
    origin: Origin
    sha256: str


_Record = TypeAdapter(dict[str, Written])


def checksum(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def record_in(folder: Path) -> dict[str, Written]:
    """What Masthead wrote there, by name. If that is unknown, every file counts as the user's."""
    try:
        return _Record.validate_json((folder / RECORD_FILE).read_bytes())
    except (OSError, ValidationError):
        return {}


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    """Two commands that follow one run save its files at the same moment, so they take turns."""
    with ExitStack() as cleanup:
        with suppress(OSError):  # Network drives may have no locks. Saving reports other faults.
            folder.mkdir(parents=True, exist_ok=True)
            descriptor = os.open(folder, os.O_RDONLY)
            cleanup.callback(os.close, descriptor)
            fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield


class OutputFolder:
    def __init__(
        self, path: Path, tell: Callable[[str], None], earlier: Mapping[str, Written] | None = None
    ) -> None:
        """`tell` is told of each file that is moved or removed. `earlier` describes files that
        Masthead wrote before it kept a record.
        """
        self._path, self._tell = path, tell
        self._earlier = dict(earlier or {})
        self._record: dict[str, Written] = {}

    def write(self, files: Mapping[str, bytes], origin: Origin) -> list[Path]:
        """`files` is by name."""
        with self._updating():
            for name, data in files.items():
                if self._checksum_of(name) not in (None, checksum(data), self._recorded(name)):
                    self._move_aside(name)
            for name, data in files.items():
                if self._checksum_of(name) != checksum(data):
                    self._keep_evidence_in(name)
                    save(self._path, name, data)
                self._record[name] = Written(origin=origin, sha256=checksum(data))
        return [self._path / name for name in files]

    def clear_other_reports(self, origin: Origin, spared: Collection[Path] = ()) -> None:
        """Takes away the files of other runs and versions, which would pass for this one's."""
        keep = {path.resolve() for path in spared}
        with self._updating():
            others = [
                path.name
                for path in sorted(self._path.glob("*"))
                if path.name in self._record
                and not self._record[path.name].origin.goes_with(origin)
                and path.is_file()
                and path.resolve() not in keep
            ]
            unchanged = [name for name in others if self._checksum_of(name) == self._recorded(name)]
            for name in others:
                if name not in unchanged:
                    self._move_aside(name)
            for name in unchanged:
                self._keep_evidence_in(name)
                (self._path / name).unlink()
                del self._record[name]
        if unchanged:
            self._tell(
                f"Removed what another run or version had left in {self._path}: "
                f"{', '.join(unchanged)}."
            )

    @contextmanager
    def _updating(self) -> Iterator[None]:
        """Reads the record, and saves it afterwards even if only some files could be written."""
        with _locked(self._path):
            self._record = self._earlier | record_in(self._path)
            before = dict(self._record)
            try:
                yield
            except OSError as error:
                raise MastheadError(
                    f"Could not replace {error.filename}: {error.strerror}. "
                    "Choose another folder with --out."
                ) from error
            finally:
                if self._record != before:
                    save(self._path, RECORD_FILE, _Record.dump_json(self._record, indent=1))
                    self._earlier = {}

    def _recorded(self, name: str) -> str | None:
        return self._record[name].sha256 if name in self._record else None

    def _checksum_of(self, name: str) -> str | None:
        """None if there is no such file, and an empty string if it cannot be read."""
        if not (self._path / name).is_file():
            return None
        try:
            with (self._path / name).open("rb") as file:
                return hashlib.file_digest(file, "sha256").hexdigest()
        except OSError:
            return ""

    def _move_aside(self, name: str) -> None:
        path = self._path / name
        marks = ("yours" if number == 1 else f"yours-{number}" for number in count(1))
        places = (path.with_name(f"{path.stem}.{mark}{path.suffix}") for mark in marks)
        kept = path.rename(next(place for place in places if not os.path.lexists(place)))
        whose = "had been changed" if self._record.pop(name, None) else "was in the way"
        self._tell(f"{path} {whose}, so it is kept as {kept.name}.")

    def _keep_evidence_in(self, name: str) -> None:
        """An edited report is rendered with the evidence in the JSON file of the same name, or else
        in report.json. So before report.json changes, each edited report gets a copy of it.
        """
        evidence = self._path / name
        if name != _EVIDENCE_FILE or not evidence.is_file():
            return
        edited = [path.name for path in self._path.glob("report.yours*.md")]
        for markdown in written_by_masthead(self._path, edited):
            if not (copy := (self._path / markdown).with_suffix(".json")).exists():
                save(self._path, copy.name, evidence.read_bytes())
