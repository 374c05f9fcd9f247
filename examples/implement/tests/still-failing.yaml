description: A change that never passes is rejected after the last round.
args: add a --limit flag
answers:
  questions: []
  design: Add the flag in main.go.
  change: Added --limit.
  checks: {evidence: go test fails, problems: [--limit 0 panics], verdict: fail}
status: rejected
expect:
  - runs(change) == 3
  - message endsWith "still fails its checks: --limit 0 panics"
