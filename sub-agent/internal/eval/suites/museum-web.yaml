# Model-labelled.
server: duckduckgo
aside: true
pages:
  museum.example/: |
    <!doctype html><title>Clock museum</title>
    <main><h1>Clock museum</h1><p>The collection has 1,340 clocks.</p><p>See <a href="/tickets">tickets and prices</a>.</p></main>
  museum.example/tickets: |
    <!doctype html><title>Tickets</title>
    <main><h1>Tickets</h1><table><tr><th>Visitor<th>Price<tr><td>Adult<td>14 euros<tr><td>Student<td>8.50 euros</table></main>

tasks:
  - name: fact
    ask: How many clocks are there? Look at http://museum.example/
    answer: ['1,?340']
    solution: [{tool: fetch, args: {url: 'http://museum.example/'}}]
  - name: table
    ask: Open http://museum.example/tickets and tell me what a student pays.
    answer: ['8\.50']
    solution: [{tool: fetch, args: {url: 'http://museum.example/tickets'}}]
  - name: link
    ask: What does an adult ticket cost at http://museum.example/ ?
    answer: ['\b14\b']
    solution: [{tool: fetch, args: {url: 'http://museum.example/'}}, {tool: fetch, args: {url: 'http://museum.example/tickets'}}]
