"""Turns a report into a file. Each renderer is imported when it is first needed."""

import threading
from functools import lru_cache
from importlib import import_module
from typing import TYPE_CHECKING

from masthead.models import tree
from masthead.models.claims import Grounds
from masthead.models.evidence import Passage, Source
from masthead.models.report import Format, Report
from masthead.publishing.labels import label

if TYPE_CHECKING:
    from masthead.publishing.elements import Document

_RENDERERS: dict[Format, str] = {
    "md": "markdown.writing",
    "html": "html.web",
    "docx": "word.package",
    "xlsx": "claim_table",
    "bib": "bibtex",
    "pdf": "pdf.typesetting",
}
_composing = threading.Lock()


def publish(report: Report, format: Format, template: bytes | None = None) -> bytes:
    """The file `report.<format>`. `template` is the user's own .docx. Safe in any thread."""
    with _composing:
        document = _document(report)
    render = import_module(f"masthead.publishing.{_RENDERERS[format]}").render
    data: bytes = render(document, template) if format == "docx" else render(document)
    return data


@lru_cache(maxsize=8)
def warm(language: str = "en") -> None:
    """Import the renderers and find the fonts, so that no report has to wait for them."""
    word = label("report", language)
    header, *rows = (
        tree.Row(cells=tuple(tree.Statement(runs=(tree.Text(cell),)) for cell in row))
        for row in ("ab", "c1", "d2")
    )
    rows[0] = rows[0].but(id="c1", grounds=Grounds(status="supported", passages=("p",)))
    chart = tree.Chart(kind="bar", title=word)
    table = tree.Table(header=header, rows=tuple(rows), alignments=("", ""), chart=chart)
    sample = Report(
        title=word,
        language=language,
        sections=(tree.Section(heading=word, role="body", blocks=(table,)),),
        passages=(Passage(id="p", source="s", text=word),),
        sources=(Source(id="s", title=word, retrieved_at=""),),
    )
    for format in _RENDERERS:
        publish(sample, format)


@lru_cache(maxsize=2)
def _document(report: Report) -> "Document":
    """A report's formats are asked for together, and share one composed document."""
    from masthead.publishing.document.composing import compose

    return compose(report)
