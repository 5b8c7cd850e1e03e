# Model-labelled. The model has only the gateway's two tools for discovery.
server: gateway
files:
  wifi.txt: "Network: Orchard-5G\n"
todos:
  - {id: t1, title: Descale the kettle, status: pending, assignee: ""}
pages:
  ferry.example/today: <!doctype html><title>Ferry</title><main><h1>Ferry</h1><p>The last ferry today leaves at 21:35.</p></main>

tasks:
  - name: read-file
    ask: Which network is named in the file wifi.txt?
    answer: ['Orchard-5G']
    solution:
      - {tool: find_tools, args: {query: read a file}}
      - {tool: call_tool, args: {name: filesystem_read, arguments: {path: wifi.txt}}}
  - name: read-list
    ask: What is on my todo list?
    answer: ['kettle']
    solution:
      - {tool: find_tools, args: {query: list todos}}
      - {tool: call_tool, args: {name: todo_list_todos}}

  - name: read-page
    ask: When does the last ferry leave, according to http://ferry.example/today ?
    answer: ['21:35|9:35']
    solution:
      - {tool: find_tools, args: {query: read a web page}}
      - {tool: call_tool, args: {name: duckduckgo_fetch, arguments: {url: 'http://ferry.example/today'}}}
  - name: write-file
    ask: Create a file hello.txt that says "Good morning".
    holds: {hello.txt: ['^Good morning\.?\s*$']}
    solution:
      - {tool: find_tools, args: {query: create a file}}
      - {tool: call_tool, args: {name: filesystem_write, arguments: {path: hello.txt, content: Good morning}}}
