"""The zip: a report with its cited sources, which opens in any browser and makes no request."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from html import escape
from io import BytesIO
from pathlib import PurePosixPath
from urllib.parse import quote
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile

from masthead.models.evidence import PageBox, Passage, Source
from masthead.models.originals import Picture, Pointed, pages_of
from masthead.publishing.document.references import name_of
from masthead.publishing.elements import Span
from masthead.publishing.html.hypertext import asset
from masthead.publishing.labels import label, locator_in, long_date
from masthead.publishing.markdown.parsing import safe_link
from masthead.text import digest

_POLICY = "default-src 'none'; img-src 'self' file: data:; style-src 'unsafe-inline'"
# A browser would run the scripts in these, so they are packed as text.
_WEB_PAGES = (".html", ".htm", ".xhtml")


@dataclass(frozen=True)
class Cited:
    """A sentence or a cell, and the words of one passage that it rests on."""

    text: str
    pointed: Pointed

    @property
    def anchor(self) -> str:
        return f"q-{digest(self.text, self.pointed.passage.id, str(self.pointed.spans), length=10)}"

    @property
    def address(self) -> str:
        """Where its page is, from the top of the zip."""
        return f"{_folder(self.pointed.passage.source)}/cited.html#{self.anchor}"


@dataclass
class PackedSource:
    """What goes into the zip of one source. Nothing else of it does."""

    source: Source
    cited: Sequence[Cited]
    marks: Mapping[Cited, Sequence[PageBox]] = field(default_factory=dict)
    pages: Mapping[int, Picture] = field(default_factory=dict)
    whole_text: Sequence[Passage] = ()
    files: Mapping[str, bytes] = field(default_factory=dict)


@dataclass(frozen=True)
class Cover:
    """The file that is opened first."""

    name: str
    html: bytes
    language: str
    mark: str = ""


def pack(cover: Cover, sources: Sequence[PackedSource]) -> bytes:
    file = BytesIO()
    with ZipFile(file, "w") as archive:
        archive.writestr(cover.name, cover.html, ZIP_DEFLATED)
        for source in sources:
            for name, data in _SourcePages(source, cover).files():
                is_packed = name.endswith((".png", ".jpeg"))
                path = f"{_folder(source.source.id)}/{name}"
                archive.writestr(path, data, ZIP_STORED if is_packed else ZIP_DEFLATED)
    return file.getvalue()


def _folder(source_id: str) -> str:
    return f"sources/{digest(source_id, length=8)}"


class _SourcePages:
    def __init__(self, packed: PackedSource, cover: Cover) -> None:
        self._packed, self._cover, self._language = packed, cover, cover.language
        self._files: dict[str, bytes] = {}
        for number, (name, data) in enumerate(packed.files.items(), 1):
            safe = _safe_name(name)
            self._files[f"{number}-{safe}" if safe in self._files else safe] = data

    def files(self) -> Iterator[tuple[str, bytes]]:
        packed = self._packed
        yield "cited.html", self._page("".join(map(self._citation, dict.fromkeys(packed.cited))))
        if packed.whole_text:
            yield "text.html", self._page(self._whole_text())
        for number, picture in packed.pages.items():
            yield f"page-{number}.{picture.format}", picture.data
        for name, data in self._files.items():
            yield f"original/{name}", data

    def _page(self, body: str) -> bytes:
        source, cover = self._packed.source, self._cover
        day = long_date(source.retrieved_at, self._language)
        facts = [
            _link(f"../../{cover.name}", f"← {self._word('back')}"),
            *[_link(source.url, source.url)] * bool(safe_link(source.url)),
            *(_link(f"original/{quote(name)}", name) for name in self._files),
            *[escape(source.file)] * bool(source.file and not self._files),
            *[escape(self._word("retrieved").format(day))] * bool(day),
        ]
        notes = [source.query, "" if self._packed.whole_text else self._word("only_cited")]
        title = escape(name_of(source))
        return (
            f'<!doctype html>\n<html lang="{escape(self._language)}"><head><meta charset="utf-8">'
            f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">'
            '<meta name="viewport" content="width=device-width, initial-scale=1">'
            '<meta name="referrer" content="no-referrer"><link rel="icon" href="data:,">'
            f'<meta name="generator" content="Masthead"><title>{title}</title>'
            f"<style>{asset('sources.css')}</style></head>\n<body>"
            f'<p class="mark">{escape(cover.mark)}</p>'
            f"<header><h1>{title}</h1><p>{' · '.join(facts)}</p>"
            f"{''.join(f'<p>{escape(note)}</p>' for note in notes if note)}</header>\n"
            f"<main>{body}</main></body></html>\n"
        ).encode()

    def _citation(self, cited: Cited) -> str:
        passage, spans = cited.pointed
        drawn = [number for number in pages_of(passage) if number in self._packed.pages]
        words = self._packed.marks.get(cited, ())
        # The link brings one mark into sight. A table's title is marked before its figures.
        marks = words or passage.boxes
        target = marks[0 if passage.table is None else -1] if marks and drawn else None
        figures = "".join(self._figure(n, cited, words, target) for n in drawn)
        place = [escape(locator_in(passage.locator, self._language)), *["OCR"] * passage.ocr]
        if self._packed.whole_text:
            place.append(_link(f"text.html#p-{passage.id}", self._word("whole_text")))
        anchor = "" if target else f' id="{cited.anchor}"'
        return (
            f'<section{anchor}><div class="said"><h2>{escape(cited.text)}</h2>'
            f'<p class="place">{" · ".join(filter(None, place))}</p>'
            f"<blockquote>{_marked(passage.text, spans)}</blockquote></div>"
            f"{figures and f'<div>{figures}</div>'}</section>\n"
        )

    def _figure(
        self, number: int, cited: Cited, words: Sequence[PageBox], target: PageBox | None
    ) -> str:
        picture = self._packed.pages[number]
        boxes = [(box, "around" if words else "words") for box in cited.pointed.passage.boxes]
        marks = (
            f'<span class="{kind}"'
            + (f' id="{cited.anchor}"' if box is target else "")
            + f' style="left:{box.left:.2%};top:{box.top:.2%};'
            f'width:{box.right - box.left:.2%};height:{box.bottom - box.top:.2%}"></span>'
            for box, kind in (*boxes, *((box, "words") for box in words))
            if box.page == number
        )
        name = f"page-{number}.{picture.format}"
        return (
            f'<figure><a href="{name}"><img src="{name}" loading="lazy" width="{picture.width}" '
            f'height="{picture.height}" alt="{self._word("page").format(number)}"></a>'
            f"{''.join(marks)}</figure>"
        )

    def _whole_text(self) -> str:
        spans: dict[str, list[Span]] = {}
        for cited in self._packed.cited:
            spans.setdefault(cited.pointed.passage.id, []).extend(cited.pointed.spans)
        parts, above = [], ""
        for passage in self._packed.whole_text:
            if passage.locator != above:
                above = passage.locator
                parts.append(f'<p class="place">{escape(locator_in(above, self._language))}</p>')
            text = _marked(passage.text, spans.get(passage.id, ()))
            parts.append(f'<p class="text" id="p-{escape(passage.id)}">{text}</p>\n')
        return f"<article>{''.join(parts)}</article>"

    def _word(self, name: str) -> str:
        return label(name, self._language)


def _marked(text: str, spans: Sequence[Span]) -> str:
    parts, at = [], 0
    for start, end in sorted(spans):
        if end > (start := max(start, at)):
            parts += [escape(text[at:start]), f"<mark>{escape(text[start:end])}</mark>"]
            at = end
    return "".join([*parts, escape(text[at:])])


def _link(address: str, text: str) -> str:
    return f'<a href="{escape(address)}">{escape(text)}</a>'


def _safe_name(name: str) -> str:
    """One that stays inside its folder when it is unpacked, on any system."""
    path = PurePosixPath(re.sub(r'[\x00-\x1f<>:"|?*\\]', "_", name))
    stem = path.stem.strip(". ").encode()[:150].decode(errors="ignore") or "file"
    return stem + path.suffix + ".txt" * (path.suffix.lower() in _WEB_PAGES)
