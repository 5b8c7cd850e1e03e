version: "2"

run:
  allow-parallel-runners: true
  build-tags: [images]

linters:
  default: standard
  enable:
    - bodyclose
    - containedctx
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - gochecknoinits
    - gocognit
    - gocritic
    - intrange
    - lll
    - misspell
    - modernize
    - nilerr
    - nolintlint
    - revive
    - unconvert
    - usestdlibvars
    - usetesting
    - wastedassign
  settings:
    # The arrows of docs/architecture.md. Every package that links the MCP SDK is denied to domain code, so it cannot reach it through one.
    depguard:
      rules:
        domain-code:
          files:
            - "**/internal/**"
            - "!$test"
            # These speak the protocol, or wire a server's tools and commands to it.
            - "!**/internal/mcp/{serve,stdio,httpserver}/**"
            - "!**/internal/proxy/*.go"
            - "!**/internal/agent/*.go"
            - "!**/internal/{testing,ship,store/storecmd,search/model/modelcmd}/**"
            - "!**/gateway/internal/{access,activity,dashboard,fleet,login}/**"
            - "!**/sub-agent/internal/eval/**"
            - "!**/sub-agent/internal/toolbox/**"
          deny:
            - {pkg: "github.com/modelcontextprotocol", desc: it links the MCP SDK}
            - {pkg: "github.com/mcps/mcps/internal/mcp/serve", desc: it links the MCP SDK}
            - {pkg: "github.com/mcps/mcps/internal/mcp/stdio", desc: it links the MCP SDK}
            - {pkg: "github.com/mcps/mcps/internal/mcp/httpserver", desc: it links the MCP SDK}
            - {pkg: "github.com/mcps/mcps/internal/proxy$", desc: it links the MCP SDK}
            - {pkg: "github.com/mcps/mcps/internal/agent$", desc: it links the MCP SDK}
            - {pkg: "github.com/mcps/mcps/internal/store/storecmd", desc: it links the MCP SDK}
            - {pkg: "github.com/mcps/mcps/internal/search/model/modelcmd", desc: it links the MCP SDK}
        text:
          files: ["${base-path}/internal/text/**", "!$test"]
          list-mode: lax
          allow: [github.com/mcps/mcps/internal/text]
          deny:
            - {pkg: github.com/mcps/mcps, desc: internal/text imports nothing else of ours}
        test-helpers:
          files: ["$all", "!$test", "!**/internal/testing/**"]
          deny:
            - {pkg: github.com/mcps/mcps/internal/testing, desc: only tests import it}
        gateway-config:
          files: ["**/gateway/internal/{config,state,authserver}/**", "!$test"]
          deny:
            - {pkg: github.com/mcps/mcps/gateway/internal/access, desc: it is built on this package}
            - {pkg: github.com/mcps/mcps/gateway/internal/fleet, desc: it is built on this package}
            - {pkg: github.com/mcps/mcps/gateway/internal/activity, desc: it is built on this package}
            - {pkg: github.com/mcps/mcps/gateway/internal/dashboard, desc: it is built on this package}
        gateway-rooms:
          files: ["**/gateway/internal/{access,activity,fleet}/**", "!$test"]
          deny:
            - {pkg: github.com/mcps/mcps/gateway/internal/access, desc: only main and the dashboard join these}
            - {pkg: github.com/mcps/mcps/gateway/internal/fleet, desc: only main and the dashboard join these}
            - {pkg: github.com/mcps/mcps/gateway/internal/activity, desc: only main and the dashboard join these}
            - {pkg: github.com/mcps/mcps/gateway/internal/dashboard, desc: only main and the dashboard join these}
    gocognit:
      min-complexity: 30
    gocritic:
      enabled-checks:
        - ruleguard
      settings:
        ruleguard:
          failOn: all
          rules: ${base-path}/internal/testing/lint/rules.go
    lll:
      line-length: 140
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    presets:
      # Close on something that was only read, and prints.
      - std-error-handling
    rules:
      # A panic in a test should end it, and package background is what the others use instead.
      - path: _test\.go|internal/testing/|internal/system/background/
        text: background\.(Go|Safe)
      # Go cannot wrap a struct tag.
      - linters: [lll]
        source: '`(json|env):".*help:"'

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

formatters:
  enable:
    - gofmt
    - goimports
  settings:
    goimports:
      local-prefixes:
        - github.com/mcps/mcps
