description: One file more, and the change is split by directory.
change:
  api/handler{1..8}.go: package api
  store/table{1..8}.go: package store
answers:
  found: {findings: []}
expect:
  - len(groups) == 2
  - runs(found) == 2
  - count(result.files, .status == "reviewed") == 16
