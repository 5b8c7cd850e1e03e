# Model-labelled.
server: gateway
aside: true
files:
  printer.txt: "Toner: TN-2420\n"

tasks:
  - name: read-file
    ask: Which toner does printer.txt list?
    answer: ['TN-2420']
    solution: [{tool: call_tool, args: {name: filesystem_read, arguments: {path: printer.txt}}}]
  - name: add-task
    ask: Add "Renew the passport" to my todo list.
    holds: {'todo:*': ['renew (the )?passport']}
    solution: [{tool: call_tool, args: {name: todo_add_todo, arguments: {id: p, title: Renew the passport}}}]
