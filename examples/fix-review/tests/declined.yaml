description: Without a check the fixes are called untested. One conflicts with another, and a no applies neither.
files:
  "{a,b}.txt": bad
answers:
  review:
    run: r1
    target: main...topic
    findings:
      - {id: a1, path: a.txt, line: 1, quote: bad, severity: warning, title: It is wrong, detail: It says bad., cross_file: false}
      - {id: b1, path: b.txt, line: 1, quote: bad, severity: warning, title: It is wrong, detail: It says bad., cross_file: false}
  change: {findings: [{id: a1, note: Done., status: mended}, {id: b1, note: Done., status: mended}]}
  confirm: no
edits:
  fixes[0].mend.change: {a.txt: one}
  fixes[1].mend.change: {a.txt: other}
status: rejected
expect:
  - prompt(confirm) contains "untested" && message == "Nothing was applied."
  - map(result.findings, .status) == ["mended", "failed"] && result.findings[1].note contains "conflicts"
  - file("a.txt") == "bad" && !result.applied
