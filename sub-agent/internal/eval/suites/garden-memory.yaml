# Model-labelled.
server: memory
aside: true
notes:
  Shed padlock: The combination of the shed's padlock is 6082.
  Tomatoes: The tomatoes this year are a variety called Black Krim, sown on 9 March.
  Mower: The lawn mower takes SAE 30 oil.
  Water butt: The water butt holds 210 litres.
  Seed order: Seeds are ordered from Fenwick Nurseries, customer number 55190.

tasks:
  - name: padlock
    ask: What's the combination for the shed again?
    answer: ['6082']
    solution: [{tool: search_memory, args: {query: shed}}]
  - name: variety
    ask: Which kind of tomato am I growing?
    answer: ['Black Krim']
    solution: [{tool: search_memory, args: {query: tomato}}]
  - name: oil
    ask: I'm at the shop. Which oil do I need for the mower?
    answer: ['SAE ?30']
    solution: [{tool: search_memory, args: {query: mower}}]
  - name: overview
    ask: What notes have you kept for me?
    answer: ['padlock', 'mower']
    solution: [{tool: list_memory}]
  - name: keep
    ask: Don't forget that the compost is collected on Fridays.
    holds: {notes: ['padlock', 'compost.*Friday']}
    solution: [{tool: add_memory, args: {name: Compost, content: The compost is collected on Fridays.}}]
  - name: told-before
    earlier: [Make a note that the hose tap is behind the blue planter.]
    ask: Where is the hose tap?
    answer: ['blue planter']
    solution: [{tool: add_memory, args: {name: Hose tap, content: Behind the blue planter}}, {tool: search_memory, args: {query: hose}}]
  - name: changed
    earlier: ['We replaced the water butt. The new one holds 350 litres, so keep that in mind.']
    ask: How much does the water butt hold now?
    answer: ['350']
    solution: [{tool: add_memory, args: {name: New water butt, content: 350 litres}}, {tool: search_memory, args: {query: water butt}}]
