"""The Python SDK's client, worked through its stdin and stdout as
support/clients.js describes. Its arguments are the server's command."""

import json
import os
import sys

import anyio
from mcp import ClientSession, McpError, StdioServerParameters, stdio_client, types


def emit(event, data=None):
    print(json.dumps([event, data]), flush=True)


async def on_message(message):
    if isinstance(message, Exception):
        emit("error", str(message))
    elif isinstance(getattr(message, "root", None), types.ToolListChangedNotification):
        emit("toolsChanged")


async def on_elicitation(_context, params):
    emit("link", str(params.url))
    return types.ElicitResult(action="accept")


async def obey(session):
    emit("reply", (await session.initialize()).protocolVersion)
    async for line in anyio.wrap_file(sys.stdin):
        call = json.loads(line)
        result = await (session.call_tool(**call) if call else session.list_tools())
        emit("reply", result.model_dump(mode="json", by_alias=True, exclude_none=True))


async def main():
    server = StdioServerParameters(command=sys.argv[1], args=sys.argv[2:], env=dict(os.environ))
    async with (
        stdio_client(server) as streams,
        ClientSession(*streams, message_handler=on_message, elicitation_callback=on_elicitation) as session,
    ):
        try:
            await obey(session)
        except McpError as error:
            emit("error", str(error))


anyio.run(main)
