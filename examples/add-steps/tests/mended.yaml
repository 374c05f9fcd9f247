description: A draft that does not compile goes back with its problem, and the next is shown and written.
args: ./notes
files:
  notes/SKILL.md: Summarise the notes.
answers:
  best#1.draft:
    text: |
      ## Summary
      ```yaml step
      agnet: explore
      ```
      Summarise the notes.
  best#2.draft:
    text: |
      ## Summary
      ```yaml step
      agent: builtin:explore
      ```
      Summarise the notes.
  confirm: yes
  written: notes/SKILL.md
expect:
  - runs(draft) == 2
  - prompt(best#2.draft) contains 'did you mean "agent"?'
  - prompt(confirm) contains "+agent: builtin:explore"
  - result startsWith "Added steps to notes/SKILL.md."
