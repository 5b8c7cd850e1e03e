# Model-labelled.
server: homeassistant
aside: true
home: cottage.json

tasks:
  - name: lamp
    ask: Put the reading lamp on.
    holds: {'entity:light.lamp_31': ['^on ']}
    solution: [{tool: call_service, args: {domain: light, service: turn_on, entity_id: light.lamp_31}}]
  - name: by-room
    ask: Turn off the overhead light in the attic.
    holds: {'entity:light.bulb_8': ['^off ']}
    solution: [{tool: call_service, args: {domain: light, service: turn_off, entity_id: light.bulb_8}}]
  - name: room
    ask: Lights off in the workshop, please.
    holds: {'entity:light.bulb_7': ['^off ']}
    solution: [{tool: call_service, args: {domain: light, service: turn_off, entity_id: light.bulb_7}}]
  - name: plug
    ask: Get the dehumidifier running.
    holds: {'entity:switch.plug_2': ['^on ']}
    solution: [{tool: call_service, args: {domain: switch, service: turn_on, entity_id: switch.plug_2}}]
  - name: forgot
    ask: I left the soldering iron on. Switch it off.
    holds: {'entity:switch.plug_5': ['^off ']}
    solution: [{tool: call_service, args: {domain: switch, service: turn_off, entity_id: switch.plug_5}}]
  - name: lock
    ask: Lock the workshop door.
    holds: {'entity:lock.bolt_1': ['^locked ']}
    solution: [{tool: call_service, args: {domain: lock, service: lock, entity_id: lock.bolt_1}}]
  - name: cold
    ask: How cold is it in the attic?
    answer: ['11\.5']
    solution: [{tool: search_entities, args: {keyword: attic temperature}}]
  - name: tank
    ask: How full is the oil tank?
    answer: ['\b63\b']
    solution: [{tool: search_entities, args: {keyword: oil tank}}]
