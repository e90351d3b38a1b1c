"""A grid as the first page of its zip, where each quotation leads on to its source."""

from masthead.models.grid import Grid
from masthead.models.originals import Pointed
from masthead.publishing.grids import page
from masthead.publishing.grids.quotations import Quotation
from masthead.publishing.labels import label
from masthead.publishing.originals.pack import Cited, Cover


def linked_grid(grid: Grid) -> tuple[Cover, list[Cited]]:
    cited: list[Cited] = []

    def cite(cell_name: str, quotation: Quotation) -> str:
        """A quotation that runs over several passages is linked to the first."""
        text = cell_name + label("colon", grid.language) + quotation.finding.answer
        own = [
            Cited(text, Pointed(passage, _spans_in(passage.id, quotation)))
            for passage in quotation.passages
        ]
        cited.extend(own)
        return own[0].address if own and quotation.source else ""

    return Cover("grid.html", page.render(grid, cite), grid.language), cited


def _spans_in(passage_id: str, quotation: Quotation) -> tuple[tuple[int, int], ...]:
    return tuple((span.start, span.end) for span in quotation.spans if span.passage == passage_id)
