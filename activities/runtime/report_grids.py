"""What a report takes from the grid that it ordered: evidence, a table, and what was read."""

from collections.abc import Sequence

from activities.runtime.assignments import excerpts_of
from activities.runtime.row_sources import Material
from activities.runtime.step import Step
from masthead.models.evidence import Excerpt
from masthead.models.grid import MAX_ROWS, Grid
from masthead.models.outline import SectionPlan
from masthead.models.parts import ReportParts
from masthead.models.report import Report
from masthead.publishing.grids.printing import with_grid
from masthead.text import estimate_tokens
from memory.grids import loading, rows
from memory.history import steps
from memory.sources import extents

# The grid itself answers the section's questions. Passages only add colour, so they are few.
_MOST_TOKENS = 16_000


async def grid_of(step: Step) -> Grid | None:
    is_ordered = step.run.outline and step.run.outline.grid_columns
    return await loading.load(step.db, step.run.id) if is_ordered else None


def places_of(plan: SectionPlan, grid: Grid) -> list[int]:
    """Where a section's columns stand in the grid."""
    names = {column.name.casefold() for column in plan.columns}
    return [place for place, column in enumerate(grid.columns) if column.name.casefold() in names]


async def passages_by_row(step: Step, plan: SectionPlan, grid: Grid) -> list[list[Excerpt]]:
    """Those behind a section's cells. If that is too much, only those behind disputed cells."""
    sizes = {passage.id: estimate_tokens(passage.text) for passage in grid.passages}
    by_row = [[row.cells[place] for place in places_of(plan, grid)] for row in grid.rows]
    cited = {key for cells in by_row for cell in cells for key in cell.passages}
    fits = sum(sizes.get(key, 0) for key in cited) <= _MOST_TOKENS
    wanted = [
        [key for cell in cells if fits or cell.status == "disputed" for key in cell.passages]
        for cells in by_row
    ]
    found = await excerpts_of(step, (key for own in wanted for key in own))
    return [[found[key] for key in dict.fromkeys(own) if key in found] for own in wanted if own]


def rows_unread(grid: Grid, places: Sequence[int]) -> list[str]:
    return [
        row.name
        for row in grid.rows
        if any(row.cells[place].status in ("unread", "pending") for place in places)
    ]


async def places_read(step: Step, grid: Grid) -> list[tuple[str, int]]:
    """The source and position of each passage that was read for the grid."""
    if grid.rows_are == "things":
        kept = await steps.recorded_under(step.db, step.run.id, f"{rows.RECORDS}-")
        material = (Material.model_validate(each) for each in kept if "places" in each)
        return [(source, position) for each in material for source, position, _ in each.places]
    # A row's document is read whole before any of its cells is filled.
    whole = {
        row.id
        for row in grid.rows
        if any((cell.replaced or cell).status not in ("unread", "pending") for cell in row.cells)
    }
    stored = await rows.first(step.db, step.run.id, MAX_ROWS)
    sources = [source for row in stored if row.id in whole for source in row.sources]
    sizes = await extents.of_sources(step.db, sources)
    return [(key, position) for key, size in sizes.items() for position in range(size.passages)]


def with_tables(report: Report, parts: ReportParts, grid: Grid) -> Report:
    """Each column is printed once, under the first section that asked for it."""
    printed: set[int] = set()
    for section, result in enumerate(parts.published):
        places = [
            p for p in places_of(result.part.plan_in(parts.outline), grid) if p not in printed
        ]
        if places and grid.rows:
            report = with_grid(report, section, grid, places)
        printed.update(places)
    return report
