description: Two groups that each report one end of a defect give one finding.
change:
  api/handler{1..8}.go: package api
  store/table{1..8}.go: package store
answers:
  reviews[0].found:
    findings:
      - {path: api/handler1.go, line: 1, quote: package api, severity: warning, title: It passes seconds, detail: They are read as minutes., cross_file: true, related_files: [store/table1.go]}
  reviews[1].found:
    findings:
      - {path: store/table1.go, line: 1, quote: package store, severity: warning, title: The unit changed, detail: Callers pass seconds., cross_file: true}
      - {path: store/table2.go, line: 1, quote: package store, severity: warning, title: A row is lost, detail: It is never saved., cross_file: false}
  check: {verdicts: []}
  joined: {same: [[2, 1]]}
expect:
  - len(linked) == 2
  - map(result.findings, .title) == ["The unit changed", "A row is lost"]
  - result.findings[0].also_at == ["api/handler1.go:1"]
