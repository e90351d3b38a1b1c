"""The document as HTML, which both the web page and the PDF are made of."""

from collections.abc import Iterable
from html import escape
from importlib.resources import files

from masthead.models.tree import Math, Text
from masthead.publishing.document.drawing import svg
from masthead.publishing.elements import (
    Block,
    BlockQuote,
    ChartBlock,
    Citation,
    Code,
    Contents,
    Document,
    Footnote,
    Heading,
    Inline,
    Inset,
    Listing,
    NoteDefinition,
    Paragraph,
    Rule,
    Table,
    plain,
)
from masthead.publishing.layout import ROW_LINK, SHORT_TABLE, cut_to, grid_of, width_of

NO_BREAK, MAY_BREAK = "\u2060", "\u200b"
_GROUP_EMS, _GROUP_EMS_IN_A_CELL = 28, 0
_TAGS = {"code": "code", "italic": "em", "bold": "strong", "struck": "s", "marked": "mark"}


def asset(name: str) -> str:
    return (files("masthead.publishing") / "assets" / name).read_text(encoding="utf-8")


class Markup:
    def __init__(self, document: Document) -> None:
        self.document = document
        self.language = document.report.language
        self.group_ems = 0.0  # The width of the current group of citations so far.
        self._widest_group = _GROUP_EMS

    def page(self, head: str = "", foot: str = "") -> str:
        document = self.document

        def line(kind: str, text: str) -> str:
            return f'<p class="{kind}">{escape(text)}</p>' if text else ""

        return (
            f'<!doctype html>\n<html lang="{escape(self.language)}"><head><meta charset="utf-8">'
            f'{head}<meta name="generator" content="Masthead">'
            f"<title>{escape(document.title)}</title></head>\n"
            f"<body>{line('mark', document.mark)}<header>{line('kicker', document.kicker)}"
            f"<h1{_running_head(document.title, 32)}>{escape(document.title)}</h1>"
            f"{line('dateline', document.reading)}"
            f"{line('dateline', document.dateline)}</header>\n"
            f"<main>{self.blocks(document.blocks)}</main>{foot}</body></html>\n"
        )

    def blocks(self, blocks: Iterable[Block]) -> str:
        return "\n".join(map(self._block, blocks))

    def runs(self, runs: Iterable[Inline]) -> str:
        return "".join(map(self._run, runs))

    def _citation(self, citation: Citation) -> str:
        """Each label is one flat link, because every nested box costs the PDF's layout time."""
        kind = "named" if citation.supports and citation.supports[0].reference.cited_as else "cite"
        links = [(text, kind) for text in citation.labels]
        if citation.tag:
            links.append((citation.tag, f"tag {citation.claim.status}"))
        if citation.said_below and not citation.labels:
            links.append((Text(ROW_LINK, link=citation.said_below[0]), "cite more"))
        self.group_ems = 0
        return "".join(
            ("" if kind == "named" else self.glue(text.text))
            + self.citation_link(citation, text, own)
            for text, own in links
        )

    def glue(self, cited: str) -> str:
        """Keeps a group of citations whole and with the word before it, unless it is too long."""
        is_full = self.group_ems and self.group_ems + width_of(cited) > self._widest_group
        self.group_ems = width_of(cited) + (0 if is_full else self.group_ems)
        return MAY_BREAK if is_full else NO_BREAK

    def citation_link(self, citation: Citation, text: Text, kind: str) -> str:
        return f'<a class="{kind}" href="{text.link}">{escape(text.text)}</a>'

    def part(self, part: Inset) -> str:
        title = f'<p class="label">{escape(part.title)}</p>' if part.title else ""
        return f'<section class="{part.kind}">{title}{self.blocks(part.blocks)}</section>'

    def spelling(self, run: Text) -> str:
        return run.text

    def _run(self, run: Inline) -> str:
        match run:
            case Text():
                html = escape(self.spelling(run), quote=False).replace("\n", "<br>")
                for look, tag in _TAGS.items():
                    if getattr(run, look):
                        html = f"<{tag}>{html}</{tag}>"
                return f'<a href="{escape(run.link)}">{html}</a>' if run.link else html
            case Math():
                from masthead.publishing.html.formulas import formula_html

                return formula_html(run.tex, run.display)
            case Citation():
                return self._citation(run)
            case Footnote():
                return f'<a class="cite" href="#note-{run.number}">{run.number}</a>'
        return ""

    def _block(self, block: Block) -> str:
        match block:
            case Paragraph():
                looks = [block.style] * (block.style != "body") + ["lead-in"] * block.is_lead_in
                style = f' class="{" ".join(looks)}"' if looks else ""
                further = "".join(f"<a{_id(each)}></a>" for each in block.further_anchors)
                return f"<p{style}{_id(block.anchor)}>{further}{self.runs(block.runs)}</p>"
            case Heading(level=level):
                head = _running_head(plain(block.runs), 22) if level == 2 else ""
                return f"<h{level}{_id(block.anchor)}{head}>{self.runs(block.runs)}</h{level}>"
            case Listing():
                return self._listing(block)
            case Table():
                kind = "table short" if len(block.rows) <= SHORT_TABLE else "table"
                kind += " rows" * block.is_excerpt
                caption = block.caption and f'<p class="caption">{escape(str(block.caption))}</p>'
                credit = f'<p class="note credit">{self.runs(block.credit)}</p>' * bool(
                    block.credit
                )
                return f'<div class="{kind}">{caption or ""}{self._table(block)}{credit}</div>'
            case Code():
                return f"<pre>{escape(block.text, quote=False)}</pre>"
            case BlockQuote() | NoteDefinition():
                return f"<blockquote>{self.blocks(block.blocks)}</blockquote>"
            case Rule():
                return "<hr>"
            case Math():
                return f'<p class="equation">{self._run(block)}</p>'
            case ChartBlock():
                return (
                    f"<figure><figcaption>{escape(str(block.caption))}</figcaption>"
                    f"{svg(block.plots, str(block.caption))}"
                    f'<p class="note">{self.runs(block.credit)}</p></figure>'
                )
            case Contents():
                links = (
                    f'<a class="level-{h.level}" href="#{h.anchor}">{escape(plain(h.runs))}</a>'
                    for h in block.headings
                )
                return f"<nav>{''.join(links)}</nav>"
            case Inset():
                return self.part(block)

    def _listing(self, listing: Listing) -> str:
        items = []
        for item in listing.items:
            blocks, attributes, text = item.blocks, "", ""
            if blocks and isinstance(first := blocks[0], Paragraph):
                blocks, attributes, text = blocks[1:], _id(first.anchor), self.runs(first.runs)
            if item.number is not None:
                # Browsers read the value. WeasyPrint would add one to a counter that is set.
                counter = f"counter-increment:list-item 0;counter-set:list-item {item.number}"
                attributes += f' value="{item.number}" style="{counter}"'
            items.append(f"<li{attributes}>{text}{self.blocks(blocks)}</li>")
        tag = "ul" if listing.items[0].number is None else "ol"
        return f"<{tag}>{''.join(items)}</{tag}>"

    def _table(self, table: Table) -> str:
        grid = grid_of(table, self.language)
        classes = ["" if side == "left" else f' class="{side}"' for side in grid.alignments]

        def row(cells: list[list[Inline]], tag: str) -> str:
            pairs = zip(classes, cells, strict=True)
            return (
                f"<tr>{''.join(f'<{tag}{c}>{self.runs(cell)}</{tag}>' for c, cell in pairs)}</tr>"
            )

        columns = "".join(f'<col style="width:{share:.1%}">' for share in grid.shares)
        self._widest_group = _GROUP_EMS_IN_A_CELL
        head = f"<thead>{row(grid.rows[0], 'th')}</thead>" if any(map(plain, grid.rows[0])) else ""
        body = "".join(row(cells, "td") for cells in grid.rows[1:])
        self._widest_group = _GROUP_EMS
        style = f"--columns:{len(classes)};width:{grid.breadth:.0%}"
        return (
            f'<table class="size-{grid.points:.0f}" style="{style}">'
            f"<colgroup>{columns}</colgroup>{head}<tbody>{body}</tbody></table>"
        )


def _running_head(text: str, ems: int) -> str:
    """The page's header, shortened here: WeasyPrint's own ellipsis spoils searching the PDF."""
    return f' data-head="{escape(cut_to(text, ems))}"'


def _id(anchor: str) -> str:
    return f' id="{anchor}"' if anchor else ""
