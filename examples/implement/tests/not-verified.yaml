description: Checks that could not run are no success, and no reason for another round.
args: add a --limit flag
answers:
  questions: []
  design: Add the flag in main.go.
  change: Added --limit.
  checks: {evidence: go test was refused, problems: [], verdict: undetermined}
status: rejected
expect:
  - runs(change) == 1
  - message contains "could not be verified"
