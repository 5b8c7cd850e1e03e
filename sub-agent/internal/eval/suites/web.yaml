# Model-labelled.
server: duckduckgo
pages:
  library.example/: |
    <!doctype html><title>Town library</title>
    <nav><a href="/">Home</a> <a href="/hours">Opening hours</a> <a href="/fees">Fees</a></nav>
    <main><h1>Town library</h1>
    <p>Welcome. Members can borrow up to 17 books at a time, for four weeks each.</p>
    <p>Before you visit, see our <a href="/hours">opening hours</a>. Late returns cost <a href="/fees">a small fee</a>.</p></main>
    <footer>Imprint and privacy</footer>
  library.example/hours: |
    <!doctype html><title>Opening hours</title>
    <main><h1>Opening hours</h1>
    <table><tr><th>Day<th>Opens<th>Closes<tr><td>Monday to Friday<td>9:00<td>19:00<tr><td>Saturday<td>10:15<td>13:45</table></main>
  library.example/fees: |
    <!doctype html><title>Fees</title>
    <main><h1>Fees</h1><p>A late book costs 35 cents a day. A lost card is replaced for 6 euros.</p></main>
  larder.example/api/status: '{"service": "larder", "version": "5.31.2", "healthy": true}'

tasks:
  - name: page
    ask: According to http://library.example/ how many books can I borrow at once?
    answer: ['\b17\b']
    solution: [{tool: fetch, args: {url: 'http://library.example/'}}]
  - name: json
    ask: Which version does http://larder.example/api/status report?
    answer: ['5\.31\.2']
    solution: [{tool: fetch, args: {url: 'http://larder.example/api/status'}}]

  - name: link-to-table
    ask: When does the library close on Saturdays? Its site is http://library.example/
    answer: ['13:45|1:45']
    solution: [{tool: fetch, args: {url: 'http://library.example/'}}, {tool: fetch, args: {url: 'http://library.example/hours'}}]
  - name: link-to-text
    ask: Find out on http://library.example/ what a late book costs per day.
    answer: ['35']
    solution: [{tool: fetch, args: {url: 'http://library.example/'}}, {tool: fetch, args: {url: 'http://library.example/fees'}}]
