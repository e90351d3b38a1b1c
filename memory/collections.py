"""Names of collections. A collection groups sources, and keeps them from being swept."""


def run(run_id: str) -> str:
    """A run's blackboard: everything that its sections have read."""
    return f"run:{run_id}"


def docs(run_id: str) -> str:
    """The documents given to one run."""
    return f"docs:{run_id}"


def report(run_id: str) -> str:
    """The sources that a run's published reports cite."""
    return f"report:{run_id}"


def library(project: str) -> str:
    """A project's documents."""
    return f"library:{project}"


def documents_of(run_id: str, project: str) -> tuple[str, str]:
    """All the documents that a run may see."""
    return docs(run_id), library(project)


def project(name: str) -> str:
    """The evidence that a project's earlier runs found."""
    return f"project:{name}"
