"""Assembles the DOCX, on the user's template or on a blank document."""

import io
from datetime import UTC, datetime
from functools import cache
from typing import Any

import docx
from docx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
from docx.opc.packuri import PackURI
from docx.opc.part import Part, XmlPart
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls, qn
from docx.parts.numbering import NumberingPart
from docx.shared import Mm

from masthead.publishing.elements import ChartBlock, Document
from masthead.publishing.fitting import MEMO_MARGIN_MILLIMETRES, estimated_scale
from masthead.publishing.layout import cut_to
from masthead.publishing.word.body import Body
from masthead.publishing.word.numbering import Numbering
from masthead.publishing.word.spans import END_OF_FIELD, AnnotatedRuns, field
from masthead.publishing.word.styles import install_styles, set_as_memo

_NAMESPACES = nsdecls("w", "r", "m", "wp")
_PAPER_MILLIMETRES = {"a4": (210, 297), "letter": (215.9, 279.4)}
_MARGIN = Mm(23)
_SEPARATORS = {-1: "separator", 0: "continuationSeparator"}
# Parts that a template's text may refer to. They are dropped with that text.
_OF_THE_TEXT = (
    "/comments",
    "/commentsExtended",
    "/commentsIds",
    "/commentsExtensible",
    "/hyperlink",
    "/image",
    "/chart",
    "/oleObject",
)


def render(document: Document, template: bytes | None = None) -> bytes:
    report = document.report
    file: Any = docx.Document(io.BytesIO(template or _blank()))
    _empty(file)
    styles = install_styles(file.styles.element, report.language, keep_own=bool(template))
    section = file.sections[0]
    if not template:
        _set_page(section, document, styles)
    if report.shape == "memo" and not template:
        set_as_memo(file.styles.element, estimated_scale(document))
    if document.mark:
        _mark_pages(file, document.mark, styles)
    page = section.page_width or Mm(210)
    width = (page - (section.left_margin or _MARGIN) - (section.right_margin or _MARGIN)) // 635

    notes = _add_part(file, XmlPart, "footnotes", CONTENT_TYPE.WML_FOOTNOTES)
    runs = AnnotatedRuns(document, file.part, notes, styles)
    body = Body(
        document, runs, styles, _numbering(file), width, lambda f: _embed(file, f, width / 20)
    ).write()
    # Moving nodes between trees takes lxml more than linear time, so each is parsed in its place.
    content = parse_xml(f"<w:body {_NAMESPACES}>{body}</w:body>")
    content.append(file.element.body.sectPr)
    file.element[:] = [*file.element.xpath("w:background"), content]
    _fill_footnotes(file, notes, runs.footnotes)

    properties = file.core_properties
    properties.title, properties.language = document.title[:255], report.language[:255]
    properties.created = properties.modified = datetime.now(UTC)
    saved = io.BytesIO()
    file.save(saved)
    return saved.getvalue()


@cache
def _blank() -> bytes:
    """python-docx's own document, less its hundreds of styles and its Word 2007 settings."""
    file: Any = docx.Document()
    file.styles.element[:] = []
    file.part.numbering_part.element[:] = []
    file.settings.element[:] = [
        parse_xml(
            f'<w:compat {nsdecls("w")}><w:compatSetting w:name="compatibilityMode" '
            'w:uri="http://schemas.microsoft.com/office/word" w:val="15"/></w:compat>'
        )
    ]
    for owner in (file.part, file.part.package):
        _unlink(owner, ("/stylesWithEffects", "/thumbnail", "/customXml"))
    file.core_properties.author, file.core_properties.comments = "Masthead", ""
    saved = io.BytesIO()
    file.save(saved)
    return saved.getvalue()


def _unlink(owner: Any, kinds: tuple[str, ...]) -> None:
    for name, relationship in list(owner.rels.items()):
        if relationship.reltype.endswith(kinds):
            del owner.rels[name]


