"""Turns a grid into files. Each renderer is imported when it is first needed."""

from collections.abc import Iterable
from importlib import import_module
from typing import Literal, get_args

from masthead.models.grid import Grid

GridFormat = Literal["json", "xlsx", "csv", "html"]
GRID_FORMATS: tuple[GridFormat, ...] = get_args(GridFormat)
_RENDERERS = {"xlsx": "workbook", "csv": "delimited", "html": "page"}


def grid_files(grid: Grid, formats: Iterable[str] = GRID_FORMATS) -> dict[str, bytes]:
    """The content of `grid.<format>`, by format."""
    return {format: _render(grid, format) for format in formats}


def _render(grid: Grid, format: str) -> bytes:
    if format == "json":
        return grid.model_dump_json(indent=1).encode()
    data: bytes = import_module(f"masthead.publishing.grids.{_RENDERERS[format]}").render(grid)
    return data
