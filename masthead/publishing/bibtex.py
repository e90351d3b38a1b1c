"""The references as BibTeX."""

import re
import unicodedata
from urllib.parse import quote

from masthead.publishing.document.references import name_of, person
from masthead.publishing.elements import Document, Reference
from masthead.publishing.labels import date_parts
from masthead.text import one_line

_TEX = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_"}
    | {
        # BibTeX counts braces even when they are escaped.
        "{": r"\textbraceleft{}",
        "}": r"\textbraceright{}",
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
    }
)


def render(document: Document) -> bytes:
    entries = [_entry(reference) for reference in document.references]
    # BibTeX has no comments: it passes over any text that has no "@".
    mark = [f"% {document.mark.replace('@', '(at)')}\n"] if document.mark else []
    return "\n".join([*mark, *(entries or ["% This report has no saved sources.\n"])]).encode()


def _entry(reference: Reference) -> str:
    source = reference.source
    names = [name for name in map(one_line, source.authors) if name]
    authors = [", ".join(map(_tex, p)) if (p := person(n)) else f"{{{_tex(n)}}}" for n in names]
    published = date_parts(source.published)
    fields = {
        "author": " and ".join(authors),
        "title": f"{{{_tex(name_of(source))}}}",
        "howpublished": _tex(source.publisher),
        "year": "".join(map(str, published[:1])),
        "date": _iso(published),
        "url": quote(one_line(source.url, 2000), safe="%/:?#[]@!$&'()*+,;=~"),
        "urldate": _iso(date_parts(source.retrieved_at)) if source.url else "",
        "note": _tex(": ".join(filter(None, (source.file, source.query)))),
    }
    first = names[0] if names else source.publisher or name_of(source)
    word = re.search(r"[a-z]+", _ascii((person(first) or (first,))[0]).lower())
    key = f"{word[0] if word else 'source'}{fields['year']}-{reference.number}"
    lines = "".join(f"  {name} = {{{value}}},\n" for name, value in fields.items() if value)
    return f"@misc{{{key},\n{lines}}}\n"


def _tex(text: str) -> str:
    return one_line(text, 2000).translate(_TEX)


def _ascii(text: str) -> str:
    return unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode()


def _iso(parts: list[int]) -> str:
    return "-".join(f"{part:02}" for part in parts)
