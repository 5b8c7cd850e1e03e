"""Scores a model on one home of allenporter/home-assistant-datasets, with this server's simple set and with Assist's tools and prompt.

Usage: OPENAI_BASE_URL=... OPENAI_MODEL=... assist.py SERVER_BINARY HOME_FOLDER [ours] [assist]

Both sides get Home Assistant's own instructions, a forced first call, and up to three rounds, which end at the first that works.
"""

import asyncio
import importlib
import json
import os
import sys
import tempfile
from pathlib import Path
from typing import Any
from unittest.mock import MagicMock

import aiohttp
import probatio
import start
import yaml
from homeassistant import core
from homeassistant.helpers import entity_registry, llm
from homeassistant.helpers.entity_component import DATA_INSTANCES
from homeassistant.setup import async_setup_component

type Object = dict[str, Any]

ROUNDS = 3
JUDGED = ("brightness", "current_position", "percentage", "volume_level", "media_track")


def resolve(value: Any) -> Any:
    """Reads the constants that a fixture names, such as cover.CoverEntityFeature.OPEN."""
    if isinstance(value, str) and value.count(".") == 2:
        module, kind, member = value.split(".")
        return getattr(importlib.import_module(f"homeassistant.components.{module}"), kind)[member].value
    if isinstance(value, list) and value and all(isinstance(resolve(part), int) for part in value):
        return sum(resolve(part) for part in value)
    return value


def entity_of(fixture: Object) -> Object:
    from devices import KINDS

    attributes = {name: resolve(value) for name, value in fixture.get("attributes", {}).items()}
    state = {True: "on", False: "off"}.get(fixture.get("state", False), fixture.get("state"))
    is_simulated = fixture["id"].split(".")[0] in KINDS
    known = {key: fixture[key] for key in ("id", "name", "area") if key in fixture}
    known["aliases"] = [entity_registry.COMPUTED_NAME]  # without which Assist does not know the name
    return known | {"state": state, "attributes": attributes, "simulated": is_simulated, "exposed": True}


def reset(hass: core.HomeAssistant, entities: list[Object], setup: Object) -> None:
    for spec in filter(lambda spec: spec["simulated"], entities):
        domain = spec["id"].split(".")[0]
        wanted = setup.get(spec["id"], {})
        state = wanted.get("state", spec["state"])
        attributes = spec["attributes"] | wanted.get("attributes", {})
        device = hass.data[DATA_INSTANCES][domain].get_entity(spec["id"])
        device.begin("idle" if (domain, state) == ("vacuum", "off") else state, attributes)
        device.change(is_volume_muted=False, **{name: attributes[name] for name in ("brightness", "volume_level") if name in attributes})


def look(hass: core.HomeAssistant, entities: list[Object]) -> dict[str, Object]:
    seen = {}
    for spec in entities:
        state = hass.states.get(spec["id"])
        seen[spec["id"]] = {"state": state.state} | {name: state.attributes.get(name) for name in JUDGED}
        if state.attributes.get("is_volume_muted"):
            seen[spec["id"]]["volume_level"] = 0  # as the data has it
    return seen


def passes(test: Object, before: dict[str, Object], after: dict[str, Object]) -> bool:
    for entity_id, now in after.items():
        change = test["expect_changes"].get(entity_id)
        if change is None:
            if now != before[entity_id]:
                return False
            continue
        wanted = {"state": change.get("state", before[entity_id]["state"])} | change.get("attributes", {})
        if wanted.get("brightness") == 0:
            del wanted["brightness"]  # which is how the data's lamps come on when none is asked for
        ignored = test.get("ignore_changes", {}).get(entity_id, [])
        if any(now[name] != value for name, value in wanted.items() if name in now and name not in ignored):
            return False
    return True


class Ours:
    prompt = ""

    async def open(self, binary: str, url: str, token: str) -> None:
        env = {"HA_HOST": url, "HA_TOKEN": token, "MCP_TOOLSET": "simple"}
        self.server = await asyncio.create_subprocess_exec(binary, env=env, stdin=asyncio.subprocess.PIPE, stdout=asyncio.subprocess.PIPE)
        await self.ask("initialize", {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "a", "version": "1"}})
        listed = (await self.ask("tools/list", {}))["tools"]
        self.tools = [{"name": t["name"], "description": t["description"], "parameters": t["inputSchema"]} for t in listed]

    async def ask(self, method: str, params: Object) -> Object:
        self.server.stdin.write(json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}).encode() + b"\n")
        while "id" not in (reply := json.loads(await self.server.stdout.readline())):
            pass
        return reply.get("result") or {"isError": True, "content": [{"text": reply["error"]["message"]}]}

    async def call(self, name: str, arguments: Object) -> tuple[str, bool]:
        result = await self.ask("tools/call", {"name": name, "arguments": arguments})
        return result["content"][0]["text"], not result.get("isError")


