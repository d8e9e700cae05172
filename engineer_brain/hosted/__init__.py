"""`engineer-brain serve`: the dashboard and the MCP tools for one owner, behind their TLS proxy."""
