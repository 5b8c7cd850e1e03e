"""Devices that do at once what they are told, for the kinds and abilities that the demo integration lacks.

A device is given as in a home's JSON file, with its attributes under Home Assistant's own names.
"""

from dataclasses import replace
from datetime import datetime
from typing import Any
from uuid import uuid4

from homeassistant.components import calendar, climate, cover, fan, light, lock, media_player, switch, todo, vacuum, valve
from homeassistant.core import HomeAssistant
from homeassistant.helpers.entity import Entity


class Device(Entity):
    _attr_should_poll = False

    def __init__(self, spec: dict[str, Any]) -> None:
        self.entity_id = spec["id"]
        self._attr_unique_id = spec["id"]
        self._attr_name = spec["name"]
        attributes = spec.get("attributes", {})
        for name, value in attributes.items():
            setattr(self, f"_attr_{name}", value)
        self.begin(spec["state"], attributes)

    def begin(self, state: str, attributes: dict[str, Any]) -> None:
        self._attr_is_on = state == "on"

    def change(self, **values: Any) -> None:
        for name, value in values.items():
            setattr(self, f"_attr_{name}", value)
        self.async_write_ha_state()


class Switch(Device, switch.SwitchEntity):
    async def async_turn_on(self, **_: Any) -> None:
        self.change(is_on=True)

    async def async_turn_off(self, **_: Any) -> None:
        self.change(is_on=False)


class Light(Device, light.LightEntity):
    def begin(self, state: str, attributes: dict[str, Any]) -> None:
        super().begin(state, attributes)
        modes = [light.ColorMode(mode) for mode in attributes.get("supported_color_modes", ["onoff"])]
        self._attr_supported_color_modes = set(modes)
        self._attr_color_mode = modes[0]

    async def async_turn_on(self, **values: Any) -> None:
        self.change(is_on=True, **values)

    async def async_turn_off(self, **_: Any) -> None:
        self.change(is_on=False)


class Fan(Device, fan.FanEntity):
    def begin(self, state: str, attributes: dict[str, Any]) -> None:
        features = fan.FanEntityFeature
        self._attr_supported_features = features(attributes.get("supported_features", 0)) | features.TURN_ON | features.TURN_OFF
        self._attr_percentage = 100 if state == "on" else 0

    async def async_turn_on(self, percentage: int | None = None, preset_mode: str | None = None, **_: Any) -> None:
        self.change(percentage=percentage or 100)

    async def async_turn_off(self, **_: Any) -> None:
        self.change(percentage=0)

    async def async_set_percentage(self, percentage: int) -> None:
        self.change(percentage=percentage)


class Lock(Device, lock.LockEntity):
    def begin(self, state: str, attributes: dict[str, Any]) -> None:
        self._attr_is_locked = state == "locked"

    async def async_lock(self, **_: Any) -> None:
        self.change(is_locked=True)

    async def async_unlock(self, **_: Any) -> None:
        self.change(is_locked=False)


class Cover(Device, cover.CoverEntity):
    def begin(self, state: str, attributes: dict[str, Any]) -> None:
        self._attr_supported_features = cover.CoverEntityFeature(attributes.get("supported_features", 3))
        self._attr_is_closed = state != "open"
        self._attr_current_cover_position = 100 if state == "open" else 0

    async def async_set_cover_position(self, position: int, **_: Any) -> None:
        self.change(current_cover_position=position, is_closed=position == 0)

    async def async_open_cover(self, **_: Any) -> None:
        await self.async_set_cover_position(100)

    async def async_close_cover(self, **_: Any) -> None:
        await self.async_set_cover_position(0)


class Valve(Device, valve.ValveEntity):
    def begin(self, state: str, attributes: dict[str, Any]) -> None:
        self._attr_supported_features = valve.ValveEntityFeature(attributes.get("supported_features", 7))
        self._attr_reports_position = True
        self._attr_current_valve_position = 100 if state == "open" else 0

    async def async_set_valve_position(self, position: int) -> None:
        self.change(current_valve_position=position)


class Vacuum(Device, vacuum.StateVacuumEntity):
    def begin(self, state: str, attributes: dict[str, Any]) -> None:
        features = vacuum.VacuumEntityFeature
        self._attr_supported_features = features.STATE | features.START | features.STOP | features.PAUSE | features.RETURN_HOME
        self._attr_activity = vacuum.VacuumActivity(state)

    async def async_start(self) -> None:
        self.change(activity=vacuum.VacuumActivity.CLEANING)

    async def async_stop(self, **_: Any) -> None:
        self.change(activity=vacuum.VacuumActivity.IDLE)

    async def async_pause(self) -> None:
        self.change(activity=vacuum.VacuumActivity.PAUSED)

    async def async_return_to_base(self, **_: Any) -> None:
        self.change(activity=vacuum.VacuumActivity.RETURNING)


