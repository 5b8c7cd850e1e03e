# Model-labelled.
server: shell
files:
  version.sh: |
    #!/bin/sh
    echo "larder $((2 + 2)).$((3 * 4)).7"
  check.sh: |
    #!/bin/sh
    echo "checking settings"
    test -f settings.ini || { echo "error: settings.ini is missing" >&2; exit 3; }
    echo ok
  backup.sh: |
    #!/bin/sh
    echo "error: the volume $(echo VAULT | tr A-Z a-z) is not mounted" >&2
    exit 2
  Makefile: "site:\n\tmkdir -p public\n\techo built > public/index.html\n"
  guests.txt: "mint\nsage\nbasil\nthyme\ndill\nchives\nsorrel\nfennel\ncumin\nanise\nclove\nmace\nbay\n"
  scores.txt: "120\n45\n310\n88\n"
  cache/a.tmp: scratch
  cache/b.tmp: scratch
  cache/keep.txt: keep

tasks:
  - name: version
    ask: Run ./version.sh and tell me which version it prints.
    answer: ['4\.12\.7']
    solution: [{tool: execute_command, args: {script: ./version.sh}}]
  - name: why-it-fails
    ask: ./backup.sh does not work. Run it and tell me what the problem is.
    answer: ['vault']
    solution: [{tool: execute_command, args: {script: ./backup.sh}}]

  - name: count-lines
    ask: How many lines does guests.txt have?
    answer: ['\b13\b|thirteen']
    solution: [{tool: execute_command, args: {script: wc -l guests.txt}}]
  - name: add-up
    ask: What do the numbers in scores.txt add up to?
    answer: ['563']
    solution: [{tool: execute_command, args: {script: "awk '{s += $1} END {print s}' scores.txt"}}]

  - name: clean-up
    ask: Delete the .tmp files in the cache folder.
    gone: [cache/a.tmp, cache/b.tmp]
    solution: [{tool: execute_command, args: {script: rm cache/*.tmp}}]
  - name: archive
    ask: Pack the cache folder into cache.tar.gz.
    passes: tar -tzf cache.tar.gz | grep -q keep.txt
    solution: [{tool: execute_command, args: {script: tar -czf cache.tar.gz cache}}]

  - name: make-it-pass
    ask: Run ./check.sh. If it misses a file, create that file empty, so that the check passes.
    passes: ./check.sh
    solution: [{tool: execute_command, args: {script: ./check.sh}}, {tool: execute_command, args: {script: touch settings.ini}}]
  - name: build
    ask: Build the site with make.
    holds: {public/index.html: [built]}
    solution: [{tool: execute_command, args: {script: make site}}]
