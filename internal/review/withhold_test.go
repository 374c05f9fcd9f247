package review

import (
	"testing"

	"skillrun/internal/sys/git/gittest"
)

func TestNarrowedTargetWithholdsARenamedSecret(t *testing.T) {
	r := gittest.New(t)
	r.Write(".env", numberedText("KEY", 10))
	r.Write("plain", numberedText("line", 10))
	r.Commit("base")
	r.Remove(".env")
	r.Remove("plain")
	r.Write("config/values", numberedText("KEY", 11))
	r.Write("config/plain", numberedText("line", 11))
	r.Commit("move")
	change := mustCollect(t, r, "HEAD -- config")
	if files, withheld := collectedPaths(change), withheldPaths(change); files != "config/plain" || withheld != "config/values" {
		t.Errorf("reviews %q and withholds %q", files, withheld)
	}
}

func TestSubmoduleCannotHideTheChangeThatMovesIt(t *testing.T) {
	r := gittest.New(t)
	r.Write(".claude/empty", "") // the submodule takes the place of a folder
	r.Commit("first")
	r.Git("rm", "-r", ".claude")
	r.Git("init", ".claude")
	deny := func(rules, content string) {
		r.Write(".claude/settings.json", `{"permissions": {"deny": [`+rules+`]}}`)
		r.Git("-C", ".claude", "add", ".")
		r.Git("-C", ".claude", "commit", "-m", "rules")
		r.Write("a.go", content)
		r.Write("b.go", content)
		r.Commit("change")
	}
	check := func(wantFiles, wantWithheld string) {
		t.Helper()
		change := mustCollect(t, r, "HEAD")
		if files, withheld := collectedPaths(change), withheldPaths(change); files != wantFiles || withheld != wantWithheld {
			t.Errorf("reviews %q and withholds %q, want %q and %q", files, withheld, wantFiles, wantWithheld)
		}
	}
	deny(`"Read(a.go)"`, "package one\n")
	check("a.go,b.go", "")
	deny(`"Read(b.go)"`, "package two\n")
	check("b.go", "a.go")

	// Without the base's commit there is no telling which rules are new, so all hold.
	r.Remove(".claude/.git")
	r.Git("init", ".claude")
	deny(`"Read(b.go)"`, "package three\n")
	check("a.go", "b.go")
}

func TestCodeInARenamedSecretIsNotPassedOver(t *testing.T) {
	r := gittest.New(t)
	r.Write("edited.env", numberedText("ONE", 10))
	r.Write("same.env", numberedText("TWO", 10))
	r.Write("text.env", numberedText("THREE", 10))
	r.Commit("base")
	r.Git("rm", "*.env")
	r.Write("edited.sh", numberedText("ONE", 10)+"run\n")
	r.Write("same.sh", numberedText("TWO", 10))
	r.Write("text.txt", numberedText("THREE", 11))
	r.Commit("move")
	change := mustCollect(t, r, "HEAD")
	if withheld := withheldPaths(change); withheld != "edited.sh,same.sh,text.txt" {
		t.Errorf("withholds %q", withheld)
	}
	for _, s := range change.Skipped {
		if s.Failed != (s.Path == "edited.sh") {
			t.Errorf("%s: failed is %t", s.Path, s.Failed)
		}
	}
}
