"""Commands for the team and its services."""

from typing import Annotated

from typer import Argument, Option, Typer

from starter.cli.commands.shared import AsJson, RunId, perform

app = Typer()


@app.command()
def agents(as_json: AsJson = False) -> int:
    """List the agents, with their models, workers and backlog."""
    from starter.cli.views import figures

    return perform(figures.agents, as_json)


@app.command()
def stats(
    run_id: Annotated[str | None, Argument(metavar="ID", help="Default: every recent run.")] = None,
    days: Annotated[int, Option(metavar="N", min=1, max=3650, help="What counts as recent.")] = 7,
    as_json: AsJson = False,
) -> int:
    """Show where the time and the money went."""
    from starter.cli.views import figures

    return perform(figures.stats, run_id, days, as_json)


@app.command()
def doctor(
    live: Annotated[
        bool, Option("--live", help="Try each model and engine with one tiny, paid request.")
    ] = False,
    as_json: AsJson = False,
) -> int:
    """Check the settings and the services. Starts nothing."""
    from starter.cli.views import services

    return perform(services.doctor, as_json, live)


@app.command()
def up() -> int:
    """Start the embedded services."""
    from starter.cli.views import services

    return perform(services.up)


@app.command()
def down() -> int:
    """Stop the embedded services. Their data stays."""
    from starter.cli.views import services

    return perform(services.down)


@app.command()
def worker(
    capability: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="Serve only this; `masthead agents` lists them. Repeatable."),
    ] = None,
) -> None:
    """Run a worker in the foreground."""
    from starter.cli.views import services

    services.work(capability or [])


@app.command()
def ui() -> int:
    """Print a link that opens Temporal's UI, where you can read the runs' histories."""
    from starter.cli.views import services

    return perform(services.ui)


@app.command()
def client(run_id: RunId) -> int:
    """Print the settings with which another Temporal client can start or steer the run ID."""
    from starter.cli.views import services

    return perform(services.client, run_id)
