description: A thorough review has three finders, and the verifier merges what they found twice.
inputs:
  depth: thorough
change:
  api/routes.go: package api
answers:
  found[0]:
    findings:
      - {path: api/routes.go, line: 1, quote: package api, severity: warning, title: No routes, detail: None is mounted., cross_file: false}
  found[1]:
    findings:
      - {path: api/routes.go, line: 1, quote: package api, severity: warning, title: Every request fails, detail: It gets a 404., cross_file: false}
  found[2]: {findings: []}
  check:
    verdicts:
      - {number: 1, reason: It holds., refuted: false}
      - {number: 2, reason: It follows from the first., refuted: false, same_as: 1}
expect:
  - runs(found) == 3 && runs(check) == 1
  - map(result.findings, .title) == ["No routes"]
