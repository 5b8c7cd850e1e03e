"""Runs a real Home Assistant on loopback until its input ends.

Usage: start.py CONFIG_FOLDER HOME_JSON...

It has the demo integration, unless a home says "demo": false, and all that the
homes list. An entity that is "simulated" is one of devices.py, and "routines"
loads the script and the scene of FILES. When it is ready it prints one line of
JSON, with its address, two users' tokens and a device's id.
"""

import asyncio
import json
import logging
import os
import socket
import sys
from datetime import timedelta
from pathlib import Path
from typing import Any
from unittest.mock import MagicMock

from homeassistant import bootstrap, config_entries, core, loader
from homeassistant.auth import auth_manager_from_config
from homeassistant.config import async_hass_config_yaml
from homeassistant.const import EntityCategory, Platform
from homeassistant.core_config import async_process_ha_core_config
from homeassistant.helpers import (
    area_registry,
    device_registry,
    entity_platform,
    entity_registry,
    floor_registry,
    label_registry,
)
from homeassistant.helpers.entity import Entity
from homeassistant.helpers.entity_component import DATA_INSTANCES
from homeassistant.setup import async_setup_component
from homeassistant.util import dt

CONFIGURATION = """
homeassistant:
  time_zone: Asia/Tokyo
  country: JP
  latitude: 35
  longitude: 139
http:
  server_host: 127.0.0.1
  server_port: {port}
recorder:
  commit_interval: 0
automation: !include automations.yaml
scene: !include scenes.yaml
script: !include scripts.yaml
"""

FILES = {
    "automations.yaml": "[]",
    "scenes.yaml": "[{id: '1', name: Reading nook, entities: {light.z3: {state: 'on', brightness: 77}}}]",
    "scripts.yaml": "air_the_shed: {alias: Air the shed, sequence: [{action: fan.turn_on, target: {entity_id: fan.z11}}]}",
    "blueprints/automation/test/follow.yaml": """
blueprint: {name: Follow, domain: automation, input: {leader: {}}}
triggers: [{trigger: state, entity_id: !input leader}]
actions: [{delay: 0}]
""",
}

# Naming the integrations leaves out the default ones, among them discovery, analytics and updates.
INTEGRATIONS = "persistent_notification http api websocket_api config recorder history logbook automation search".split()

# The voice assistant imports these, which would have to be compiled. Nothing here calls them.
UNUSED_MODULES = "pymicro_vad pyspeex_noise".split()

STATISTICS_DAYS = 40


def stay_on_loopback(event: str, args: tuple[Any, ...]) -> None:
    """Refuses every address but loopback, should an integration try one."""
    if event in ("socket.connect", "socket.bind", "socket.sendto") and isinstance(args[1], tuple):
        host = args[1][0]
    elif event in ("socket.getaddrinfo", "socket.gethostbyname"):
        host = args[0]
    else:
        return
    if host not in ("127.0.0.1", "::1", "localhost"):
        raise OSError(f"{host} is not loopback")


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


async def start(folder: Path, port: int, has_demo: bool) -> core.HomeAssistant:
    (folder / "configuration.yaml").write_text(CONFIGURATION.format(port=port) + ("demo:" if has_demo else ""))
    for name, text in FILES.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    hass = core.HomeAssistant(str(folder))
    hass.config.skip_pip = True
    loader.async_setup(hass)
    config = await async_hass_config_yaml(hass)
    hass.config_entries = config_entries.ConfigEntries(hass, config)
    await loader.async_get_custom_components(hass)
    await bootstrap.async_load_base_functionality(hass)
    await async_setup_component(hass, "homeassistant", config)
    await async_process_ha_core_config(hass, config["homeassistant"])
    hass.auth = await auth_manager_from_config(hass, [], [])

    from homeassistant.components import demo, frontend, websocket_api
    from homeassistant.helpers import recorder

    recorder.async_initialize_recorder(hass)
    # The logbook depends on the web pages, and speech on ffmpeg. Neither is installed.
    hass.config.components.add("frontend")
    for platform in (Platform.STT, Platform.TTS):
        demo.COMPONENTS_WITH_CONFIG_ENTRY_DEMO_PLATFORM.remove(platform)
    for name in INTEGRATIONS + (["demo"] if has_demo else []):
        if not await async_setup_component(hass, name, config):
            raise RuntimeError(f"{name} did not start")
    websocket_api.async_register_command(hass, frontend.websocket_get_translations)
    await hass.async_block_till_done()
    await hass.async_start()
    await hass.async_block_till_done()

    from homeassistant.components.http.config import async_get_and_load_store

    # Unless the address is confirmed, Home Assistant restarts after five minutes.
    await (await async_get_and_load_store(hass)).async_promote_pending()
    return hass


def demo_entity(spec: dict[str, Any]) -> Entity | None:
    """Returns an entity that obeys services, if the demo integration has one of that kind."""
    from homeassistant.components.demo import cover, light, lock, switch

    domain, name = spec["id"].split(".")
    on = spec["state"] == "on"
    match domain:
        case "light":
            entity = light.DemoLight(name, name, on)
        case "switch":
            entity = switch.DemoSwitch(name, name, on, False)
        case "lock":
            entity = lock.DemoLock(name, spec["state"])
        case "cover":
            features = cover.CoverEntityFeature(spec["attributes"]["supported_features"])
            entity = cover.DemoCover(core.async_get_hass(), name, name, position=0, supported_features=features)
        case _:
            return None
    entity.entity_id = spec["id"]
    entity._attr_unique_id = spec["id"]
    entity._attr_name = spec["name"]
    entity._attr_has_entity_name = False
    entity._attr_device_info = device_registry.DeviceInfo(identifiers={("demo", spec["device"])}) if "device" in spec else None
    entity._attr_entity_category = EntityCategory(spec["category"]) if "category" in spec else None
    return entity


