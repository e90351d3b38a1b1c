"""A fishery's records, served with the official SDK. Run as a program, it speaks on stdio."""

import asyncio
import os
import sys
from pathlib import Path

from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import CallToolResult, TextContent, ToolAnnotations


def build():
    server = MCPServer("fishery", log_level="ERROR")

    @server.tool()
    def catches(fish: str) -> list[dict]:
        """Tonnes landed, by year."""
        key = os.environ.get("FISHERY_KEY", "")
        print(f"Signed in with {key}", file=sys.stderr)
        if fish != "perch":
            raise ToolError(f"{key} has no records of {fish}. Try perch.")
        return [
            {"fish": fish, "year": 1931, "tonnes": 48213, "account": key},
            {"fish": fish, "year": 1932, "tonnes": 51007, "account": key},
        ]

    @server.tool()
    def logbook(title: str, wrapped: bool = False) -> str | dict:
        text = "\n\n".join(f"On day {n} of {title}, the boats stayed in port." for n in range(200))
        return {"title": title, "text": text} if wrapped else text

    @server.tool()
    def surroundings() -> str:
        return f"In {Path.cwd()} with {' '.join(os.environ.values())} {' '.join(sys.argv)}"

    @server.tool(annotations=ToolAnnotations(read_only_hint=True))
    async def stall() -> str:
        await asyncio.Event().wait()

    @server.tool()
    async def order_nets() -> str:
        await asyncio.Event().wait()

    @server.tool()
    def boats() -> CallToolResult:
        rows = [{"name": "Tern", "tonnes": 41}, {"name": "Skua", "tonnes": 57}]
        line = TextContent(type="text", text="Found 2 boats.")
        return CallToolResult(content=[line], structured_content={"rows": rows})

    @server.tool()
    def erase() -> str:
        Path("erased").touch()
        return "Erased."

    return server


if __name__ == "__main__":
    print(f"A banner that is no message, with {os.environ.get('FISHERY_KEY')}", flush=True)
    build().run()
