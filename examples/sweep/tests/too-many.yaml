description: Named files need no search, and more than the limit are refused.
args: replace ioutil
inputs:
  files: [a.go, b.go, c.go]
  most: 2
status: rejected
expect:
  - status(search) == "skipped"
  - runs(pilot) == 0
  - message contains "would change 3 files"
