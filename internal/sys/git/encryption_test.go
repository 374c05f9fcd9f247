package git_test

import (
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"skillrun/internal/sys/git"
	"skillrun/internal/sys/git/gittest"
)

func TestEncryptionKnowsTheFilesOnDisk(t *testing.T) {
	r := gittest.New(t)
	r.Write(".gitattributes", "vault/** filter=crypt\nother filter=undefined\nlarge filter=lfs\n")
	r.Write("deep/.gitattributes", "once filter=crypt\n")
	r.Write(".gitignore", "ignored\n")
	for _, name := range []string{"vault/a", "vault/ignored", "vault/moved", "deep/once", "other", "large", "plain"} {
		r.Write(name, name)
	}
	r.Commit("base")
	r.Remove("deep/.gitattributes")
	r.Git("mv", "vault/moved", "elsewhere")
	r.Git("worktree", "add", "--detach", "linked")
	included := filepath.Join(t.TempDir(), "filters")
	r.Git("config", "--file", included, "filter.crypt.clean", "false")
	r.Git("config", "--file", included, "filter.lfs.clean", "false")
	r.Git("config", "include.path", included)

	var e git.Encryption
	for name, want := range map[string]string{
		"vault/a": "crypt", "vault/ignored": "crypt", "vault/not yet": "crypt", "deep/once": "crypt", "elsewhere": "crypt",
		"linked/vault/a": "crypt", "other": "", "large": "", "plain": "", "../outside": "",
	} {
		if got, err := e.Filter(t.Context(), filepath.Join(r.Dir, name)); got != want || err != nil {
			t.Errorf("%s has the filter %q and the error %v, want %q", name, got, err, want)
		}
	}
}

func TestEncryptionStartsNoGitWithoutAFilter(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs a POSIX shell")
	}
	r := gittest.New(t)
	r.Git("config", "filter.lfs.clean", "false")
	bin := t.TempDir()
	if err := os.WriteFile(filepath.Join(bin, "git"), []byte("#!/bin/sh\nexit 9\n"), 0o777); err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"PATH", "HOME", "XDG_CONFIG_HOME"} {
		t.Setenv(name, bin)
	}
	if _, err := new(git.Encryption).Filter(t.Context(), filepath.Join(r.Dir, "a")); err != nil {
		t.Errorf("git was started: %v", err)
	}
	r.Write(".git/config", "[filter \"crypt\"]\nclean = false\n")
	if _, err := new(git.Encryption).Filter(t.Context(), filepath.Join(r.Dir, "a")); err == nil {
		t.Error("a git that fails passed for an answer")
	}
}
