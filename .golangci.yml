version: "2"
run:
  allow-parallel-runners: true
linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errorlint
    - gocritic
    - intrange
    - misspell
    - modernize
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usestdlibvars
    - usetesting
  settings:
    depguard:
      rules:
        skill:
          files: ["**/skill/*.go", "!$test"]
          list-mode: lax
          deny: [{pkg: skillrun/, desc: "imports run one way; see docs/architecture.md"}]
          allow: [skillrun/internal/lazy, skillrun/internal/paths, skillrun/internal/source, skillrun/internal/suggest, skillrun/internal/toolname]
        planner:
          files: ["**/planner/*.go", "**/internal/ir/*.go", "**/internal/expression/*.go", "**/internal/shape/*.go", "!$test"]
          list-mode: lax
          deny: [{pkg: skillrun/, desc: "imports run one way; see docs/architecture.md"}]
          allow: [skillrun/skill, skillrun/internal/expression, skillrun/internal/ir, skillrun/internal/lazy, skillrun/internal/shape, skillrun/internal/shell, skillrun/internal/source, skillrun/internal/suggest, skillrun/internal/toolname]
        engine:
          files: ["**/engine/*.go", "!$test"]
          list-mode: lax
          deny: [{pkg: skillrun/, desc: "imports run one way; see docs/architecture.md"}]
          allow: [skillrun/planner, skillrun/internal/expression, skillrun/internal/ir, skillrun/internal/shape, skillrun/internal/toolname]
        engine-does-no-io:
          files: ["**/engine/*.go", "!$test"]
          list-mode: lax
          deny:
            - {pkg: os, desc: the engine hands out tasks}
            - {pkg: net, desc: the engine hands out tasks}
            - {pkg: database, desc: the engine hands out tasks}
        agents:
          files: ["**/agents/*.go", "!$test"]
          list-mode: lax
          deny:
            - {pkg: skillrun/examples, desc: agents know no skill}
            - {pkg: skillrun/internal/builtin, desc: agents know no skill}
            - {pkg: skillrun/internal/forge, desc: agents know no pull requests}
            - {pkg: skillrun/internal/review, desc: agents know no reviews}
            - {pkg: skillrun/internal/report, desc: agents only emit events}
            - {pkg: skillrun/internal/store, desc: agents remember through harness.Memory}
        leaves:
          files:
            - "**/internal/git/*.go"
            - "**/internal/hook/*.go"
            - "**/internal/mcp/*.go"
            - "**/internal/model/*.go"
            - "**/internal/permit/*.go"
            - "**/internal/review/*.go"
            - "**/internal/settings/*.go"
            - "**/internal/shell/*.go"
            - "**/internal/store/*.go"
            - "**/internal/tool/*.go"
            - "!$test"
          list-mode: lax
          deny: [{pkg: skillrun/, desc: "these know nothing of skills, plans and runs"}]
          allow: [skillrun/internal/]
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofumpt, goimports]
  settings:
    gofumpt:
      module-path: skillrun
    goimports:
      local-prefixes: [skillrun]
