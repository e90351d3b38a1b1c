"""What every benchmark shares: its `--data` option, its rows and its output."""

import gzip
import json
from argparse import ArgumentParser
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any


def parser(description: str | None) -> ArgumentParser:
    options = ArgumentParser(description=description)
    options.add_argument(
        "--data", type=Path, default=Path("../shared/data"), help="the folder of public data sets"
    )
    return options


def rows(path: Path) -> list[dict[str, Any]]:
    """The objects of a `.jsonl.gz` file."""
    if not path.is_file():
        raise SystemExit(f"{path} is missing. Name the folder of data sets with --data.")
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines if line.strip()]


def show(
    headers: Sequence[str], rows: Sequence[Sequence[object]], summary: Mapping[str, Any]
) -> None:
    """Print a Markdown table for people, then one line of JSON for programs."""
    table = [[_cell(value) for value in row] for row in (headers, *rows)]
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    table.insert(1, ["-" * width for width in widths])
    for row in table:
        print("| " + " | ".join(map(str.ljust, row, widths)) + " |")
    print(json.dumps(summary, ensure_ascii=False))


def _cell(value: object) -> str:
    return f"{value:.3f}" if isinstance(value, float) else str(value)
