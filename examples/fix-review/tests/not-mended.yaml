description: A test that passes, a defect that is not there, a fix that was only reported, and an agent that fails.
inputs:
  check: sh check.sh
files:
  "{a,b,c}.txt": bad
  check.sh: |
    touch left-behind
    for test in *.test; do [ ! -f "$test" ] || sh "$test" || exit 1; done
    if grep -q new a.txt && grep -q new b.txt; then exit 1; fi
answers:
  review:
    run: r1
    target: main...topic
    findings:
      - {id: a1, path: a.txt, line: 1, quote: bad, severity: warning, title: It is wrong, detail: It says bad., cross_file: false}
      - {id: b1, path: b.txt, line: 1, quote: bad, severity: warning, title: It is wrong, detail: It says bad., cross_file: false}
      - {id: c1, path: c.txt, line: 1, quote: bad, severity: warning, title: It is wrong, detail: It says bad., cross_file: false}
      - {id: d1, path: c.txt, line: 9, quote: bad, severity: warning, title: It is wrong, detail: It says bad., cross_file: false}
  test: {covered: []}
  fixes[0].test: {covered: [a1]}
  fixes[1].mend.change: {findings: [{id: b1, note: It is right., status: not_reproduced}]}
  fixes[2].mend.change: {findings: [{id: c1, note: Done., status: mended}]}
failures:
  fixes[3].mend.change: the model gave up
edits:
  fixes[0].test: {a.test: exit 0}
status: rejected
expect:
  - map(result.findings, .status) == ["not_reproduced", "not_reproduced", "failed", "failed"]
  - result.findings[2].note contains "changed nothing" && result.findings[3].note contains "gave up"
  - runs(fixes[0].mend.change) == 0 && runs(confirm) == 0