class Assist:
    async def open(self, hass: core.HomeAssistant) -> None:
        for name in ("intent", "conversation", "llm"):
            await async_setup_component(hass, name, {})
        await hass.async_block_till_done()
        self.api = await llm.async_get_api(hass, llm.LLM_API_ASSIST, llm.LLMContext("test", core.Context(), "en", "conversation", None))
        self.prompt = self.api.api_prompt
        self.tools = [
            {
                "name": t.name,
                "description": t.description or "",
                "parameters": probatio.to_openapi(t.parameters, custom_serializer=self.api.custom_serializer),
            }
            for t in self.api.tools
        ]

    async def call(self, name: str, arguments: Object) -> tuple[str, bool]:
        try:
            result = await self.api.async_call_tool(llm.ToolInput(name, arguments))
        except Exception as error:  # as Home Assistant's own agents do, the model is told
            return json.dumps({"error": type(error).__name__, "error_text": str(error)}), False
        return json.dumps(result.data, default=str), not result.error


def call_format(tools: list[Object]) -> Object:
    calls = [
        {"type": "object", "properties": {"name": {"const": t["name"]}, "arguments": t["parameters"]}, "required": ["name", "arguments"]}
        for t in tools
    ]
    return {"type": "json_schema", "json_schema": {"name": "call", "schema": {"anyOf": calls}}}


async def converse(web: aiohttp.ClientSession, side: Ours | Assist, sentence: str) -> list[str]:
    """Returns the calls that were made, with their results."""
    messages: list[Object] = [
        {"role": "system", "content": llm.DEFAULT_INSTRUCTIONS_PROMPT + side.prompt},
        {"role": "user", "content": sentence},
    ]
    tools = [{"type": "function", "function": tool} for tool in side.tools]
    log = []
    for turn in range(ROUNDS):
        body = {"model": os.environ["OPENAI_MODEL"], "messages": messages, "tools": tools, "temperature": 0.3, "seed": 1, "max_tokens": 200}
        if turn == 0:
            body["response_format"] = call_format(side.tools)
        async with web.post(os.environ["OPENAI_BASE_URL"] + "/chat/completions", json=body, raise_for_status=True) as response:
            reply = (await response.json())["choices"][0]["message"]
        try:
            call = reply["tool_calls"][0]["function"] if reply.get("tool_calls") else json.loads(reply["content"])
            name, arguments = call["name"], call["arguments"]
            arguments = json.loads(arguments) if isinstance(arguments, str) else arguments
        except (ValueError, KeyError, TypeError):
            break  # it has answered in words
        text, worked = await side.call(name, arguments)
        log.append(f"{name} {json.dumps(arguments)} -> {text:.200}")
        if worked:
            break
        made = {"id": str(turn), "type": "function", "function": {"name": name, "arguments": json.dumps(arguments)}}
        messages += [{"role": "assistant", "content": "", "tool_calls": [made]}, {"role": "tool", "tool_call_id": str(turn), "content": text}]
    return log


async def main(config: Path, binary: str, folder: Path, chosen: list[str]) -> None:
    fixtures = yaml.safe_load((folder / "_fixtures.yaml").read_text(encoding="utf-8"))
    tests = [test for file in sorted(folder.glob("[!_]*.yaml")) for test in yaml.safe_load(file.read_text(encoding="utf-8"))["tests"]]
    port = start.free_port()
    hass = await start.start(config, port, has_demo=False)
    entities = [entity_of(fixture) for fixture in fixtures["entities"]]
    await start.furnish(hass, {"floors": [], "labels": [], "devices": [], "areas": fixtures["areas"], "entities": entities})
    ours, assist = Ours(), Assist()
    await ours.open(binary, f"http://127.0.0.1:{port}", await start.token(hass, "User", "system-users"))
    await assist.open(hass)
    async with aiohttp.ClientSession(timeout=aiohttp.ClientTimeout(total=900)) as web:
        for name in chosen:
            for test in tests:
                for sentence in test["sentences"]:
                    reset(hass, entities, test.get("setup", {}))
                    before = look(hass, entities)
                    log = await converse(web, {"ours": ours, "assist": assist}[name], sentence)
                    await asyncio.sleep(0.2)  # Assist answers before a slow service has ended
                    verdict = "pass" if passes(test, before, look(hass, entities)) else "FAIL"
                    print(name, verdict, sentence, log, sep="\t", flush=True)


async def run(config: Path) -> None:
    # As in start.py, nothing is worth a clean stop.
    try:
        await main(config, sys.argv[1], Path(sys.argv[2]), sys.argv[3:] or ["ours", "assist"])
    except Exception:
        sys.excepthook(*sys.exc_info())
        os._exit(1)
    os._exit(0)


if __name__ == "__main__":
    sys.modules.update({name: MagicMock() for name in start.UNUSED_MODULES})
    asyncio.run(run(Path(tempfile.mkdtemp(prefix="assist"))))
