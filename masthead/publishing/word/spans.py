"""Text, links, equations and footnotes as WordprocessingML."""

import re
from collections.abc import Iterable
from html import escape
from typing import Any

from docx.opc.constants import RELATIONSHIP_TYPE

from masthead.models.tree import Math, Text
from masthead.publishing.document.appendices import place_of, whereabouts, working
from masthead.publishing.document.citing import SYMBOLS
from masthead.publishing.document.excerpts import quotation
from masthead.publishing.document.references import name_of
from masthead.publishing.elements import Citation, Document, Footnote, Inline, Support
from masthead.publishing.labels import label, variant
from masthead.publishing.layout import cut_to
from masthead.publishing.markdown.parsing import safe_link
from masthead.publishing.preflight import DEFAULT_STYLE, check_style
from masthead.text import digest

TABLE_POINTS = 8.5  # The size of the style "Table Text". Only smaller type is set directly.
_SPACING = {"\n": "<w:br/>", "\t": "<w:tab/>"}


def bookmark_name(anchor: str) -> str:
    """Word allows forty letters and digits, and hides a name that starts with an underscore."""
    return f"_Toc{int(digest(anchor, length=10), 16)}"


def field(instruction: str) -> str:
    """The start of a field, up to where its result begins."""
    return (
        '<w:r><w:fldChar w:fldCharType="begin"/></w:r>'
        f'<w:r><w:instrText xml:space="preserve"> {instruction} </w:instrText></w:r>'
        '<w:r><w:fldChar w:fldCharType="separate"/></w:r>'
    )


END_OF_FIELD = '<w:r><w:fldChar w:fldCharType="end"/></w:r>'


class Runs:
    """Writes runs for one part of the file, since each part keeps its own list of links."""

    def __init__(self, part: Any, styles: dict[str, str], language: str) -> None:
        self._part = part
        self._styles = styles
        self._links: dict[str, str] = {}
        # Without the hint, Word sets Chinese quotation marks in the Latin font.
        self._hint = '<w:rFonts w:hint="eastAsia"/>' if variant(language) != "en" else ""

    def write(self, runs: Iterable[Inline], points: float | None = None) -> str:
        return "".join(self.run(run, points) for run in runs)

    def run(self, run: Inline, points: float | None = None) -> str:
        if isinstance(run, Math):
            from masthead.publishing.word.equations import equation

            return equation(run.tex, run.display) or self.text(Text(run.tex, code=True))
        return self.text(run, points=points) if isinstance(run, Text) else ""

    def text(self, run: Text, style: str = "", points: float | None = None) -> str:
        style = style or ("InlineCode" if run.code else "Hyperlink" if run.link else "")
        looks = (
            (f'<w:rStyle w:val="{self._styles[style]}"/>' if style else "")
            + ("" if run.text.isascii() else self._hint)
            + "<w:b/>" * run.bold
            + "<w:i/>" * (run.italic and (run.text.isascii() or not self._hint))
            + "<w:strike/>" * run.struck
            + (f'<w:sz w:val="{points * 2:.0f}"/>' if points and points < TABLE_POINTS else "")
        )
        content = "".join(
            _SPACING.get(piece) or f'<w:t xml:space="preserve">{escape(piece, quote=False)}</w:t>'
            for piece in re.split(r"([\n\t])", run.text)
            if piece
        )
        xml = f"<w:r><w:rPr>{looks}</w:rPr>{content}</w:r>"
        # The passages are in the footnotes, so there is no appendix to link to.
        if not run.link or run.link.startswith("#e-"):
            return xml
        if run.link.startswith("#"):
            return f'<w:hyperlink w:anchor="{bookmark_name(run.link[1:])}">{xml}</w:hyperlink>'
        if run.link not in self._links:
            self._links[run.link] = name = f"link{len(self._links)}-{digest(run.link, length=6)}"
            self._part.load_rel(RELATIONSHIP_TYPE.HYPERLINK, run.link, name, is_external=True)
        return f'<w:hyperlink r:id="{self._links[run.link]}">{xml}</w:hyperlink>'


