"""A report as the first page of its zip, where each citation leads on to its source."""

from masthead.models.originals import Pointed
from masthead.models.report import Report
from masthead.publishing.document.composing import compose
from masthead.publishing.elements import Citation, Support
from masthead.publishing.html import web
from masthead.publishing.originals.pack import Cited, Cover


def linked_report(report: Report) -> tuple[Cover, list[Cited]]:
    """Only what this edition prints is cited."""
    document = compose(report)
    html = web.render(document, lambda citation, support: _cited(citation, support).address)
    cited = [_cited(each, support) for each in document.citations for support in each.supports]
    return Cover("report.html", html, report.language, document.mark), cited


def _cited(citation: Citation, support: Support) -> Cited:
    return Cited(citation.claim.text, Pointed(support.passage, support.words))
