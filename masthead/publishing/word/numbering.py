"""Word's own bullets and numbers."""

from typing import Any

from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls, qn

INDENT = 380  # For each level, in twentieths of a point.
_LEVELS = 9


class Numbering:
    """Adds our lists to a file's numbering, after any that a template has."""

    def __init__(self, root: Any) -> None:
        self._root = root
        used = root.xpath("*/@w:numId | */@w:abstractNumId")
        self._bullets = max(map(int, used), default=0) + 1
        self._numbers = self._last = self._bullets + 1
        for identifier in (self._bullets, self._numbers):
            levels = "".join(_level(n, identifier == self._bullets) for n in range(_LEVELS))
            definition = parse_xml(
                f'<w:abstractNum {nsdecls("w")} w:abstractNumId="{identifier}">'
                f'<w:multiLevelType w:val="hybridMultilevel"/>{levels}</w:abstractNum>'
            )
            # Word wants every definition before the first list, and a Mac's clean-up note last.
            root.insert(len(root.xpath("w:numPicBullet | w:abstractNum")), definition)
        for note in root.findall(qn("w:numIdMacAtCleanup")):
            root.remove(note)
        self._add(self._bullets, self._bullets, "")

    def start(self, number: int | None, depth: int) -> str:
        """The paragraph settings of a list that counts from `number`, or else has bullets."""
        level = min(depth, _LEVELS - 1)
        if number is not None:
            self._last += 1
            restart = f'<w:startOverride w:val="{number}"/>'
            self._add(
                self._last,
                self._numbers,
                f'<w:lvlOverride w:ilvl="{level}">{restart}</w:lvlOverride>',
            )
        identifier = self._bullets if number is None else self._last
        return f'<w:numPr><w:ilvl w:val="{level}"/><w:numId w:val="{identifier}"/></w:numPr>'

    def _add(self, identifier: int, definition: int, override: str) -> None:
        content = f'<w:abstractNumId w:val="{definition}"/>{override}'
        self._root.append(
            parse_xml(f'<w:num {nsdecls("w")} w:numId="{identifier}">{content}</w:num>')
        )


def _level(level: int, is_bullet: bool) -> str:
    kind, text = ("bullet", "•–"[level % 2]) if is_bullet else ("decimal", f"%{level + 1}.")
    return (
        f'<w:lvl w:ilvl="{level}"><w:start w:val="1"/><w:numFmt w:val="{kind}"/>'
        f'<w:lvlText w:val="{text}"/><w:lvlJc w:val="left"/><w:pPr>'
        f'<w:ind w:left="{INDENT * (level + 1)}" w:hanging="{220 if is_bullet else INDENT}"/>'
        "</w:pPr></w:lvl>"
    )
