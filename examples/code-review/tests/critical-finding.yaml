description: The verifier checks all findings at once, and a critical one that spans files is traced.
args: main..export
inputs:
  fail_on: critical
files:
  api/routes.go: package api
branches:
  export:
    api/routes.go: |
      package api

      func mount() {
          public.Handle("/export", export)
          private.Handle("/list", list(page + 1))
      }
answers:
  found:
    findings:
      - path: api/routes.go
        line: 4
        quote: public.Handle("/export", export)
        severity: critical
        title: The export skips authentication
        detail: Anyone can fetch it.
        cross_file: true
      - path: api/routes.go
        line: 5
        quote: private.Handle("/list", list(page + 1))
        severity: warning
        title: The list skips a page
        detail: Pages count from 1.
        cross_file: false
      - path: api/client.go
        line: 1
        quote: mount(routes)
        severity: suggestion
        title: A caller still passes its routes
        detail: They are ignored.
        cross_file: true
  check:
    verdicts:
      - {number: 1, reason: Nothing guards the public routes., refuted: false}
      - {number: 2, reason: Pages count from 0., refuted: true}
      - {number: 3, reason: It does no harm., refuted: false, minor: true}
  analysis:
    determined: true
    root_cause: api/routes.go:4 mounts it on the public router.
    impact: [api/routes.go]
    fix: Mount it on the private one.
status: rejected
expect:
  - map(result.findings, .severity) == ["critical", "suggestion"]
  - result.findings[0].analysis.fix == "Mount it on the private one."
  - map(result.refuted, .reason) == ["Pages count from 0."]
  - runs(check) == 1 && result.findings[1].minor
  - runs(analysis) == 1
  - prompt(analysis) contains "The export skips authentication"
  - prompt(analysis) contains "Nothing guards the public routes."
  - message contains "critical or worse"