def _empty(file: Any) -> None:
    """Keep a template's last section, with the headers and footers that it inherits."""
    body = file.element.body
    last = body.get_or_add_sectPr()
    for earlier in reversed(body.xpath(".//w:pPr/w:sectPr")):
        for link in earlier.xpath("w:headerReference | w:footerReference"):
            if not any(
                (own.tag, own.get(qn("w:type"))) == (link.tag, link.get(qn("w:type")))
                for own in last
            ):
                last.insert(0, link)
    body[:] = [last]
    if not file.element.xpath("w:background//@r:id"):
        _unlink(file.part, _OF_THE_TEXT)
    _unlink(file.part, ("/footnotes",))


def _set_page(section: Any, document: Document, styles: dict[str, str]) -> None:
    section.page_width, section.page_height = map(Mm, _PAPER_MILLIMETRES[document.report.paper])
    margin = Mm(MEMO_MARGIN_MILLIMETRES) if document.report.shape == "memo" else _MARGIN
    section.left_margin = section.right_margin = margin
    section.top_margin = section.bottom_margin = margin
    section.header_distance = section.footer_distance = margin // 2
    section.different_first_page_header_footer = True
    section.header.paragraphs[0].text = cut_to(document.title, 52)
    number = f"{field('PAGE')}<w:r><w:t>1</w:t></w:r>{END_OF_FIELD}"
    for footer in (section.footer, section.first_page_footer):
        footer.paragraphs[0]._p.extend(parse_xml(f"<w:p {_NAMESPACES}>{number}</w:p>"))


def _mark_pages(file: Any, mark: str, styles: dict[str, str]) -> None:
    """Puts the mark at the top of each header that the pages use."""
    section = file.sections[0]
    headers = [section.header]
    if section.different_first_page_header_footer:
        headers.append(section.first_page_header)
    if file.settings.odd_and_even_pages_header_footer:
        headers.append(section.even_page_header)
    for header in headers:
        paragraph = header.add_paragraph(mark)._p
        paragraph.style = styles["PageMark"]
        paragraph.getparent().insert(0, paragraph)


def _add_part(file: Any, kind: Any, name: str, content_type: str) -> Any:
    package = file.part.package
    root = parse_xml(f"<w:{name} {_NAMESPACES}/>")
    part = kind(PackURI(f"/word/{name}.xml"), content_type, root, package)
    file.part.relate_to(part, getattr(RELATIONSHIP_TYPE, name.upper()))
    return part


def _numbering(file: Any) -> Numbering:
    try:
        part = file.part.part_related_by(RELATIONSHIP_TYPE.NUMBERING)
    except KeyError:
        part = _add_part(file, NumberingPart, "numbering", CONTENT_TYPE.WML_NUMBERING)
    return Numbering(part.element)


def _fill_footnotes(file: Any, part: Any, footnotes: list[str]) -> None:
    separators = "".join(
        f'<w:footnote w:type="{kind}" w:id="{number}">'
        f"<w:p><w:r><w:{kind}/></w:r></w:p></w:footnote>"
        for number, kind in _SEPARATORS.items()
    )
    part._element = parse_xml(
        f"<w:footnotes {_NAMESPACES}>{separators}{''.join(footnotes)}</w:footnotes>"
    )
    settings = file.settings.element
    listed = "".join(f'<w:footnote w:id="{number}"/>' for number in _SEPARATORS)
    ours = parse_xml(f"<w:footnotePr {nsdecls('w')}>{listed}</w:footnotePr>")
    if theirs := settings.xpath("w:footnotePr"):
        settings.replace(theirs[0], ours)
    else:
        settings.insert_element_before(ours, "w:endnotePr", "w:compat", "w:rsids", "m:mathPr")


def _embed(file: Any, figure: ChartBlock, points: float) -> str:
    from masthead.publishing.word.charts import chart, frame

    package = file.part.package
    runs = []
    for panel in range(len(figure.plots)):
        xml, data = chart(figure.plots, panel)
        name = package.next_partname("/word/charts/chart%d.xml")
        part = Part(name, CONTENT_TYPE.DML_CHART, xml, package)
        name = package.next_partname("/word/embeddings/chart%d.xlsx")
        part.relate_to(Part(name, CONTENT_TYPE.SML_SHEET, data, package), RELATIONSHIP_TYPE.PACKAGE)
        runs.append(
            frame(figure, panel, file.part.relate_to(part, RELATIONSHIP_TYPE.CHART), points)
        )
    return "".join(runs)
