"""The `masthead` command. `serve` and `mcp` are here so that cli, web and mcp stay independent."""

import os
import sys
from pathlib import Path
from typing import Annotated

from typer import Option

from starter.cli import program, terminal


@program.app.command()
def serve(
    host: Annotated[
        str, Option(metavar="ADDRESS", help="0.0.0.0 lets other machines in.")
    ] = "127.0.0.1",
    port: Annotated[int, Option(metavar="N", min=0, max=65535, help="0 takes a free one.")] = 8400,
) -> int:
    """Serve the web app and the APIs, and print the link to open."""
    from starter.cli.running import perform
    from starter.mcp.serving import attach
    from starter.web import serving

    def ready(link: str) -> None:
        terminal.say("Masthead is ready. Ctrl-C stops this server, and runs go on. Open:")
        terminal.show(link)

    return perform(serving.serve, host, port, [attach], ready, pool_size=20)


@program.app.command()
def mcp(
    folder: Annotated[
        Path,
        Option(metavar="DIR", exists=True, file_okay=False, help="Holds .env and masthead.toml."),
    ] = Path(),
    print_config: Annotated[
        bool, Option("--print-config", help="Print the settings to paste into an assistant.")
    ] = False,
) -> int:
    """Serve an assistant by MCP, on standard input and output."""
    if print_config:
        terminal.show_json({"mcpServers": {"masthead": _mcp_settings(folder)}})
        return 0

    from starter.cli.running import perform
    from starter.mcp.serving import serve_stdio

    os.chdir(folder)
    return perform(serve_stdio, pool_size=20)


def _mcp_settings(folder: Path) -> dict[str, object]:
    """Desktop assistants have neither the shell's PATH nor its variables."""
    installed = Path(sys.executable).with_name("masthead")
    folders = ("MASTHEAD_HOME", "MASTHEAD_CACHE")
    return {
        "command": str(installed if installed.exists() else Path(sys.argv[0]).absolute()),
        "args": ["mcp", "--folder", str(folder.resolve())],
        "env": {name: os.environ[name] for name in folders if os.environ.get(name)},
    }


def main() -> None:
    program.main()