class Player(Device, media_player.MediaPlayerEntity):
    def begin(self, state: str, attributes: dict[str, Any]) -> None:
        self._attr_supported_features = media_player.MediaPlayerEntityFeature(attributes["supported_features"])
        self._attr_state = media_player.MediaPlayerState(state)
        self._attr_media_track = attributes.get("media_track", 1)

    async def async_turn_on(self) -> None:
        self.change(state=media_player.MediaPlayerState.ON)

    async def async_turn_off(self) -> None:
        self.change(state=media_player.MediaPlayerState.OFF)

    async def async_media_play(self) -> None:
        self.change(state=media_player.MediaPlayerState.PLAYING)

    async def async_media_pause(self) -> None:
        self.change(state=media_player.MediaPlayerState.PAUSED)

    async def async_media_stop(self) -> None:
        self.change(state=media_player.MediaPlayerState.IDLE)

    async def async_media_next_track(self) -> None:
        self.change(media_track=self.media_track + 1)

    async def async_media_previous_track(self) -> None:
        self.change(media_track=self.media_track - 1)

    async def async_set_volume_level(self, volume: float) -> None:
        self.change(volume_level=volume)

    async def async_mute_volume(self, mute: bool) -> None:
        self.change(is_volume_muted=mute)


class Thermostat(Device, climate.ClimateEntity):
    def begin(self, state: str, attributes: dict[str, Any]) -> None:
        self._attr_supported_features = climate.ClimateEntityFeature.TARGET_TEMPERATURE
        self._attr_native_temperature_unit = "°C"
        self._attr_hvac_mode = climate.HVACMode(state)
        self._attr_hvac_modes = [self._attr_hvac_mode]

    async def async_set_temperature(self, temperature: float, **_: Any) -> None:
        self.change(native_target_temperature=temperature)


class List(Device, todo.TodoListEntity):
    def begin(self, state: str, attributes: dict[str, Any]) -> None:
        features = todo.TodoListEntityFeature
        self._attr_supported_features = features.CREATE_TODO_ITEM | features.UPDATE_TODO_ITEM | features.DELETE_TODO_ITEM
        self._attr_todo_items = []

    async def async_create_todo_item(self, item: todo.TodoItem) -> None:
        self.change(todo_items=[*self.todo_items, replace(item, uid=uuid4().hex)])

    async def async_update_todo_item(self, item: todo.TodoItem) -> None:
        self.change(todo_items=[item if old.uid == item.uid else old for old in self.todo_items])

    async def async_delete_todo_items(self, uids: list[str]) -> None:
        self.change(todo_items=[item for item in self.todo_items if item.uid not in uids])


class Calendar(Device, calendar.CalendarEntity):
    event = None

    def begin(self, state: str, attributes: dict[str, Any]) -> None:
        features = calendar.CalendarEntityFeature
        self._attr_supported_features = features.CREATE_EVENT | features.UPDATE_EVENT | features.DELETE_EVENT
        self.events: dict[str, calendar.CalendarEvent] = {}

    async def async_get_events(self, hass: HomeAssistant, start: datetime, end: datetime) -> list[calendar.CalendarEvent]:
        return [e for e in self.events.values() if e.start_datetime_local < end and e.end_datetime_local > start]

    async def async_create_event(self, **event: Any) -> None:
        await self.async_update_event(uuid4().hex, event)

    async def async_update_event(self, uid: str, event: dict[str, Any], **_: Any) -> None:
        self.events[uid] = calendar.CalendarEvent(
            event["dtstart"], event["dtend"], event["summary"], event.get("description"), event.get("location"), uid
        )

    async def async_delete_event(self, uid: str, **_: Any) -> None:
        del self.events[uid]


KINDS: dict[str, type[Device]] = {
    "calendar": Calendar,
    "climate": Thermostat,
    "cover": Cover,
    "fan": Fan,
    "light": Light,
    "lock": Lock,
    "media_player": Player,
    "switch": Switch,
    "todo": List,
    "vacuum": Vacuum,
    "valve": Valve,
}
