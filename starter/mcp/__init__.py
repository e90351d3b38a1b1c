"""Masthead as an MCP server, over stdio or HTTP."""
