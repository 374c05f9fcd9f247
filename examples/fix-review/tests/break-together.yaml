description: Two fixes pass alone and fail together, so the second is dropped, and the third is kept.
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
  test: {covered: []}
  change: {findings: [{id: a1, note: Done., status: mended}, {id: b1, note: Done., status: mended}, {id: c1, note: Done., status: mended}]}
  confirm: yes
edits:
  fixes[0].mend.change: {a.txt: new}
  fixes[1].mend.change: {b.txt: new}
  fixes[2].mend.change: {c.txt: new}
status: rejected
expect:
  - map(result.findings, .status) == ["mended", "failed", "mended"]
  - result.findings[1].note contains "passes with it alone"
  - prompt(confirm) not contains "b.txt" && prompt(confirm) contains "2 of 3"
  - file("a.txt") == "new" && file("b.txt") == "bad" && file("c.txt") == "new"
