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
      # Each folder imports only those below it; docs/architecture.md has the picture.
      rules:
        author:
          files: ["**/internal/author/**", "!$test"]
          list-mode: lax
          deny: &ours [{pkg: skillrun/, desc: "imports run one way; see docs/architecture.md"}]
          allow: [skillrun/internal/author, skillrun/internal/run, skillrun/examples, skillrun/internal/actions, skillrun/internal/review, skillrun/internal/view, skillrun/agents, skillrun/internal/harness, skillrun/engine, skillrun/planner, skillrun/skill, skillrun/internal/sys, skillrun/internal/lang, skillrun/internal/text]
        run:
          files: ["**/internal/run/**", "!$test"]
          list-mode: lax
          deny: *ours
          allow: [skillrun/internal/run, skillrun/examples, skillrun/internal/actions, skillrun/internal/review, skillrun/internal/view, skillrun/agents, skillrun/internal/harness, skillrun/engine, skillrun/planner, skillrun/skill, skillrun/internal/sys, skillrun/internal/lang, skillrun/internal/text]
        examples:
          files: ["**/examples/*.go", "!$test"]
          list-mode: lax
          deny: *ours
          allow: [skillrun/internal/actions, skillrun/internal/review, skillrun/internal/view, skillrun/agents, skillrun/internal/harness, skillrun/engine, skillrun/planner, skillrun/skill, skillrun/internal/sys, skillrun/internal/lang, skillrun/internal/text]
        actions:
          files: ["**/internal/actions/**", "!$test"]
          list-mode: lax
          deny: *ours
          allow: [skillrun/internal/actions, skillrun/internal/review, skillrun/internal/view, skillrun/agents, skillrun/internal/harness, skillrun/engine, skillrun/planner, skillrun/skill, skillrun/internal/sys, skillrun/internal/lang, skillrun/internal/text]
        review:
          files: ["**/internal/review/**", "!$test"]
          list-mode: lax
          deny: *ours
          allow: [skillrun/internal/review, skillrun/internal/view, skillrun/agents, skillrun/internal/harness, skillrun/engine, skillrun/planner, skillrun/skill, skillrun/internal/sys, skillrun/internal/lang, skillrun/internal/text]
        view:
          files: ["**/internal/view/**", "!$test"]
          list-mode: lax
          deny: *ours
          allow: [skillrun/internal/view, skillrun/agents, skillrun/internal/harness, skillrun/engine, skillrun/planner, skillrun/skill, skillrun/internal/sys, skillrun/internal/lang, skillrun/internal/text]
        agents:
          files: ["**/agents/*.go", "!$test"]
          list-mode: lax
          deny: *ours
          allow: [skillrun/internal/harness, skillrun/engine, skillrun/planner, skillrun/skill, skillrun/internal/sys, skillrun/internal/lang, skillrun/internal/text]
        harness:
          files: ["**/internal/harness/**", "!$test"]
          list-mode: lax
          deny: *ours
          allow: [skillrun/internal/harness, skillrun/engine, skillrun/planner, skillrun/skill, skillrun/internal/sys, skillrun/internal/lang, skillrun/internal/text]
        engine:
          files: ["**/engine/*.go", "!$test"]
          list-mode: lax
          deny: *ours
          allow: [skillrun/planner, skillrun/skill, skillrun/internal/lang, skillrun/internal/text]
        planner:
          files: ["**/planner/*.go", "!$test"]
          list-mode: lax
          deny: *ours
          allow: [skillrun/skill, skillrun/internal/sys, skillrun/internal/lang, skillrun/internal/text]
        skill:
          files: ["**/skill/*.go", "!$test"]
          list-mode: lax
          deny: *ours
          allow: [skillrun/internal/sys, skillrun/internal/lang, skillrun/internal/text]
        sys:
          files: ["**/internal/sys/**", "!$test"]
          list-mode: lax
          deny: *ours
          allow: [skillrun/internal/sys, skillrun/internal/lang, skillrun/internal/text]
        lang:
          files: ["**/internal/lang/**", "!$test"]
          list-mode: lax
          deny: *ours
          allow: [skillrun/internal/lang, skillrun/internal/text]
        text:
          files: ["**/internal/text/**", "!$test"]
          list-mode: lax
          deny: *ours
          allow: [skillrun/internal/text]
        engine-does-no-io:
          files: ["**/engine/*.go", "!$test"]
          list-mode: lax
          deny: [{pkg: os, desc: &tasks the engine hands out tasks}, {pkg: net, desc: *tasks}, {pkg: database, desc: *tasks}]
        run-knows-no-terminal:
          files: ["**/internal/run/**", "!$test"]
          list-mode: lax
          deny:
            - {pkg: github.com/urfave/cli, desc: &caller "flags and the terminal are the caller's"}
            - {pkg: charm.land, desc: *caller}
            - {pkg: skillrun/internal/view/live, desc: *caller}
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofumpt, goimports]
  settings:
    gofumpt:
      module-path: skillrun
    goimports:
      local-prefixes: [skillrun]
