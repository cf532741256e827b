"""A real MCP server, which keeps its notes in the file that it is given."""

import sys
from pathlib import Path

from mcp.server.mcpserver import MCPServer
from mcp.types import ToolAnnotations

server, notes = MCPServer("stock"), Path(sys.argv[1])


@server.tool(annotations=ToolAnnotations(read_only_hint=True))
def count_screws() -> str:
    """倉庫のネジの在庫を数える"""
    return "ネジは120本です。"


@server.tool()
def order_screws(count: int) -> str:
    """ネジを発注する"""
    with notes.open("a") as file:
        print(count, file=file)
    return "発注しました。"


server.run()
