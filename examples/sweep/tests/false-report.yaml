description: Only a file whose content differs counts, and a change that was only reported is no success.
args: replace ioutil
inputs:
  files: [a.go, b.go, c.go]
answers:
  before: old
  after: new
  after[1]: old
  pilot: {changed: true, pattern: ioutil.ReadAll becomes io.ReadAll}
  edits[0].edit: {changed: true, note: ""}
  edits[1].edit: {changed: false, note: nothing to do}
status: rejected
expect:
  - result == "Changed 2 of 3 files.\nLeft b.go: its agent reported a change, but the file is as it was"
