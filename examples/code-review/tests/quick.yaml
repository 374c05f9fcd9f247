description: A quick review is the finder alone.
inputs:
  depth: quick
change:
  api/routes.go: package api
answers:
  found:
    overview: It adds a package.
    findings:
      - {path: api/routes.go, line: 1, quote: package api, severity: critical, title: No routes, detail: None is mounted., cross_file: true}
expect:
  - runs(found) == 1 && runs(check) == 0 && runs(analysis) == 0
  - result.complete && len(result.findings) == 1
  - result.overview == "It adds a package."
