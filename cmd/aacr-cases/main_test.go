package main

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"

	"skillrun/internal/author/skilltest"
	"skillrun/internal/lang/definition"
)

func TestARequestWithACloneBecomesACase(t *testing.T) {
	t.Chdir(t.TempDir())
	const data = `[
		{"githubPrUrl": "https://forge.test/acme/shop/pull/7", "source_commit": "aaa", "target_commit": "bbb",
		 "comments": [{"note": "Leaks:\n\t<file>", "path": "a.go", "category": "Code Defect", "from_line": 9, "to_line": 4}]},
		{"githubPrUrl": "https://forge.test/acme/other/pull/8", "source_commit": "ccc", "target_commit": "ddd"}]`
	if err := errors.Join(os.WriteFile("data.json", []byte(data), 0o666), os.MkdirAll("clones/acme/shop/.git", 0o777)); err != nil {
		t.Fatal(err)
	}
	if written, all, err := convert("data.json", "clones", "cases"); written != 1 || all != 2 || err != nil {
		t.Fatalf("wrote %d of %d: %v", written, all, err)
	}
	library, err := definition.NewLibrary(definition.Places{Workspace: "."})
	if err != nil {
		t.Fatal(err)
	}
	trial := skilltest.NewTrial(nil, "", "")
	if problems := trial.Read(library.Locate("cases/acme-shop-7.yaml"), false); problems.Failed() {
		t.Fatal(problems)
	}
	arguments, _ := trial.Given()
	clone, _ := filepath.Abs("clones/acme/shop")
	want := []any{"aaa...bbb", clone, []skilltest.Defect{{ID: "D1", Severity: "code defect", Sites: []string{"a.go:4-9"}, Statement: "Leaks:\n\t<file>"}}}
	if diff := cmp.Diff(want, []any{arguments, trial.Repository, trial.Defects}); diff != "" {
		t.Error(diff)
	}
	if _, _, err := convert("data.json", "nowhere", "cases"); err == nil {
		t.Error("it went well without any clone")
	}
}
