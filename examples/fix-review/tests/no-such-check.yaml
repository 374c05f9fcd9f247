description: A check that cannot start costs no model call.
inputs:
  check: ./node_modules/.bin/test
files:
  a.txt: bad
answers:
  review:
    run: r1
    target: main...topic
    findings:
      - {id: a1, path: a.txt, line: 1, quote: bad, severity: warning, title: It is wrong, detail: It says bad., cross_file: false}
status: rejected
expect:
  - message contains ".worktreeinclude" && runs(fixes) == 0
