description: A first version fails its checks, and the second is told why.
args: add a --limit flag
inputs:
  explorers: 2
answers:
  questions: ["Where are flags read?", "How is it tested?", "Who wrote it?"]
  answers[0]: In main.go.
  answers[1]: With go test.
  design: Add the flag in main.go.
  change: Added --limit.
  build#1.checks: {evidence: go test fails, problems: [--limit 0 panics], verdict: fail}
  build#2.checks: {evidence: go test passes, problems: [], verdict: pass}
expect:
  - runs(answers) == 2
  - prompt(design) contains "In main.go." && prompt(design) contains "With go test."
  - runs(build) == 2
  - prompt(build#1.change) not contains "--limit 0 panics"
  - prompt(build#2.change) contains "--limit 0 panics"
  - result == "Added --limit.\n\nChecks: go test passes"
