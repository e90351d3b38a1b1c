"""The PDF format."""

import re
import threading
from collections.abc import Iterable
from functools import cache
from typing import Any

from masthead.models.tree import Text
from masthead.publishing.elements import Document, Inline
from masthead.publishing.fitting import MEMO_PAGES, MEMO_SCALES
from masthead.publishing.html.hypertext import MAY_BREAK, NO_BREAK, Markup, asset
from masthead.publishing.pdf import fonts, pango

_NUMBERED = re.compile(r"(\[\d{1,3}\])")
_SPACE_BEFORE_A_CITATION = re.compile(rf" (?=(?:</?\w[^<>]*>)*{NO_BREAK}\[)")
# Pango is not made for threads, and layout holds the interpreter's lock anyway.
_typesetting = threading.Lock()


class _Printed(Markup):
    def runs(self, runs: Iterable[Inline]) -> str:
        """Pango 1.58 breaks at a space even if a word joiner follows, which 1.50 does not."""
        return _SPACE_BEFORE_A_CITATION.sub("\u00a0", super().runs(runs))

    def spelling(self, run: Text) -> str:
        """The text with invisible hints of where a line may break. The PDF's text has none."""
        if run.link and run.text.startswith("http"):
            # A hyphen at the end of a line would be taken for the typesetter's.
            return run.text.replace("-", f"{MAY_BREAK}-{NO_BREAK}")
        # A chain of styled pieces with no space in it would run off the page.
        if run.code or (run.link[:1] == "h" and not _NUMBERED.match(run.text)):
            return MAY_BREAK + run.text
        pieces = _NUMBERED.split(run.text)  # The citations of anybody's Markdown.
        for place, piece in enumerate(pieces):
            if place % 2:
                pieces[place] = self.glue(piece) + piece
            elif piece.strip():
                self.group_ems = 0
        return "".join(pieces)


def render(document: Document) -> bytes:
    with _typesetting:
        return bytes(lay_out(document).write_pdf())


def lay_out(document: Document) -> Any:
    """A memo's type is made smaller until it fits. One that never does keeps its usual size."""
    html, report = _Printed(document).page(), document.report
    if report.shape != "memo":
        return _pages(html, report.language, report.paper)
    usual = _pages(html, report.language, report.paper, MEMO_SCALES[0])
    if len(usual.pages) != MEMO_PAGES + 1:
        return usual
    smaller = (_pages(html, report.language, report.paper, scale) for scale in MEMO_SCALES[1:])
    return next((each for each in smaller if len(each.pages) <= MEMO_PAGES), usual)


def _pages(html: str, language: str, paper: str, memo_scale: float | None = None) -> Any:
    """WeasyPrint's pages. Nothing but the page's own `data:` pictures can be fetched."""
    pango.load()
    from weasyprint import HTML
    from weasyprint.urls import URLFetcher

    faces, cjk_family, stand_ins = fonts.choose_fonts(html, language)
    html = html.replace(f", {fonts.CJK_PLACEHOLDER},", f", {cjk_family},")
    page = HTML(
        string=html.translate(stand_ins) if stand_ins else html,
        url_fetcher=URLFetcher(allowed_protocols=["data"]),
    )
    styles = _styles(paper, cjk_family, memo_scale)
    return page.render(_font_configuration(faces), stylesheets=[styles])


@cache
def _styles(paper: str, cjk_family: str, memo_scale: float | None) -> Any:
    from weasyprint import CSS

    rules = f"{asset('report.css')}{asset('print.css')}@page {{ size: {paper} }}"
    if memo_scale:
        rules += f"{asset('memo.css')}html, html:lang(zh) {{ font-size: {10 * memo_scale}pt }}"
    return CSS(string=rules.replace(fonts.CJK_PLACEHOLDER, cjk_family))


def _font_configuration(faces: list[fonts.Face]) -> Any:
    from weasyprint import CSS
    from weasyprint.text.fonts import FontConfiguration
    from weasyprint.urls import URLFetcher, URLFetcherResponse

    class Faces(URLFetcher):  # type: ignore[misc]
        def fetch(self, url: str, headers: object = None) -> Any:
            return URLFetcherResponse(url, faces[int(url.removeprefix("face:"))].data)

    rules = "".join(
        f'@font-face {{ font-family: "{face.family}"; font-weight: {face.weight};'
        f" font-style: {face.style}; src: url(face:{index}) }}"
        for index, face in enumerate(faces)
    )
    configuration = FontConfiguration()
    CSS(string=rules, font_config=configuration, url_fetcher=Faces())
    return configuration
