"""The tools that AI assistants call, by the Model Context Protocol. Only `tools` needs the `mcp` extra."""

NEEDS_EXTRA = "MCP needs more packages. Install them with: pip install 'orbweb[mcp]'"
