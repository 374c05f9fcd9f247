description: Each branch is reviewed, the worst comes first, and a bad target stops no other.
args: tidy missing divide
inputs:
  fail_on: warning
  verify: false
branches:
  tidy:
    tidy.go: package shop
  divide:
    share.go: share := total / people
answers:
  found: {findings: []}
  reviews[2].reviews.found:
    findings:
      - path: share.go
        line: 1
        quote: share := total / people
        severity: warning
        title: Division by zero
        detail: An empty party has no people.
        cross_file: false
status: rejected
expect:
  - map(result.reviews, len(.findings)) == [1, 0]
  - map(result.failed, .target) == ["missing"]
  - runs(check) == 0
  - runs(posts) == 0
