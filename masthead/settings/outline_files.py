"""An outline as a file that the user can edit."""

from pathlib import Path
from typing import Any

from masthead.errors import InputError
from masthead.models.outline import Outline
from masthead.settings.files import read_mapping, validated
from masthead.settings.own_outlines import tidied
from masthead.text_files import read_text

OUTLINE_FILE = "outline.yaml"

_HELP = """\
# Change, add, remove or reorder the sections. Only `heading` is required.
# `builds_on` lists the sections whose findings this one needs, counted from 1.
# With `exact: true`, no introduction or conclusion is added.
"""


def as_yaml(outline: Outline) -> str:
    import yaml

    fields = outline.model_dump(mode="json", exclude_defaults=True)
    return _HELP + yaml.safe_dump(fields, allow_unicode=True, sort_keys=False, width=100)


def read_outline(path: Path, proposed: Outline) -> Outline:
    """Read YAML, JSON, TOML, Markdown headings or a list. Missing fields come from `proposed`."""
    if path.suffix.lower() in {".md", ".markdown", ".txt"}:
        fields = _from_markdown(tidied(read_text(path)), proposed)
    else:
        fields = read_mapping(path)
    if not fields.get("sections"):
        raise InputError(f"{path.name} has no sections. An outline needs at least one.")
    if isinstance(fields["sections"], list):
        fields["sections"] = [
            {"heading": s} if isinstance(s, str) else s for s in fields["sections"]
        ]
    kept = proposed.model_dump(include={"title", "persona", "exact", "front_matter"})
    return validated(Outline, kept | fields, lambda key: f"{key or 'The outline'} in {path.name}")


def _from_markdown(text: str, proposed: Outline) -> dict[str, Any]:
    from masthead.settings.markdown_outlines import read_headings

    title, sections = read_headings(text)
    fields: dict[str, Any] = {"criteria": proposed.criteria} | ({"title": title} if title else {})
    plans = {p.heading.lower(): p.model_dump(exclude={"builds_on"}) for p in proposed.sections}
    fields["sections"] = [
        plans.get(heading.lower(), {}) | {"heading": heading} | ({"goal": goal} if goal else {})
        for heading, goal in sections
    ]
    return fields
