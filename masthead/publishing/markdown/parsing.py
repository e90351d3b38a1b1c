"""Reads Markdown into blocks. Whatever could run or fetch something becomes plain text here."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from markdown_it.token import Token

from masthead.models.tree import Marker, Math, Text
from masthead.publishing.elements import (
    Block,
    BlockQuote,
    Code,
    Heading,
    Inline,
    Item,
    Listing,
    NoteDefinition,
    Paragraph,
    Rule,
    Table,
    merged,
)
from masthead.publishing.layout import WIDE
from masthead.publishing.markdown.syntax import PARSER
from masthead.text import clean, one_line

_LINKABLE = re.compile(r"https?://[^\s/]|mailto:", re.IGNORECASE)
_BARE_ADDRESS = re.compile(
    r"""(https?://(?:[^\s<>"()\[\]\u2018-\u201f\u3000-\u303f\uff00-\uffef]|\([^\s()]{0,80}\))+"""
    r"(?<![.,;:!?'*]))"
)
NUMBERED_ENTRY = re.compile(r"\[(\d{1,3})\]")


def parse(markdown: str) -> list[Block]:
    return _blocks(iter(PARSER.parse(clean(markdown.replace("\r\n", "\n").replace("\r", "\n")))))


def parse_line(markdown: str) -> list[Inline]:
    return _runs(PARSER.parseInline(" ".join(clean(markdown).split()))[0].children or [])


def safe_link(address: str) -> str:
    """The address if it is a web or mail address, and otherwise nothing."""
    return PARSER.normalizeLink(clean(address)) if _LINKABLE.match(address) else ""


def _blocks(tokens: Iterator[Token]) -> list[Block]:
    """The blocks up to the token that closes their container."""
    blocks: list[Block] = []
    for token in tokens:
        match token.type:
            case "paragraph_open":
                blocks.extend(_paragraphs(_inline(tokens)))
            case "heading_open":
                blocks.append(Heading(int(token.tag[1]), _runs(_inline(tokens))))
            case "bullet_list_open" | "ordered_list_open":
                blocks.append(_listing(tokens))
            case "blockquote_open":
                blocks.append(BlockQuote(_blocks(tokens)))
            case "footnote_reference_open":
                blocks.append(NoteDefinition(token.meta["label"], _blocks(tokens)))
            case "table_open":
                blocks.append(_table(tokens))
            case "math_block":
                blocks.append(Math(token.content, display=True))
            case "fence" if token.info.strip() == "math":
                blocks.append(Math(token.content.strip(), display=True))
            case "fence" | "code_block":
                blocks.append(Code(token.content.rstrip("\n"), token.info.strip()))
            case "hr":
                blocks.append(Rule())
            case "definition" if token.meta["label"].isdecimal():
                # Markdown would hide `[1]: address`, but its author means it as a reference.
                entry = clean("[{label}] {url} {title}".format(**token.meta).strip())
                blocks.append(Paragraph(list(_linked(Text(entry)))))
            case _ if token.nesting < 0:
                break
    return blocks


def _inline(tokens: Iterator[Token]) -> list[Token]:
    content, _closing = next(tokens), next(tokens)
    return content.children or []


def _paragraphs(tokens: list[Token]) -> list[Block]:
    """One paragraph, or one for each line of a reference list that has no blank lines."""
    starts = [
        index + 1
        for index, (token, following) in enumerate(pairwise(tokens))
        if token.type.endswith("break") and NUMBERED_ENTRY.match(following.content)
    ]
    bounds = pairwise([0, *starts, len(tokens) + 1])
    return [Paragraph(_runs(tokens[start : end - 1])) for start, end in bounds]


def _listing(tokens: Iterator[Token]) -> Listing:
    items: list[Item] = []
    while (token := next(tokens)).nesting > 0:
        # The author's own numbers are kept while they rise, since the text may cite them.
        least = (items[-1].number or 0) + 1 if items else 0
        items.append(Item(_blocks(tokens), max(int(token.info), least) if token.info else None))
    return Listing(items)


def _table(tokens: Iterator[Token]) -> Table:
    table = Table([], [])
    while (token := next(tokens)).type != "table_close":
        if token.type == "tr_open":
            table.rows.append([])
        elif token.type == "th_open":
            table.alignments.append(str(token.attrs.get("style", "")).removeprefix("text-align:"))
        elif token.type == "inline":
            table.rows[-1].append(_runs(token.children or []))
    return table


def _runs(tokens: list[Token]) -> list[Inline]:
    runs: list[Inline] = []
    depth = {"strong": 0, "em": 0, "s": 0}
    link = refused = ""
    for index, token in enumerate(tokens):
        text = token.content
        match token.type:
            case "marker":
                runs.append(Marker(text))
                continue
            case "math":
                runs.append(Math(text, display=token.markup in ("display", "square")))
                continue
            case "link_open":
                address = str(token.attrs["href"])
                link = address if address.startswith("#") else safe_link(address)
                refused = "" if link or token.info == "auto" else address
            case "link_close":
                link, text = "", _aside(refused)
            case "image":
                text = (text + _aside(str(token.attrs["src"]))).strip()
            case "softbreak":
                after = tokens[index + 1].content[:1] if index + 1 < len(tokens) else ""
                text = (
                    "" if WIDE.match(after) and WIDE.match(tokens[index - 1].content[-1:]) else " "
                )
            case "hardbreak":
                text = "\n"
            case _ if token.tag in depth:
                depth[token.tag] += token.nesting
        bold, italic, struck = (count > 0 for count in depth.values())
        run = Text(clean(text), bold, italic, struck, token.type == "code_inline", link=link)
        runs.extend(_linked(run) if token.type == "text" and not link else [run])
    return merged(runs)


def _aside(address: str) -> str:
    return f" ({one_line(PARSER.normalizeLinkText(address))})" if address else ""


def _linked(run: Text) -> Iterator[Text]:
    for index, piece in enumerate(_BARE_ADDRESS.split(run.text)):
        if piece:
            yield replace(run, text=piece, link=safe_link(piece) if index % 2 else "")