async def furnish(hass: core.HomeAssistant, home: dict[str, Any]) -> None:
    from devices import KINDS
    from homeassistant.components.homeassistant.exposed_entities import async_expose_entity

    for floor in home["floors"]:
        floor_registry.async_get(hass).async_create(floor["name"], aliases=set(floor.get("aliases", [])))
    for label in home["labels"]:
        label_registry.async_get(hass).async_create(label["name"])
    for area in home["areas"]:
        area_registry.async_get(hass).async_create(area["name"], floor_id=area.get("floor"), aliases=set(area.get("aliases", [])))
    devices = device_registry.async_get(hass)
    for spec in home["devices"]:
        entry = hass.config_entries.async_entries("demo")[0]
        device = devices.async_get_or_create(config_entry_id=entry.entry_id, identifiers={("demo", spec["id"])})
        devices.async_update_device(device.id, area_id=spec["area"])

    registry = entity_registry.async_get(hass)
    platforms = {p.domain: p for p in entity_platform.async_get_platforms(hass, "demo") if p.config_entry}
    for spec in home["entities"]:
        domain, name = spec["id"].split(".")
        if spec.get("simulated"):
            await async_setup_component(hass, domain, {})
            await hass.data[DATA_INSTANCES][domain].async_add_entities([KINDS[domain](spec)])
        elif spec["state"] != "unavailable" and (entity := demo_entity(spec)):
            await platforms[domain].async_add_entities([entity])
        else:
            registry.async_get_or_create(domain, "fixture", name, suggested_object_id=name)
            hass.states.async_set(spec["id"], spec["state"], {"friendly_name": spec["name"], **spec.get("attributes", {})})
        registry.async_update_entity(
            spec["id"],
            area_id=spec.get("area"),
            aliases=spec.get("aliases", []),
            labels=set(spec.get("labels", [])),
            hidden_by=entity_registry.RegistryEntryHider.USER if spec.get("hidden") else None,
        )
    exposed = {spec["id"] for spec in home["entities"] if spec.get("exposed")}
    for entity_id in hass.states.async_entity_ids():
        async_expose_entity(hass, "conversation", entity_id, entity_id in exposed)


async def add_statistics(hass: core.HomeAssistant) -> None:
    """Gives two sensors a past: 10 °C but for one frost 30 days ago, and 0.5 kWh in each hour."""
    from homeassistant.components.recorder import get_instance, models, statistics

    hours = STATISTICS_DAYS * 24
    first = dt.utcnow().replace(minute=0, second=0, microsecond=0) - timedelta(hours=hours)
    starts = [first + timedelta(hours=i) for i in range(hours)]
    frost = (STATISTICS_DAYS - 30) * 24
    temperatures = [{"start": t, "mean": 10, "min": -12 if i == frost else 9, "max": 11} for i, t in enumerate(starts)]
    readings = [{"start": t, "state": 1200 - (hours - 1 - i) / 2, "sum": (i + 1) / 2} for i, t in enumerate(starts)]
    for entity_id, unit, unit_class, rows in (
        ("sensor.outdoor", "°C", "temperature", temperatures),
        ("sensor.meter", "kWh", "energy", readings),
    ):
        is_meter = "sum" in rows[0]
        metadata = {
            "statistic_id": entity_id,
            "source": "recorder",
            "name": None,
            "unit_of_measurement": unit,
            "unit_class": unit_class,
            "has_sum": is_meter,
            "mean_type": models.StatisticMeanType.NONE if is_meter else models.StatisticMeanType.ARITHMETIC,
        }
        statistics.async_import_statistics(hass, metadata, rows)
    await get_instance(hass).async_block_till_done()


async def token(hass: core.HomeAssistant, name: str, group: str) -> str:
    user = await hass.auth.async_create_user(name, group_ids=[group])
    refresh = await hass.auth.async_create_refresh_token(
        user, client_name=name, token_type="long_lived_access_token", access_token_expiration=timedelta(days=1)
    )
    return hass.auth.async_create_access_token(refresh)


async def main(folder: Path, homes: list[dict[str, Any]]) -> None:
    port = free_port()
    has_demo = all(home.get("demo", True) for home in homes)
    hass = await start(folder, port, has_demo)
    lists = ("floors", "labels", "areas", "devices", "entities")
    await furnish(hass, {key: [spec for home in homes for spec in home[key]] for key in lists})
    if any(home.get("routines") for home in homes):
        for name in ("scene", "script"):
            await hass.services.async_call(name, "reload", blocking=True)  # in place of the demo's own
    if has_demo:
        await add_statistics(hass)
    ice_maker = entity_registry.async_get(hass).async_get("switch.ice_maker")
    ready = {
        "url": f"http://127.0.0.1:{port}",
        "admin": await token(hass, "Administrator", "system-admin"),
        "user": await token(hass, "Ordinary user", "system-users"),
        "fridge": ice_maker.device_id if ice_maker else "",
    }
    print(json.dumps(ready), flush=True)
    await asyncio.to_thread(sys.stdin.read)


async def run() -> None:
    # Nothing in the folder is worth a clean stop, and a failed start would otherwise wait for the recorder's thread.
    try:
        await main(Path(sys.argv[1]), [json.loads(Path(name).read_text(encoding="utf-8")) for name in sys.argv[2:]])
    except BaseException:
        logging.exception("Home Assistant did not start")
        os._exit(1)
    os._exit(0)


if __name__ == "__main__":
    logging.basicConfig(level=logging.WARNING)
    sys.modules.update({name: MagicMock() for name in UNUSED_MODULES})
    sys.addaudithook(stay_on_loopback)
    asyncio.run(run())
