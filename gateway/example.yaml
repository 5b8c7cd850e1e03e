# From the top of the repository, after make all:
#   bin/gateway --config gateway/example.yaml --http 8080
verbatim: true # leave this out for LocalAI, which needs portable schemas
servers:
  filesystem:
    env:
      FILESYSTEM_ROOTS: ${PROJECT:-.}
    exclude: [delete]
  memory:
    env:
      MEMORY_INDEX_PATH: ${MEMORY_INDEX_PATH:-}
  scripts:
    cwd: ../scripts
    env:
      SCRIPTS_DIR: examples
  everything:
    command: npx
    args: [-y, "@modelcontextprotocol/server-everything"]
    timeout: 60
