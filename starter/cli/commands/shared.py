"""The options that several commands take."""

from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

RunId = Annotated[str, Argument(metavar="ID", help="The run's id.", show_default=False)]
AsJson = Annotated[bool, Option("--json", help="Print one JSON value on standard output.")]
Detach = Annotated[bool, Option("--detach", help="Start the work, and do not wait for it.")]
Out = Annotated[
    Path | None, Option(metavar="DIR", help="The folder for the files. Default: outputs/ID.")
]
Limit = Annotated[int, Option(metavar="N", min=1, max=10_000, help="Show at most this many.")]
Project = Annotated[
    str | None, Option(metavar="NAME", help="Projects keep their documents and memories apart.")
]
Model = Annotated[
    str | None,
    Option(
        metavar="PROVIDER:MODEL", help="For every agent. In a comma list, the rest are fallbacks."
    ),
]
Budget = Annotated[float | None, Option(metavar="USD", help="Park before models cost more.")]
MaxTokens = Annotated[int | None, Option(metavar="N", help="Park before using more tokens.")]
Deadline = Annotated[
    str | None, Option(metavar="TIME", help="Publish what is ready after this long, such as 10m.")
]
Language = Annotated[
    str | None, Option(metavar="NAME", help="A name or a tag. Default: the question's own.")
]
Formats = Annotated[
    list[str] | None, Option("--format", metavar="LIST", help="Of md, pdf, docx, html, xlsx, bib.")
]
Style = Annotated[
    str | None,
    Option(
        metavar="NAME", help="References: numeric, apa, ieee, gb-t-7714, mla, chicago, harvard."
    ),
]
Paper = Annotated[str | None, Option(metavar="SIZE", help="a4 or letter.")]
Mark = Annotated[str | None, Option(metavar="TEXT", help="For every page, such as Confidential.")]
EditionName = Annotated[
    str | None,
    Option(metavar="NAME", help="full, or brief: the answer, key findings and references."),
]
Template = Annotated[
    Path | None, Option(metavar="FILE", help="A .docx whose styles, header and footer to use.")
]


def perform(work: Callable[..., Awaitable[int | None]], *arguments: Any) -> int:
    """Do a command's work in a session of its own, and give the exit code."""
    from starter.cli import running

    return running.perform(work, *arguments)
