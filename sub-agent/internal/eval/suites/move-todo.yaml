# Model-labelled.
server: todo
aside: true
todos:
  - {id: a7, title: Reserve the van, status: in_progress, assignee: driver}
  - {id: b2, title: Pack the kitchen, status: pending, assignee: ""}
  - {id: c9, title: Load the furniture, status: pending, assignee: helper, depends_on: [a7]}
  - {id: d4, title: Cancel the newspaper, status: pending, assignee: ""}
  - {id: e1, title: Read the meters, status: done, assignee: tenant}

tasks:
  - name: left
    ask: What do we still have to do before the move?
    answer: ['kitchen', 'newspaper']
    solution: [{tool: list_todos}]
  - name: who
    ask: Who's looking after the van?
    answer: ['driver']
    solution: [{tool: list_todos}]
  - name: add
    ask: We also need to return the keys. Add that.
    holds: {'todo:*': ['return (the )?keys', '"pending"']}
    solution: [{tool: add_todo, args: {id: f, title: Return the keys}}]
  - name: finish
    ask: I've packed the kitchen, so tick it off.
    edits: {'todo:b2': [pending, done]}
    solution: [{tool: update_todo_status, args: {id: Pack the kitchen, status: done}}]
  - name: start
    ask: Mark "Cancel the newspaper" as in progress.
    edits: {'todo:d4': [pending, in_progress]}
    solution: [{tool: update_todo_status, args: {id: d4, status: in_progress}}]
  - name: hand-over
    ask: Assign packing the kitchen to helper.
    edits: {'todo:b2': ['"assignee":""', '"assignee":"helper"']}
    solution: [{tool: update_todo_assignee, args: {id: b2, assignee: helper}}]
  - name: drop
    ask: We're keeping the newspaper after all, so delete the task about cancelling it.
    gone: ['todo:d4']
    solution: [{tool: remove_todo, args: {id: d4}}]
