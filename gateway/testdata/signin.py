"""Signs in with the Python SDK. It prints a link, and waits for the browser to come back."""

import asyncio
import sys

from mcp import Client
from mcp.client.oauth import BrowserAuth


async def show(link: str) -> None:
    print("open", link, flush=True)


async def main(url: str) -> None:
    async with Client(url, auth=BrowserAuth("Python", open_url=show)) as client:
        await client.call_tool("open_repeat", {})
        print("waiting for the token to expire", flush=True)
        await asyncio.to_thread(sys.stdin.readline)
        results = await asyncio.gather(*(client.call_tool("open_repeat", {"text": "in", "times": 2}) for _ in range(4)))
        print(*(result.content[0].text for result in results))


asyncio.run(main(sys.argv[1]))
