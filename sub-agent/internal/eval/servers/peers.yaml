# npm's server-filesystem and server-memory, which make test-deps installs.
# With verbatim, the model gets their own schemas and results, and they get its arguments unrepaired.
verbatim: true
servers:
  filesystem:
    command: node
    args:
      - ${workspaceFolder}/../../../../internal/testing/npm/filesystem/node_modules/@modelcontextprotocol/server-filesystem/dist/index.js
      - ${EVAL_WORK}
    cwd: ${EVAL_WORK}
  memory:
    command: node
    args:
      - ${workspaceFolder}/../../../../internal/testing/npm/memory/node_modules/@modelcontextprotocol/server-memory/dist/index.js
    env: {MEMORY_FILE_PATH: "${EVAL_DATA}/memory.jsonl"}
