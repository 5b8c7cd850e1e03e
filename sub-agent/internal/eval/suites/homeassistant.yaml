# Model-labelled. The home is Home Assistant's demo, and that of homeassistant/testdata/home.json.
server: homeassistant
home: ../../../../homeassistant/testdata/home.json

tasks:
  - name: lamp-on
    ask: Turn on the bed light.
    holds: {'entity:light.bed_light': ['^on ']}
    solution: [{tool: call_service, args: {domain: light, service: turn_on, entity_id: light.bed_light}}]
  - name: lamp-off
    ask: Switch off the worktop light in the kitchen.
    holds: {'entity:light.counter': ['^off ']}
    solution: [{tool: call_service, args: {domain: light, service: turn_off, entity_id: light.counter}}]

  - name: humidity
    ask: What is the humidity outside?
    answer: ['\b54\b']
    solution: [{tool: search_entities, args: {keyword: outside humidity}}]
  - name: meter
    ask: What does the meter read?
    answer: ['1,?200']
    solution: [{tool: search_entities, args: {keyword: meter}}]

  - name: washer
    ask: Start the washer.
    holds: {'entity:switch.washer': ['^on ']}
    solution: [{tool: call_service, args: {domain: switch, service: turn_on, entity_id: switch.washer}}]
  - name: ice
    ask: We need ice tonight, so turn the ice maker on.
    holds: {'entity:switch.ice_maker': ['^on ']}
    solution: [{tool: call_service, args: {domain: switch, service: turn_on, entity_id: switch.ice_maker}}]

  - name: thermostat
    ask: Set the heat pump to 23 degrees.
    holds: {'entity:climate.heatpump': ['temperature=23$']}
    solution: [{tool: call_service, args: {domain: climate, service: set_temperature, entity_id: climate.heatpump, data: {temperature: 23}}}]
  - name: dim
    ask: Set the bed light to half brightness.
    holds: {'entity:light.bed_light': ['^on brightness=12[5-9] ']}
    solution: [{tool: call_service, args: {domain: light, service: turn_on, entity_id: light.bed_light, data: {brightness_pct: 50}}}]
