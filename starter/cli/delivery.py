"""Where a run's files go, and how its result is told."""

import os
import shlex
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from masthead.errors import InputError
from masthead.folders import expanded
from starter.app.runs.ids import check_run_id
from starter.cli import terminal

if TYPE_CHECKING:
    from masthead.models.report import Report
    from masthead.publishing.output_folder import Written


@dataclass(frozen=True)
class Delivery:
    out: Path | None = None
    as_json: bool = False
    detach: bool = False
    drafts: bool = True  # Show the text as it is written.

    def folder(self, run_id: str) -> Path:
        return expanded(self.out) if self.out else Path("outputs", run_id)

    def check(self, run_id: str) -> None:
        """Refuse an id or a folder that will not do, before anything is spent."""
        check_run_id(run_id)
        check_folder(self.folder(run_id))

    def command(self, verb: str, run_id: str) -> str:
        """A command that the user can paste to go on."""
        out = ["--out", str(self.out)] if self.out else []
        return shlex.join(["masthead", verb, run_id, *out])

    def tell(self, text: str = "", style: str = "") -> None:
        """With --json, standard output holds that one value and nothing else."""
        (terminal.say if self.as_json else terminal.show)(text, style)


def check_folder(folder: Path) -> None:
    nearest = next(p for p in (folder.absolute(), *folder.absolute().parents) if os.path.lexists(p))
    if not nearest.is_dir():
        raise InputError(f"{nearest} is not a folder. Choose another with --out.")
    if not os.access(nearest, os.W_OK | os.X_OK):
        raise InputError(f"You may not write in {nearest}. Choose another folder with --out.")


def overwritten(folder: Path, formats: Iterable[str], given: Iterable[Path | None]) -> list[str]:
    """The formats that would replace a given file, or a document in a given folder."""
    from masthead.publishing.recognising import written_by_masthead

    inputs = [path for path in map(expanded, filter(None, given)) if path.exists()]
    present = {format: path for format in formats if (path := folder / f"report.{format}").exists()}
    if any(folder.resolve().is_relative_to(path.resolve()) for path in inputs):
        ours = written_by_masthead(folder, (path.name for path in folder.glob("report.*")))
        inputs += [path for path in present.values() if path.name not in ours]
    return [format for format, path in present.items() if any(map(path.samefile, inputs))]


def refuse_to_overwrite(folder: Path, formats: Iterable[str], given: Iterable[Path | None]) -> None:
    for format in overwritten(folder, formats, given):
        raise InputError(
            f"That would overwrite {folder / f'report.{format}'}, which it is to read. "
            "Choose another folder with --out."
        )


def save_report(
    folder: Path,
    files: Mapping[str, bytes],
    report: "Report",
    *,
    earlier: "Mapping[str, Written] | None" = None,
    spared: Iterable[Path | None] = (),
    keep_others: bool = False,
    of_its_grid: Mapping[str, bytes] | None = None,
) -> list[Path]:
    """Save `files`, keyed by format. Files of other reports are removed, except the `spared`."""
    from masthead.publishing.output_folder import Origin, OutputFolder

    output = OutputFolder(folder, terminal.warn, earlier)
    origin = Origin(run_id=report.run_id, version=report.version)
    named = {f"report.{format}": data for format, data in files.items()}
    if named and not keep_others:
        given = [expanded(path) for path in spared if path]
        output.clear_other_reports(origin, [*given, *(folder / name for name in named)])
    paths = output.write(named, origin)
    if of_its_grid:  # A run has one grid, which goes with every version of its report.
        grid = {f"grid.{format}": data for format, data in of_its_grid.items()}
        paths += output.write(grid, Origin(run_id=report.run_id))
    return paths
