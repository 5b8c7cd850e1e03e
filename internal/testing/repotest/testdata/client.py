"""Lists the tools of each server through the official Python SDK, and calls think. A server is a URL or a command."""

import asyncio
import os
import sys

from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import create_mcp_http_client, streamable_http_client


async def main() -> None:
    thought, *servers = sys.argv[1:]
    for server in servers:
        if server.startswith("http://"):
            http = create_mcp_http_client(headers={"Authorization": "Bearer " + os.environ["TOKEN"]})
            transport = streamable_http_client(server, http_client=http)
        else:
            transport = StdioServerParameters(command=server, env=dict(os.environ))
        async with Client(transport) as client:
            names = [tool.name for tool in (await client.list_tools()).tools]
            print(server, "lists", *names)
            if "think" in names:
                print(server, "says", (await client.call_tool("think", {"message": thought})).structured_content)


asyncio.run(main())
