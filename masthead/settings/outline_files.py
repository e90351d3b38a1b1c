"""An outline as a file that the user can edit."""

import re
from pathlib import Path
from typing import Any

from masthead.errors import InputError
from masthead.models.outline import Outline
from masthead.settings.files import read_mapping, read_text, validated
from masthead.text import clean

_HELP = """\
# Change, add, remove or reorder the sections. Only `heading` is required.
# `builds_on` lists the sections whose findings this one needs, counted from 1.
"""
_LINE = re.compile(r"(?P<indent>\s*)(?P<mark>#{1,6}|[-*+•](?=\s)|\d{1,3}[.)、])?\s*(?P<text>.*)")
_NUMBER = re.compile(r"\d{1,2}([.)]\s+|、\s*)")


def as_yaml(outline: Outline) -> str:
    import yaml

    fields = outline.model_dump(mode="json", exclude_defaults=True)
    return _HELP + yaml.safe_dump(fields, allow_unicode=True, sort_keys=False, width=100)


def read_outline(path: Path, proposed: Outline) -> Outline:
    """From YAML, JSON or TOML, or from Markdown headings or a list. `proposed` fills the blanks."""
    if path.suffix.lower() in {".md", ".markdown", ".txt"}:
        fields = _from_markdown(clean(read_text(path)), proposed)
    else:
        fields = read_mapping(path)
    if not fields.get("sections"):
        raise InputError(f"{path.name} has no sections. An outline needs at least one.")
    if isinstance(fields["sections"], list):
        fields["sections"] = [
            {"heading": s} if isinstance(s, str) else s for s in fields["sections"]
        ]
    kept = proposed.model_dump(include={"title", "persona"})
    return validated(Outline, kept | fields, lambda key: f"{key or 'The outline'} in {path.name}")


def _from_markdown(text: str, proposed: Outline) -> dict[str, Any]:
    lines = [found for line in text.splitlines() if (found := _LINE.match(line)) and found["text"]]
    fields: dict[str, Any] = {"criteria": proposed.criteria}
    if lines and lines[0]["mark"] == "#" and all(line["mark"] != "#" for line in lines[1:]):
        fields["title"] = lines.pop(0)["text"].strip()

    # The sections are the highest kind of line that there is. What follows each is its goal.
    def rank(line: re.Match[str]) -> tuple[int, int]:
        mark = line["mark"] or ""
        return (0, len(mark)) if "#" in mark else (1 if mark else 2, len(line["indent"]))

    top = min(map(rank, lines), default=None)
    sections: list[tuple[str, list[str]]] = []
    for line in lines:
        words = line["text"].strip()
        if rank(line) == top:
            number = _NUMBER.match(words)
            sections.append((words[number.end() if number else 0 :].strip("* "), []))
        elif sections:
            sections[-1][1].append(words)

    plans = {p.heading.lower(): p.model_dump(exclude={"builds_on"}) for p in proposed.sections}
    fields["sections"] = [
        plans.get(heading.lower(), {})
        | {"heading": heading}
        | ({"goal": " ".join(goal)} if goal else {})
        for heading, goal in sections
    ]
    return fields
