"""The helper process of `masthead.programs`.

`install NAME CACHE` installs one program. `pin` records the exact builds of them all.
"""

import asyncio
import json
import os
import shutil
import sys
from pathlib import Path
from typing import Any, cast

import rattler
from filelock import FileLock

from masthead.programs import FINISHED, PINS, PROGRAMS, Name, installed, pins, prefix_of

_CHANNEL = "conda-forge"
_PINNED_PLATFORM = "linux-64"
_OLDEST_SYSTEM = {"__glibc": "2.28", "__linux": "4.18", "__unix": "0"}


def main(arguments: list[str]) -> int:
    try:
        match arguments:
            case ["install", name, cache]:
                _install(cast(Name, name), Path(cache))
            case ["pin"]:
                asyncio.run(_write_pins())
            case _:
                raise ValueError(__doc__)
    except Exception as error:  # rattler's errors share no base class
        print(*str(error).split(), flush=True)
        return 1
    return 0


def _install(name: Name, cache: Path) -> None:
    prefix = prefix_of(name, cache)
    with FileLock(prefix.with_suffix(".lock")):
        if not installed(name, cache):
            shutil.rmtree(prefix, ignore_errors=True)
            asyncio.run(_link(name, prefix, cache / "packages"))
            (prefix / FINISHED).write_bytes(bytes(prefix))


async def _link(name: Name, prefix: Path, packages: Path) -> None:
    if str(rattler.Subdir.current()) == _PINNED_PLATFORM:
        records = [_record(pin) for pin in pins()[name]]
    else:
        records = await rattler.solve(
            [_CHANNEL], PROGRAMS[name].specs, virtual_packages=rattler.VirtualPackage.detect()
        )
    megabytes = sum(record.size or 0 for record in records) / 1e6
    print(f"Fetching {PROGRAMS[name].title} from {_CHANNEL} ({megabytes:.0f} MB)", flush=True)
    await rattler.install(records, prefix, cache_dir=packages, show_progress=False)


def _record(pin: dict[str, Any]) -> rattler.RepoDataRecord:
    subdir, file_name = pin["file"].split("/")
    name, version, build = file_name.removesuffix(".conda").removesuffix(".tar.bz2").rsplit("-", 2)
    package = rattler.PackageRecord(
        name,
        version,
        rattler.BuildString(build),
        build_number=0,
        subdir=subdir,
        sha256=bytes.fromhex(pin["sha256"]),
        size=pin["size"],
    )
    channel = rattler.Channel(_CHANNEL).base_url
    return rattler.RepoDataRecord(package, file_name, channel + pin["file"], channel)


async def _write_pins() -> None:
    system = [
        rattler.GenericVirtualPackage(
            rattler.PackageName(name), rattler.Version(version), rattler.BuildString("0")
        )
        for name, version in _OLDEST_SYSTEM.items()
    ]
    blocks = []
    for name, program in PROGRAMS.items():
        records = await rattler.solve(
            [_CHANNEL], program.specs, platforms=["linux-64", "noarch"], virtual_packages=system
        )
        entries = (
            {"file": f"{r.subdir}/{r.file_name}", "size": r.size, "sha256": (r.sha256 or b"").hex()}
            for r in records
        )
        lines = ",\n".join(sorted(f"  {json.dumps(pin)}" for pin in entries))
        blocks.append(f'"{name}": [\n{lines}\n]')
    PINS.write_text("{\n" + ",\n".join(blocks) + "\n}\n", encoding="utf-8")


if __name__ == "__main__":
    # Skips the interpreter's teardown, which rattler's threads can crash.
    os._exit(main(sys.argv[1:]))