class AnnotatedRuns(Runs):
    """The runs of the main text, where each citation becomes a footnote that quotes its source."""

    def __init__(self, document: Document, part: Any, notes: Any, styles: dict[str, str]) -> None:
        self._language = document.report.language
        super().__init__(part, styles, self._language)
        self._note_runs = Runs(notes, styles, self._language)
        self._has_notes = document.report.prints_evidence
        self._is_our_style = check_style(document.report.style) == DEFAULT_STYLE
        # A named style says what must stand in the text. In our own, the footnote's mark is enough.
        self._shows_labels = not (self._is_our_style and self._has_notes)
        self._quoted: set[str] = set()
        self._noted: dict[object, int] = {}  # The first footnote with each piece of evidence.
        self.footnotes: list[str] = []

    def run(self, run: Inline, points: float | None = None) -> str:
        if isinstance(run, Footnote):
            return self._footnote(run.runs)
        if not isinstance(run, Citation):
            return super().run(run, points)
        labels = run.labels if self._shows_labels else ()
        style = "CitationLabel" if self._is_our_style else ""
        xml = "".join(self.text(text, style, points) for text in labels)
        if (run.supports or run.claim.derivation) and self._has_notes:
            xml += self._footnote(self._note_on(run))
        if run.tag and run.tag.text in SYMBOLS.values():
            # A space keeps it from being read as a digit of the footnote's number.
            xml += self.text(Text("\u00a0" * bool(xml) + run.tag.text), "AnalysisMark")
        elif run.tag:
            text = label("brackets", self._language).format(run.tag.text)
            is_warning = run.claim.status not in ("supported", "derived", "analysis")
            xml += self.text(Text(text), "ClaimWarning" if is_warning else "ClaimTag")
        return xml

    def _footnote(self, runs: list[Inline]) -> str:
        number = len(self.footnotes) + 1
        look = f'<w:rPr><w:rStyle w:val="{self._styles["FootnoteReference"]}"/></w:rPr>'
        self.footnotes.append(
            f'<w:footnote w:id="{number}"><w:p>'
            f'<w:pPr><w:pStyle w:val="{self._styles["FootnoteText"]}"/></w:pPr>'
            f"<w:r>{look}<w:footnoteRef/></w:r>{self._note_runs.write([Text(' '), *runs])}"
            "</w:p></w:footnote>"
        )
        return f'<w:r>{look}<w:footnoteReference w:id="{number}"/></w:r>'

    def _note_on(self, citation: Citation) -> list[Inline]:
        """A citation's footnote. If an earlier one has the same evidence, it refers to that."""
        words = frozenset((each.passage.id, each.words) for each in citation.supports)
        claim, number = citation.claim, len(self.footnotes) + 1
        first = self._noted.setdefault((words, claim.derivations, claim.status), number)
        if first == number:
            return self._evidence(citation)
        return [Text(label("same_note", self._language).format(first))]

    def _evidence(self, citation: Citation) -> list[Inline]:
        """The working, the words and their source. A source is named in full only once."""
        language, comma = self._language, label("comma", self._language)
        runs: list[Inline] = []
        if arithmetic := working(citation.claim.derivations):
            runs.append(Text(arithmetic.replace("\n", "; "), bold=True))
        # No passage says what an analysis says, so it quotes one only if it has a figure.
        is_quoted = citation.claim.status != "analysis" or bool(
            re.search(r"\d", citation.claim.text)
        )
        by_place: dict[tuple[int, str], list[Support]] = {}
        for each in citation.supports:
            by_place.setdefault((each.reference.number, place_of(each, language)), []).append(each)
        for supports in by_place.values():
            support = supports[0]
            words = " … ".join(quotation(s.passage.text, s.words) for s in supports if s.words)
            reference, source = support.reference, support.reference.source
            is_first = source.id not in self._quoted
            self._quoted.add(source.id)
            name = cut_to(name_of(source), 60 if is_first else 22)
            where = (whereabouts if is_first else place_of)(support, language)
            runs += [
                Text("; " * bool(runs) + f"“{words}” " * bool(words and is_quoted)),
                Text(
                    reference.cited_as or f"[{reference.number}] {name}", link=safe_link(source.url)
                ),
                Text(where and comma + where),
            ]
        return runs
