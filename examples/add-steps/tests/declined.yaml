description: Nothing is written without a yes.
args: ./notes
files:
  notes/SKILL.md: Summarise the notes.
answers:
  draft:
    text: |
      ## Summary
      ```yaml step
      agent: builtin:explore
      ```
      Summarise the notes.
  confirm: no
expect:
  - status(written) == "skipped"
