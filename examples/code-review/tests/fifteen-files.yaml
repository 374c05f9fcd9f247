description: Up to 15 files go to one reviewer, who sees them all.
change:
  api/handler{1..8}.go: package api
  store/table{1..7}.go: package store
answers:
  found: {findings: []}
expect:
  - len(groups) == 1
  - prompt(found) contains "=== api/handler1.go" && prompt(found) contains "=== store/table7.go"
  - result.complete && len(result.findings) == 0
  - status(publish) == "skipped"
