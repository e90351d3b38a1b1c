"""The zip archive that holds a Word, PowerPoint, Excel, OpenDocument or EPUB file.

Only the parts that show something are read, and nothing is validated. So a link to nothing, an
unknown attribute or a broken style costs no more here than it does in Office.
"""

import posixpath
import re
from collections.abc import Iterable, Iterator
from io import BytesIO
from typing import IO, NamedTuple
from urllib.parse import unquote
from zipfile import ZipFile

from lxml import etree
from lxml.etree import _Element as Element

from masthead import reasons
from masthead.errors import Unreadable
from masthead.reading.passages import Block, Content
from masthead.reading.properties import from_properties

MAX_UNPACKED_BYTES = 400_000_000
MAX_PARSED_BYTES = 40_000_000  # XML takes about ten times its size once it is a tree.
MAX_PARTS = 20_000

_CONTROL = re.compile(rb"[\x01-\x08\x0b\x0c\x0e-\x1f]")  # Generators write them; XML forbids them.


class Link(NamedTuple):
    kind: str  # Such as "styles" or "chart".
    part: str


class Package:
    """An open archive. Namespaces are removed from its XML, since Strict Open XML has others."""

    def __init__(self, data: bytes, streamed: str | None = None) -> None:
        """Parts in the `streamed` folder are read bit by bit, so they may be larger."""
        self._archive = ZipFile(BytesIO(data))
        # The declared sizes can be trusted: `zipfile` stops reading a part at its size.
        parts = self._archive.infolist()
        self._parts = {part.filename.replace("\\", "/").lstrip("/").lower(): part for part in parts}
        parsed = sum(
            part.file_size
            for name, part in self._parts.items()
            if name.endswith((".xml", ".rels", "html"))
            and not (streamed and name.startswith(streamed))
        )
        unpacked = sum(part.file_size for part in parts)
        if unpacked > MAX_UNPACKED_BYTES or parsed > MAX_PARSED_BYTES or len(parts) > MAX_PARTS:
            raise Unreadable(reasons.ZIP_BOMB.format(megabytes=unpacked // 10**6, parts=len(parts)))

    def __contains__(self, name: str) -> bool:
        return name.lower() in self._parts

    def open(self, name: str) -> IO[bytes]:
        return self._archive.open(self._parts[name.lower()])

    def read(self, name: str) -> bytes:
        return self._archive.read(self._parts[name.lower()])

    def xml(self, name: str) -> Element:
        """Parse a part. Raises an error if it is missing or broken."""
        data = self.read(name)
        if b"\0" not in data[:4]:  # In UTF-16, those bytes are parts of other characters.
            data = _CONTROL.sub(b" ", data).lstrip()
        root = etree.fromstring(data, _parser())
        for element in root.iter("*"):
            strip_namespaces(element)
        return root

    def optional(self, name: str) -> Element:
        """A part that the file can do without. It is empty if it is missing or broken."""
        try:
            return self.xml(name)
        except (KeyError, etree.XMLSyntaxError):
            return etree.Element("missing")

    def links(self, source: str) -> dict[str, Link]:
        """By id, the parts that a part refers to and that exist."""
        folder, name = posixpath.split(source)
        found = {
            link.get("Id"): Link(
                link.get("Type", "").rpartition("/")[2], resolve(source, link.get("Target", ""))
            )
            for link in self.optional(posixpath.join(folder, "_rels", f"{name}.rels"))
        }
        return {key: link for key, link in found.items() if link.part in self}

    def linked(self, source: str, kind: str) -> Iterator[str]:
        return (link.part for link in self.links(source).values() if link.kind == kind)

    def first(self, source: str, kind: str) -> Element:
        return self.optional(next(self.linked(source, kind), ""))

    def main(self, usual: str) -> str:
        return next(self.linked("", "officeDocument"), usual)

    def content(self, blocks: Iterable[Block], notes: Iterable[str] = ()) -> Content:
        core = self.first("", "core-properties")
        title, author, saved = map(core.findtext, ("title", "creator", "modified"))
        return from_properties(blocks, title, author, saved, notes)


def resolve(source: str, target: str) -> str:
    """The name of the part that a link in `source` points to."""
    path = posixpath.join("/", posixpath.dirname(source), unquote(target).replace("\\", "/"))
    return posixpath.normpath(path).lstrip("/")


def strip_namespaces(element: Element) -> None:
    element.tag = element.tag.rpartition("}")[2]
    for name, value in element.items():
        if name[0] == "{":
            # A slide has both an `id` and an `r:id`, so the second is called `link`.
            bare = "link" if name.endswith("relationships}id") else name.rpartition("}")[2]
            if element.get(bare) is None:
                element.set(bare, value)


def setting(element: Element | None, path: str, attribute: str = "val") -> str:
    found = None if element is None else element.find(path)
    return "" if found is None else str(found.get(attribute, ""))


def whole(text: str | None, default: int = 0) -> int:
    return int(text) if text and re.fullmatch(r"-?[0-9]{1,12}", text) else default


def is_on(element: Element | None) -> bool:
    """Whether a switch such as `<strike/>` is there, and not set to off."""
    return element is not None and element.get("val") not in ("0", "false", "off")


def _parser() -> etree.XMLParser:
    return etree.XMLParser(
        resolve_entities=False, remove_comments=True, remove_pis=True, huge_tree=True
    )
