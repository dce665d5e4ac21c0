"""A FastMCP server that takes a second to save, into the file that it is given, after its input ends."""

import sys
from contextlib import asynccontextmanager
from pathlib import Path

import anyio
from mcp.server.fastmcp import FastMCP


@asynccontextmanager
async def lifespan(_server):
    yield
    await anyio.sleep(1)
    Path(sys.argv[1]).write_text("saved")


FastMCP("saver", lifespan=lifespan, log_level="ERROR").run()
