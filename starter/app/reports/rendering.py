"""Makes a report's formats in this process. It needs no server."""

import asyncio
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from pathlib import Path

from masthead.errors import InputError, MastheadError
from masthead.models.base import Frozen
from masthead.models.brief import Brief
from masthead.models.report import Format, Report
from masthead.settings.options import RunOptions
from masthead.text import one_line
from starter.app import notices
from starter.app.session import Session

USUAL_FORMATS: tuple[Format, ...] = Brief.model_fields["formats"].default

_LOOK = ("style", "paper", "mark", "edition")
_press = ThreadPoolExecutor(2)  # A long PDF must not take the threads that other callers need.


class Rendering(Frozen):
    files: dict[str, bytes]  # By format.
    gaps: tuple[str, ...] = ()  # One for each format that could not be made.


def load(session: Session, file: Path) -> Report:
    """From a report.json, or from Markdown that the user has edited or written."""
    from masthead.publishing.loading.files import load_with_strays

    if file.suffix.lower() in {".html", ".htm", ".pdf", ".docx", ".xlsx", ".bib"}:
        raise InputError(f"{file.name} is a finished format. Give the report's .md or .json file.")
    report, strays = load_with_strays(session.path(file))
    for line in strays:
        notices.warn(f"Not printed, since it is outside the report's own text: {line}")
    return report


async def render(session: Session, report: Report, look: RunOptions) -> Rendering:
    """Make the files with the formats, template, style, paper, mark and edition in `look`."""
    formats = USUAL_FORMATS if look.formats is None else look.formats
    return await make(restyled(report, look), formats, template_of(session, look))


async def make(report: Report, formats: Iterable[Format], template: bytes | None) -> Rendering:
    files, gaps = dict[str, bytes](), []
    for name in formats:
        try:
            making = _press.submit(copy_context().run, _publish, report, name, template)
            files[name] = await asyncio.wrap_future(making)
        except Exception as error:  # One format's failure, whatever it is, spares the others.
            reason = str(error) if isinstance(error, MastheadError) else one_line(repr(error))
            gaps.append(f"report.{name} could not be made: {reason}")
    return Rendering(files=files, gaps=tuple(gaps))


def restyled(report: Report, look: RunOptions) -> Report:
    given = look.given()
    return report.but(**{name: given[name] for name in _LOOK if name in given})


def template_of(session: Session, look: RunOptions) -> bytes | None:
    if look.template is None:
        return None

    from starter.app.documents import read_template

    return read_template(session.path(look.template))


def report_json(report: Report) -> bytes:
    from masthead.publishing.report_json import as_json

    return as_json(report).model_dump_json(indent=1).encode() + b"\n"


def _publish(report: Report, name: Format, template: bytes | None) -> bytes:
    from masthead.publishing.formats import publish

    return publish(report, name, template)
