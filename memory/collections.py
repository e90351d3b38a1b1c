"""Names of collections. A collection is a group of sources. A source in none is soon deleted."""

from masthead.models.brief import Brief


def run(run_id: str) -> str:
    """The pages and query results that a run has read. All its sections share them."""
    return f"run:{run_id}"


def docs(run_id: str) -> str:
    """The documents given to one run."""
    return f"docs:{run_id}"


def report(run_id: str) -> str:
    """The sources that the writers of a run's published reports were shown."""
    return f"report:{run_id}"


def library(project: str) -> str:
    """A project's documents."""
    return f"library:{project}"


def project_of_library(collection: str) -> str:
    """The project whose library this is. Empty for any other collection."""
    return collection.removeprefix(library("")) if collection.startswith(library("")) else ""


def library_for(brief: Brief) -> str:
    """The library that a run may cite. No project has an empty name, so that library is empty."""
    return library(brief.project if brief.library else "")


def documents_for(run_id: str, brief: Brief) -> tuple[str, str]:
    """The documents that a run may cite."""
    return docs(run_id), library_for(brief)


def documents_of(run_id: str, project: str) -> tuple[str, str]:
    """A run's documents and its project's library, whether or not it may cite that."""
    return docs(run_id), library(project)


def project(name: str) -> str:
    """The public pages that a project's earlier runs have read."""
    return f"project:{name}"
