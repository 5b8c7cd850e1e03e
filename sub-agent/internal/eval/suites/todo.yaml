# Model-labelled.
server: todo
todos:
  - {id: t1, title: Book the venue, status: done, assignee: planner}
  - {id: t2, title: Print the posters, status: in_progress, assignee: designer}
  - {id: t3, title: Order the catering, status: pending, assignee: "", depends_on: [t1]}
  - {id: t4, title: Hang the posters, status: pending, assignee: runner, depends_on: [t2]}
  - {id: t5, title: Hire a juggler, status: pending, assignee: ""}

tasks:
  - name: in-progress
    ask: What on our list is being worked on right now?
    answer: ['print(ing)? (the )?posters']
    solution: [{tool: list_todos, args: {status: in_progress}}]
  - name: whose
    ask: Who is supposed to hang the posters?
    answer: ['runner']
    solution: [{tool: list_todos}]

  - name: add
    ask: Put "Rent a sound system" on the list.
    holds: {'todo:*': [sound system, '"pending"']}
    solution: [{tool: add_todo, args: {id: t6, title: Rent a sound system}}]
  - name: add-assigned
    ask: Add a task for the planner to send the invitations.
    holds: {'todo:*': [invitations, '"assignee":"(the )?planner"']}
    solution: [{tool: add_todo, args: {id: t6, title: Send the invitations, assignee: planner}}]

  - name: finish
    ask: The posters have been printed. Mark that task as done.
    edits: {'todo:t2': [in_progress, done]}
    solution: [{tool: update_todo_status, args: {id: t2, status: done}}]
  - name: drop
    ask: We do not want a juggler after all. Take that off the list.
    gone: ['todo:t5']
    solution: [{tool: remove_todo, args: {id: t5}}]

  - name: assign
    ask: Give the catering task to the runner.
    edits: {'todo:t3': ['"assignee":""', '"assignee":"runner"']}
    solution: [{tool: update_todo_assignee, args: {id: t3, assignee: runner}}]
  - name: blocked
    ask: Which task cannot start yet because it waits for another?
    answer: ['hang(ing)? (the )?posters']
    solution: [{tool: get_blocked_todos}]
