description: An issue that fails keeps its row, and the others keep their own verdicts.
args: Crashes are urgent.
inputs:
  issues:
    - {id: "7", title: Crash on start, body: It exits at once.}
    - {id: "8", title: Unreadable}
    - {number: "9", title: Add a dark theme}
answers:
  verdicts[0]: {reason: It cannot start., kind: bug, priority: high}
  verdicts[2]: {reason: It is a wish., kind: feature, priority: low}
failures:
  verdicts[1]: no answer
status: partial
expect:
  - prompt(verdicts[0]) contains "It exits at once."
  - prompt(verdicts[0]) contains "Crashes are urgent."
  - map(result, .id) == ["7", "8", "9"]
  - map(result, .kind) == ["bug", "", "feature"]
  - map(result, .error) == ["", "no answer", ""]
