"""The comments in report.md that fence its generated parts off from the text."""

import re
from collections.abc import Iterator

from masthead.errors import InputError
from masthead.publishing.markdown.stamps import STAMP

FENCE = re.compile(r"^[ \t]*<!-- (?:masthead:([\w-]+)|/masthead) -->[ \t\r]*$", re.MULTILINE)
_CITATION = re.compile(
    r"\[(?:[^\[\]]|\[\d[^\[\]]*\]){1,300}\]\(#(e-[0-9a-f]{8}|e-about|e-assumed)\)"
)
_SOURCE_OR_PASSAGE = re.compile(
    r'^\[\*\*.*?\*\*\]\((https?://[^\s)]+)\)|^(\*\*|#)|^> <a id="([\w-]+)">', re.MULTILINE
)
_REFERENCE = re.compile(r'^<a id="([\w-]+)">.*?[<(](https?://[^\s)>]+)', re.MULTILINE)


def fenced(name: str, text: str) -> str:
    return f"<!-- masthead:{name} -->\n\n{text}\n\n<!-- /masthead -->" if text else ""


def stretches(markdown: str) -> Iterator[tuple[str, str]]:
    """Each generated part with its name, and the text between them with an empty name."""
    first, *rest = FENCE.split(STAMP.sub("", markdown))
    yield "", first
    names = rest[::2]
    for name, following, content in zip(names, [*names[1:], "end"], rest[1::2], strict=False):
        if name and following:
            raise InputError(
                f"The line <!-- masthead:{name} --> has lost the <!-- /masthead --> that ends its "
                "part. Put that line back, or delete the whole part."
            )
        yield name or "", content


def with_web_links(markdown: str) -> str:
    """Our own report.md as `masthead check` needs it: just the text, citing pages by address.

    Anybody else's Markdown comes back as it is.
    """
    parts = list(stretches(markdown))
    addresses, source = {}, ""
    for found in _SOURCE_OR_PASSAGE.finditer(dict(parts).get("evidence", "")):
        if found[3]:
            addresses[found[3]] = source
        else:
            source = found[1] or ""
    addresses |= dict(_REFERENCE.findall(dict(parts).get("references", "")))
    return _CITATION.sub(
        lambda link: f"[source]({address})" if (address := addresses.get(link[1])) else "",
        "\n".join(text for name, text in parts if not name),
    )
