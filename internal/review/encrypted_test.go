package review

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"skillrun/internal/sys/git/gittest"
)

// encryptWith defines the filter crypt, which like transcrypt turns text into other text.
func encryptWith(r *gittest.Repo) {
	r.Git("config", "filter.crypt.clean", "tr A-Za-z N-ZA-Mn-za-m")
	r.Git("config", "filter.crypt.smudge", "tr A-Za-z N-ZA-Mn-za-m")
}

func withheldPaths(c Change) string {
	var paths []string
	for _, s := range c.Skipped {
		if s.Withheld {
			paths = append(paths, s.Path)
		}
	}
	return strings.Join(paths, ",")
}

func TestCollectKeepsEncryptedFilesOut(t *testing.T) {
	needsShell(t)
	type repo = gittest.Repo
	const secret = "CLEAR"
	edit := func(r *repo) { r.Write("vault/a", secret+" edited\n") }
	move := func(r *repo, to string) {
		if err := os.Rename(filepath.Join(r.Dir, "vault/a"), filepath.Join(r.Dir, to)); err != nil {
			t.Error(err)
		}
	}
	date := func(r *repo, name string, when time.Time) {
		if err := os.Chtimes(filepath.Join(r.Dir, name), when, when); err != nil {
			t.Error(err)
		}
	}
	untracked := func(attributes string) func(*repo) {
		return func(r *repo) {
			r.Git("config", "core.attributesFile", filepath.Join(r.Dir, ".git", "users"))
			r.Write(attributes, "new filter=crypt\n")
			r.Write("deep/new", secret)
		}
	}
	tests := []struct {
		name, target    string
		change          func(*repo)
		files, withheld string
	}{
		{"as young as the index", "", func(r *repo) { date(r, ".git/index", time.Unix(1, 0)) }, "", ""},
		{"touched", "", func(r *repo) { date(r, "vault/a", time.Unix(1, 0)) }, "", "vault/a"},
		{"edited", "", edit, "", "vault/a"},
		{"edited, uncommitted", "uncommitted -- vault", edit, "", "vault/a"},
		{"untracked", "", func(r *repo) { r.Write("vault/new", secret) }, "", "vault/new"},
		{"to be added", "", func(r *repo) { r.Write("vault/new", secret); r.Git("add", "-N", "vault/new") }, "", "vault/new"},
		{"staged", "staged", func(r *repo) { edit(r); r.Git("add", ".") }, "", "vault/a"},
		{"no longer tracked", "", func(r *repo) { r.Git("rm", "--cached", "vault/a") }, "", "vault/a"},
		{"renamed inside", "", func(r *repo) { r.Git("mv", "vault/a", "vault/b") }, "", "vault/a,vault/b"},
		{"moved out", "", func(r *repo) { move(r, "b") }, "", "b,vault/a"},
		{"moved out and edited", "", func(r *repo) { move(r, "a"); r.Write("a", secret+" edited") }, "", "a,vault/a"},
		{"moved out by git and edited", "", func(r *repo) { r.Git("mv", "vault/a", "b"); r.Write("b", secret+" edited") }, "", "b,vault/a"},
		{"a folder's attributes", "", untracked("deep/.gitattributes"), "deep/.gitattributes", "deep/new"},
		{"the clone's attributes", "", untracked(".git/info/attributes"), "", "deep/new"},
		{"the user's attributes", "", untracked(".git/users"), "", "deep/new"},
		{"attribute removed", "", func(r *repo) { r.Remove(".gitattributes"); edit(r) }, ".gitattributes", "vault/a"},
		{"removal staged", "uncommitted", func(r *repo) { r.Git("rm", ".gitattributes"); edit(r) }, ".gitattributes", "vault/a"},
		{"removal committed", "", func(r *repo) {
			r.Git("rm", ".gitattributes")
			r.Git("commit", "-m", "removal")
			edit(r)
		}, ".gitattributes", "vault/a"},
		{"staged in the clear", "staged", func(r *repo) { r.Remove(".gitattributes"); edit(r); r.Git("add", ".") }, ".gitattributes", "vault/a"},
		{"committed in the clear", "HEAD", func(r *repo) { r.Remove(".gitattributes"); edit(r); r.Commit("clear") }, ".gitattributes", "vault/a"},

		{"committed as the filter's text", "", func(r *repo) { edit(r); r.Commit("edit") }, "vault/a", ""},
		{"a filter that nobody defined", "", func(r *repo) {
			r.Write("deep/.gitattributes", "*.go filter=x\n")
			r.Write("deep/a.go", "package a\n")
		}, "deep/.gitattributes,deep/a.go", ""},
		{"a commit that claims the filter", "", func(r *repo) {
			r.Write("deep/a.go", "package a\n")
			r.Git("add", ".")
			r.Write("deep/.gitattributes", "*.go filter=crypt\n")
			r.Git("add", "deep/.gitattributes")
			r.Git("commit", "-m", "hide")
			date(r, "deep/a.go", time.Unix(1, 0))
		}, "deep/.gitattributes,deep/a.go", ""},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			t.Parallel()
			r := gittest.New(t)
			encryptWith(r)
			r.Write(".gitattributes", "vault/** filter=crypt\n")
			r.Write("vault/a", secret+"\n")
			r.Commit("base")
			r.Git("switch", "-c", "topic")
			tt.change(r)
			stored := func() int { return strings.Count(r.Git("cat-file", "--batch-all-objects", "--batch"), secret) }
			before := stored()
			change := mustCollect(t, r, tt.target)
			if files, withheld := collectedPaths(change), withheldPaths(change); files != tt.files || withheld != tt.withheld {
				t.Errorf("reviews %q and withholds %q, want %q and %q", files, withheld, tt.files, tt.withheld)
			}
			if strings.Contains(fmt.Sprint(change), secret) || stored() != before {
				t.Errorf("the secret is in the change or in the repository: %+v", change)
			}
		})
	}
}

func TestCollectLeavesLFSFilesInTheWorkTree(t *testing.T) {
	r := gittest.New(t)
	r.Write(".gitattributes", "*.csv filter=lfs\n")
	r.Commit("base")
	r.Git("config", "filter.lfs.clean", "false")
	r.Write("a.csv", "1,2\n")
	if got := mustCollect(t, r, "").Skipped; len(got) != 1 || got[0] != (Skipped{Path: "a.csv", Reason: "stored in Git LFS"}) {
		t.Errorf("skipped %v", got)
	}
}

func TestLockedCloneKeepsClearFilesOut(t *testing.T) {
	r := gittest.New(t)
	r.Write("vault/.gitattributes", "*.py filter=git-crypt-team\n")
	r.Write("vault/old.py", "\x00GITCRYPT\x00\x01")
	r.Commit("base")
	r.Write("vault/old.py", "CLEAR = 1\n")
	r.Write("vault/new.py", "CLEAR = 2\n")
	r.Write("a.go", "package a\n")
	check := func(target string) {
		t.Helper()
		change := mustCollect(t, r, target)
		if files, withheld := collectedPaths(change), withheldPaths(change); files != "a.go" || withheld != "vault/new.py,vault/old.py" {
			t.Errorf("%s reviews %q and withholds %q", target, files, withheld)
		}
	}
	check("uncommitted")
	if strings.Contains(r.Git("cat-file", "--batch-all-objects", "--batch"), "CLEAR") {
		t.Error("a file was stored in the clear")
	}
	r.Git("add", ".")
	check("staged")
	r.Commit("in the clear")
	check("HEAD")
}
