description: A batch without findings ends well, and posts nothing unasked.
args: tidy
branches:
  tidy:
    tidy.go: package shop
answers:
  found: {findings: []}
expect:
  - len(result.reviews) == 1 && len(result.failed) == 0
  - message == ""
