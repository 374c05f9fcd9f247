description: An empty list is an empty table, and no failure.
inputs:
  issues: []
expect:
  - len(result) == 0
