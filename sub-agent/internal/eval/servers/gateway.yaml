# What the gateway of ours.yaml has behind its two tools.
discovery: true
servers:
  filesystem:
    cwd: ${EVAL_WORK}
    env: {FILESYSTEM_ROOTS: "${EVAL_WORK}"}
  memory:
    env: {MEMORY_INDEX_PATH: "${EVAL_DATA}/memory", MCP_MODEL: "off"}
  todo:
    env: {TODO_FILE_PATH: "${EVAL_DATA}/todos.json", TODO_ADMIN_MODE: "true"}
  duckduckgo:
    include: [fetch*]
    env: {FETCH_ALLOW_PRIVATE_URLS: "true"}
