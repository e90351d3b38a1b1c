"""Commands for what runs draw on: documents, memories and sources."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from starter.cli.commands.shared import AsJson, Limit, Project, perform

app = Typer()
library = Typer(help="Add, search, list and remove your documents, and query their tables.")
memory = Typer(help="Add, search, list and forget what is remembered.")
source = Typer(help="Block and unblock pages, sites and documents.")
app.add_typer(library, name="library")
app.add_typer(memory, name="memory")
app.add_typer(source, name="source")

Text = Annotated[str, Argument(metavar="TEXT")]
Url = Annotated[
    str, Argument(metavar="URL", help="A page, a site such as example.com, or a file or folder.")
]
OneProject = Annotated[str | None, Option(metavar="NAME", help="Default: every project.")]


@library.command("add")
def add_documents(
    paths: Annotated[list[Path], Argument(metavar="PATH...", help="Files or folders.")],
    project: Project = None,
    as_json: AsJson = False,
) -> int:
    """Index documents. Only new or changed ones are read."""
    from starter.cli.views import library

    return perform(library.add, paths, project, as_json)


@library.command("search")
def search_documents(
    text: Text, project: Project = None, limit: Limit = 10, as_json: AsJson = False
) -> int:
    """Find the best passages."""
    from starter.cli.views import library

    return perform(library.search, text, project, limit, as_json)


@library.command("list")
def list_documents(project: Project = None, as_json: AsJson = False) -> int:
    """List the documents, and why any were skipped."""
    from starter.cli.views import library

    return perform(library.listing, project, as_json)


@library.command("tables")
def list_tables(project: Project = None, as_json: AsJson = False) -> int:
    """List the documents' tables, with their columns."""
    from starter.cli.views import tables

    return perform(tables.listing, project, as_json)


@library.command("query")
def query_tables(
    sql: Annotated[str, Argument(metavar="SQL", help="One SELECT, in SQLite's SQL.")],
    project: Project = None,
    as_json: AsJson = False,
) -> int:
    """Calculate over the documents' tables."""
    from starter.cli.views import tables

    return perform(tables.query, sql, project, as_json)


@library.command("remove")
def remove_documents(
    paths: Annotated[list[str], Argument(metavar="PATH...", help="Files, folders or names.")],
    project: Project = None,
) -> int:
    """Take documents out of the library. The files stay."""
    from starter.cli.views import library

    return perform(library.remove, paths, project)


@memory.command("add")
def add_memory(text: Text, project: OneProject = None, as_json: AsJson = False) -> int:
    """Remember a preference for later reports."""
    from starter.cli.views import memories

    return perform(memories.add, text, project, as_json)


@memory.command("search")
def search_memories(
    text: Text, project: OneProject = None, limit: Limit = 10, as_json: AsJson = False
) -> int:
    """Find the closest memories."""
    from starter.cli.views import memories

    return perform(memories.search, text, project, limit, as_json)


@memory.command("list")
def list_memories(project: OneProject = None, as_json: AsJson = False) -> int:
    """List what is remembered."""
    from starter.cli.views import memories

    return perform(memories.listing, project, as_json)


@memory.command()
def forget(ids: Annotated[list[str], Argument(metavar="ID...")]) -> int:
    """Erase memories."""
    from starter.cli.views import memories

    return perform(memories.forget, ids)


@source.command()
def block(url: Url, as_json: AsJson = False) -> int:
    """Exclude a source from now on, and list the reports that cite it."""
    from starter.cli.views import sources

    return perform(sources.block, url, as_json)


@source.command()
def unblock(url: Url) -> int:
    """Allow a blocked source again."""
    from starter.cli.views import sources

    return perform(sources.unblock, url)


@source.command("list")
def list_blocked(as_json: AsJson = False) -> int:
    """List the blocked sources."""
    from starter.cli.views import sources

    return perform(sources.listing, as_json)
