description: When no draft passes, nobody is asked and the skill stays as it is.
args: ./notes
inputs:
  rounds: 2
files:
  notes/SKILL.md: Summarise the notes.
answers:
  draft: {text: Summarise the notes.}
status: rejected
expect:
  - runs(draft) == 2
  - message contains "the draft has no steps"
  - runs(confirm) == 0
