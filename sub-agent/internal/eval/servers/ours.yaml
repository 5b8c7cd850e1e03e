# This project's servers. A suite names the one that takes it.
# EVAL_WORK is the task's working folder, and EVAL_DATA a folder for stores. Both are new for each task.
servers:
  filesystem:
    cwd: ${EVAL_WORK}
    env: {FILESYSTEM_ROOTS: "${EVAL_WORK}"}
  shell:
    cwd: ${EVAL_WORK}
    env: {SHELL_SANDBOX: workspace, SHELL_TIMEOUT: "10"}
  memory:
    env: {MEMORY_INDEX_PATH: "${EVAL_DATA}/memory", MCP_MODEL: "off"}
  todo:
    env: {TODO_FILE_PATH: "${EVAL_DATA}/todos.json", TODO_ADMIN_MODE: "true"}
  homeassistant:
    env: {HA_HOST: "${EVAL_HA_HOST:-}", HA_TOKEN: "${EVAL_HA_TOKEN:-}"}
  codemogger:
    cwd: ${EVAL_WORK}
    env: {CODEMOGGER_DB: "${EVAL_DATA}/code", MCP_MODEL: "off"}
  duckduckgo:
    include: [fetch*]
    env: {FETCH_ALLOW_PRIVATE_URLS: "true"}
  gateway:
    cwd: ${workspaceFolder}
    args: [--config, gateway.yaml]
    env: {EVAL_WORK: "${EVAL_WORK}", EVAL_DATA: "${EVAL_DATA}"}
