package review

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"skillrun/internal/sys/git/gittest"
)

func lintResult(location string, line int, text string) string {
	return fmt.Sprintf(`{"ruleId": "r", "message": {"text": %q}, "locations": [{"physicalLocation": {"artifactLocation": {%s}, "region": {"startLine": %d}}}]}`, text, location, line)
}

func TestLint(t *testing.T) {
	t.Parallel()
	r := gittest.New(t)
	r.Write("old/main.go", "old\n")
	r.Write("old/twice.go", "old\n")
	r.Commit("base")
	for _, path := range []string{"main.go", "sub/a b.go", "sub/50%20.go", "sub/twice.go"} {
		r.Write(path, "new\n")
	}
	r.Commit("change")
	change, file, root := mustCollect(t, r, "HEAD"), filepath.Join(t.TempDir(), "lint.sarif"), filepath.ToSlash(r.Dir)
	r.Write("untracked/main.go", "new\n")
	read := func(content string) (_ Change, err error) {
		if err := os.WriteFile(file, []byte(content), 0o666); err != nil {
			t.Fatal(err)
		}
		change.Lint, err = ReadLint(t.Context(), r.Dir, file, change)
		return change, err
	}
	log := func(results ...string) string {
		return "\uFEFF" + `{"runs": [{"results": null}, {"artifacts": [{"location": {"uri": "sub/twice.go"}}], "originalUriBaseIds": {
			"ROOT": {"uri": "file:///build/"}, "SUB": {"uri": "sub/", "uriBaseId": "ROOT"}, "LOOP": {"uri": "x/", "uriBaseId": "LOOP"}},
			"results": [` + strings.Join(results, ",") + `]}]}`
	}

	for _, c := range [][2]string{
		{`"uri": "./main.go", "index": 0`, "main.go"},
		{`"uri": "sub/a%20b.go"`, "sub/a b.go"},
		{`"uri": "sub/50%20.go"`, "sub/50%20.go"},
		{`"uri": "a b.go"`, "sub/a b.go"},
		{`"uri": "sub\\twice.go"`, "sub/twice.go"},
		{`"uri": "` + root + `/main.go"`, "main.go"},
		{`"uri": "file://` + root + `/sub/a%20b.go"`, "sub/a b.go"},
		{`"uri": "file:///C:/src/sub/twice.go"`, "sub/twice.go"},
		{`"uri": "twice.go", "uriBaseId": "SUB"`, "sub/twice.go"},
		{`"uri": "main.go", "uriBaseId": "%SRCROOT%"`, "main.go"},
		{`"index": 0`, "sub/twice.go"},
		{`"index": 7`, ""},
		{`"uri": "twice.go"`, ""},
		{`"uri": "a.go", "uriBaseId": "LOOP"`, ""},
		{`"uri": "/src/old/main.go"`, ""},
		{`"uri": "file://` + root + `/untracked/main.go"`, ""},
	} {
		location, want := c[0], c[1]
		got, err := read(log(lintResult(location, 1, "bad")))
		if err != nil || want == "" && got.Lint != nil || want != "" && (len(got.Lint) != 1 || got.Lint[0] != LintResult{want, 1, "r: bad"}) {
			t.Errorf("%s: got %v, %v, want %q", location, got.Lint, err, want)
		}
	}

	at := `"uri": "main.go"`
	results := []string{
		`{"suppressions": [{"kind": "inSource"}], ` + lintResult(at, 1, "suppressed")[1:], `{"kind": "pass", ` + lintResult(at, 1, "passed")[1:],
		lintResult(`"uri": "sub/twice.go"`, 1, "another's"), `{"message": {"text": "nowhere"}}`,
	}
	for n := 5000; n > 0; n-- {
		results = append(results, lintResult(at, n, "two\nlines"), lintResult(at, n, "two\nlines"))
	}
	got, err := read(log(results...))
	text := LintFor(modified("main.go"), got)
	if err != nil || len(text) > lintBudget+200 || !strings.Contains(text, "it:\n\nmain.go:1: \"r: two lines\"\nmain.go:2:") || !strings.HasSuffix(text, "and more") || strings.Contains(text, "another") {
		t.Errorf("got %v and %d bytes: %.300s", err, len(text), text)
	}
	if text := LintFor(modified("sub/a b.go"), got); text != "" {
		t.Errorf("got %q for a file without results", text)
	}

	for _, content := range []string{"", "main.go:1: bad", `{"Issues": []}`, `[]`, log() + "1 issue"} {
		if _, err := read(content); err == nil || !strings.Contains(err.Error(), file+" is not SARIF") {
			t.Errorf("%q: got the error %v", content, err)
		}
	}
}
