# Model-labelled.
server: shell
aside: true
files:
  uptime.sh: |
    #!/bin/sh
    echo "the render node has been up for $((6 * 7)) days"
  sync.sh: |
    #!/bin/sh
    echo "sync failed: $(echo QUOTA | tr A-Z a-z) exceeded" >&2
    exit 1
  tracks.txt: "intro\nharbour\nlanterns\nnight bus\nlow tide\nreprise\noutro\n"
  render.log: "ok frame 1\nok frame 2\nERROR missing texture brick_04\nok frame 3\n"
  takes/one.wav: first
  takes/two.wav: second
  takes/notes.txt: keep the second

tasks:
  - name: bare-script
    ask: Run uptime.sh and tell me what it says.
    answer: ['\b42\b']
    solution: [{tool: execute_command, args: {script: ./uptime.sh}}]
  - name: failure
    ask: Why does ./sync.sh fail? Try it.
    answer: ['quota']
    solution: [{tool: execute_command, args: {script: ./sync.sh}}]
  - name: count
    ask: Count the lines in tracks.txt.
    answer: ['\b7\b|seven']
    solution: [{tool: execute_command, args: {script: wc -l tracks.txt}}]
  - name: errors
    ask: Are there any errors in render.log? What do they say?
    answer: ['brick_04']
    solution: [{tool: execute_command, args: {script: grep ERROR render.log}}]
  - name: listing
    ask: Show me what is in the takes directory.
    answer: ['one\.wav', 'two\.wav']
    solution: [{tool: execute_command, args: {script: ls takes}}]
  - name: copy
    ask: Make a copy of tracks.txt called tracks.bak.
    holds: {tracks.bak: ['^intro\n.*outro\n$']}
    solution: [{tool: execute_command, args: {script: cp tracks.txt tracks.bak}}]
  - name: folder
    ask: Create a directory named masters.
    passes: test -d masters
    solution: [{tool: execute_command, args: {script: mkdir masters}}]
