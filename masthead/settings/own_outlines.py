"""Reads the user's own outline, for `run --outline`."""

import re
from io import BytesIO
from pathlib import Path
from typing import Any

from masthead.errors import InputError
from masthead.models.brief import MAX_SECTIONS
from masthead.models.shapes import FrontLine, OwnOutline
from masthead.phrases import Phrase
from masthead.settings.files import read_mapping, validated
from masthead.settings.front_matter import is_blank, split_opening
from masthead.text import clean, one_line
from masthead.text_files import MAX_FILE_BYTES, read_text

_MAPPINGS = (".yaml", ".yml", ".json", ".toml")
_TEXTS = (".md", ".markdown", ".txt", "")
# These keys of a saved outline are the Editor's, who plans the research anew.
_PLANNED = ("persona", "reading", "criteria", "exact")


def read_own_outline(path: Path) -> OwnOutline:
    suffix = path.suffix.lower()
    if suffix in _MAPPINGS:
        return _checked(_from_mapping(read_mapping(path)), path.name)
    if suffix not in (*_TEXTS, ".docx"):
        raise InputError(f"{path.name} is no outline. Give Markdown, text, DOCX, YAML or JSON.")
    return own_outline_in(read_text(path) if suffix in _TEXTS else _from_word(path), path.name)


def own_outline_in(text: str, name: str = "The outline") -> OwnOutline:
    from masthead.settings.markdown_outlines import read_sections

    opening = split_opening(tidied(text))
    title, sections = read_sections(opening.rest, has_title=not opening.title)
    fields = {
        "title": opening.title or title,
        "front_matter": front_lines(opening.pairs),
        "sections": [section._asdict() for section in sections],
    }
    return _checked(fields, name)


def tidied(text: str) -> str:
    """Pasted text has no-break and wide spaces, which Markdown does not take for spaces."""
    lines = text.removeprefix("\ufeff").splitlines()
    return clean("\n".join(re.sub(r"[^\S\t]", " ", line) for line in lines))


def front_lines(pairs: list[tuple[str, str]]) -> list[dict[str, str]]:
    lines = (FrontLine.model_construct(name=name, value=one_line(v, 500)) for name, v in pairs)
    return [
        {"name": line.name, "value": "" if line.is_date and is_blank(line.value) else line.value}
        for line in lines
    ]


def _checked(fields: dict[str, Any], name: str) -> OwnOutline:
    if not fields.get("sections"):
        raise InputError(Phrase("outline_empty", f"{name} has no sections. It needs at least one."))
    outline = validated(OwnOutline, fields, lambda key: f"{key} in {name}" if key else name)
    if len(outline.sections) > MAX_SECTIONS:
        told = f"{name} has {len(outline.sections)} sections. The most is {MAX_SECTIONS}."
        raise InputError(Phrase("outline_long", told, most=MAX_SECTIONS))
    headings = [section.heading.casefold() for section in outline.sections]
    for section in outline.sections:
        if headings.count(section.heading.casefold()) > 1:
            told = f'{name} has the heading "{section.heading}" twice. Rename one.'
            raise InputError(Phrase("outline_twice", told, heading=section.heading))
    return outline


def _from_mapping(given: dict[str, Any]) -> dict[str, Any]:
    """Front matter may stand under `front_matter`, or beside `title` as `to`, `from` and so on."""
    keyed = {key.lower().replace("-", "_").replace(" ", "_"): key for key in given}
    title, sections, front = (
        given.pop(keyed[key]) if key in keyed else None
        for key in ("title", "sections", "front_matter")
    )
    pairs = list(front.items()) if isinstance(front, dict) else []
    for each in front if isinstance(front, list) else ():
        own = each if isinstance(each, dict) else {each: ""}
        pairs += [(own["name"], own.get("value"))] if "name" in own else own.items()
    pairs += [(key, value) for key, value in given.items() if key not in _PLANNED]
    named = [(str(key)[:1].upper() + str(key)[1:], _words(value)) for key, value in pairs]
    return {
        "title": _words(title),
        "front_matter": front_lines(named),
        "sections": [*map(_section, sections)] if isinstance(sections, list) else sections,
    }


def _section(given: object) -> dict[str, Any]:
    if not isinstance(given, dict):
        return {"heading": _words(given)}
    if "heading" not in given and len(given) == 1 and "title" not in given:
        ((heading, goal),) = given.items()
        return {"heading": _words(heading), "goal": _words(goal)}
    return {
        "heading": _words(given.get("heading", given.get("title"))),
        "goal": _words(given.get("goal")),
        "subheadings": given.get("subheadings", ()),
    }


def _words(value: object) -> str:
    if isinstance(value, list):
        return ", ".join(map(_words, value))
    return "" if value is None else " ".join(clean(str(value)).split())


def _from_word(path: Path) -> str:
    """A Word file as Markdown: its headings, lists, bold lines and the rows of its tables."""
    import docx
    from docx.text.paragraph import Paragraph

    from masthead.publishing.preflight import check_template

    try:
        with path.open("rb") as file:
            data = file.read(20 * MAX_FILE_BYTES)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    try:
        check_template(data)
    except InputError:
        raise InputError(f"{path.name} is not a Word file that can be read.") from None
    lines = []
    for block in docx.Document(BytesIO(data)).iter_inner_content():
        if isinstance(block, Paragraph):
            lines += [_as_markdown(block), ""]
            continue
        for row in block.rows:
            cells = [" ".join(cell.text.split()).rstrip(":：") for cell in row.cells]
            lines += [f"| {a} | {b} |" for a, b in zip(cells[::2], cells[1::2], strict=False) if a]
    return "\n".join(lines)


def _as_markdown(paragraph: Any) -> str:
    style, text = (paragraph.style.name or "").lower(), paragraph.text.strip()
    if not text:
        return ""
    if style == "title":
        return f"# {text}"
    if level := re.fullmatch(r"heading ([1-5])", style):
        return f"{'#' * (int(level[1]) + 1)} {text}"
    if all(run.bold for run in paragraph.runs if run.text.strip()):
        return f"**{text}**"
    return f"- {text}" if "list" in style or paragraph._p.xpath("w:pPr/w:numPr") else text
