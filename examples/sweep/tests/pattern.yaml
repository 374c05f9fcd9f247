description: The first file sets the pattern, and the summary names what was left or failed.
args: replace ioutil
answers:
  search: [a.go, b.go, c.go, d.go]
  before: old
  after: new
  after[2]: old
  after[3]: old
  pilot: {changed: true, pattern: ioutil.ReadAll becomes io.ReadAll}
  edit: {changed: true, note: ""}
  edits[1].edit: {changed: false, note: it is only in a comment}
failures:
  edits[2].edit: out of turns
status: partial
expect:
  - prompt(edits[0].edit) contains "ioutil.ReadAll becomes io.ReadAll"
  - result == "Changed 2 of 4 files.\nLeft c.go: it is only in a comment\nFAILED d.go: out of turns"
