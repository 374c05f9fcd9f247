description: When every issue fails there is no table, so an earlier one is not replaced.
inputs:
  issues:
    - {title: Crash on start}
failures:
  verdicts: no answer
status: rejected
expect:
  - len(result) == 0
  - message == "No issue could be sorted."
