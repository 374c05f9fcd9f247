# A case runs the skill in a temporary folder, with no model.
files:
  README.md: A small program.
  main.go: package main
answers: # scripted, by step
  advice: Read README.md first. It says what the program is.
expect:
  - len(files) == 2
  - prompt(advice) contains "main.go"
  - result startsWith "Read README.md"
