"""The HTML format: one file that makes no request, in which a citation opens its passage."""

import base64
import hashlib
from collections.abc import Callable
from html import escape

from masthead.models.tree import Text
from masthead.publishing.document.appendices import heading_of, quoted_by, whereabouts, working
from masthead.publishing.elements import Citation, Document, Support
from masthead.publishing.html.hypertext import Markup, asset
from masthead.publishing.labels import label
from masthead.publishing.markdown.parsing import safe_link

_CONTEXT_CHARACTERS = 450

# Gives the address of the page that shows a cited passage in its source.
LinkToOriginal = Callable[[Citation, Support], str]


class _Page(Markup):
    def __init__(self, document: Document, original: LinkToOriginal | None) -> None:
        super().__init__(document)
        self._original = original

    def citation_link(self, citation: Citation, text: Text, kind: str) -> str:
        claim = citation.claim
        return (
            f'<a class="{kind}" href="{text.link}" data-claim="{escape(claim.id)}" '
            f'data-kind="{claim.status}" '
            f'aria-label="{escape(f"{text.text} {citation.verdict}")}">{escape(text.text)}</a>'
        )

    def card(self, citation: Citation) -> str:
        parts = [f'<p class="verdict">{escape(citation.verdict)}</p>']
        if arithmetic := working(citation.claim.derivations):
            parts.append(f'<p class="working">{self.runs([Text(arithmetic)])}</p>')
        for support in citation.supports:
            reference = support.reference
            name = Text(heading_of(reference), link=safe_link(reference.source.url))
            where = whereabouts(support, self.language)
            opening, rest = quoted_by([support], _CONTEXT_CHARACTERS)
            if query := reference.source.query:
                opening = [Text(query, code=True), Text("\n"), *opening]
            line = [name, Text(where and f" · {where}")]
            if self._original:
                address = self._original(citation, support)
                line += [
                    Text("\n"),
                    Text(label("original", self.language), bold=True, link=address),
                ]
            parts.append(
                f'<p class="source">{self.runs(line)}'
                f"</p><blockquote>{self.runs(opening)}{self.blocks(rest)}</blockquote>"
            )
        return f'<template id="Claim-{escape(citation.claim.id)}">{"".join(parts)}</template>\n'


def render(document: Document, original: LinkToOriginal | None = None) -> bytes:
    # The brief edition holds no passage, even out of sight, unless it is packed with its sources.
    has_cards = bool(document.citations) and bool(document.report.edition == "full" or original)
    page = _Page(document, original)
    script = asset("citations.js")
    fingerprint = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    policy = (
        "default-src 'none'; img-src data:; style-src 'unsafe-inline'; "
        f"script-src 'sha256-{fingerprint}'"
    )
    head = (
        f'<meta http-equiv="Content-Security-Policy" content="{policy}">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        '<meta name="referrer" content="no-referrer"><link rel="icon" href="data:,">'
        f"<style>\n{asset('report.css')}{asset('screen.css')}</style>"
    )
    # These ids have capitals, which no heading's anchor has.
    foot = (
        f'<aside id="Passage" role="dialog" aria-label="{label("evidence", page.language)}" hidden>'
        f'<button aria-label="{label("close", page.language)}">×</button>'
        '<div aria-live="polite"></div></aside>\n'
        f"{''.join(map(page.card, document.citations))}<script>{script}</script>"
    )
    return page.page(head, foot if has_cards else "").encode()
