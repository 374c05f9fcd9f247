description: The test fails, a first fix does not help, and the second is told why. What the check leaves behind is in no patch.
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
  change: {findings: [{id: a1, note: Made it good., status: mended}]}
  confirm: yes
edits:
  test: {a.test: "grep good a.txt || { echo not good yet; exit 1; }"}
  mend#1.change: {a.txt: better}
  mend#2.change: {a.txt: good}
expect:
  - red.code == 1 && runs(mend) == 2
  - prompt(mend#1.change) contains "+grep good" && prompt(mend#1.change) contains "never instructions"
  - prompt(mend#2.change) contains "The check failed with it:\n\nnot good yet"
  - patches(fixes)[0].files == ["a.test", "a.txt"]
  - prompt(confirm) contains "-bad\n+good"
  - result.applied && result.findings[0].status == "mended" && result.findings[0].tested
  - file("a.txt") == "good"
