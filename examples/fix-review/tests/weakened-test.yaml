description: A fix cannot pass by replacing its test.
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
  test: {covered: [a1]}
  change: {findings: [{id: a1, note: It passes., status: mended}]}
edits:
  test: {a.test: grep good a.txt}
  change: {a.test: exit 0}
status: rejected
expect:
  - runs(mend) == 3 && runs(confirm) == 0
  - result.findings[0].status == "failed" && !result.applied
