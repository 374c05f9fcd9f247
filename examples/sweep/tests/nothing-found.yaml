description: With no file to change, nothing is edited.
args: replace ioutil
answers:
  search: []
expect:
  - status(pilot) == "skipped"
  - message == "No file needs this change."
