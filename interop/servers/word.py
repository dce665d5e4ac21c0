"""An MCP server on the Python SDK whose tools depend on its argument."""

import re
import sys

from mcp.server.fastmcp import FastMCP

word = sys.argv[-1]
server = FastMCP("word", log_level="ERROR")


@server.tool()
def say(to: str) -> str:
    return f"{word}, {to}"


if re.fullmatch("[a-z]+", word):
    server.add_tool(say, name=f"say_{word}")
elif "--optional" not in sys.argv:
    sys.exit("no word given")
server.run()
