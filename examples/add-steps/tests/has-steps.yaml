description: A skill that has steps is left alone.
args: ./notes
files:
  notes/SKILL.md: |
    ## Notes
    ```yaml step
    run: ls
    ```
expect:
  - message contains "already has steps"
  - runs(draft) == 0
