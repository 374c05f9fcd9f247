// Package gittest makes throw-away repositories for tests. Its git sees none of
// the user's settings or environment, and the same steps give the same commit ids.
package gittest

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// A Repo is a repository that lasts as long as its test. A step that fails ends the test.
type Repo struct {
	Dir string // the work tree's top, free of symbolic links
	t   testing.TB
}

// New creates an empty repository on branch main. Flags go to git init.
func New(t testing.TB, flags ...string) *Repo {
	t.Helper()
	return create(t, append([]string{"init", "--initial-branch=main"}, flags...))
}

// Clone clones r, as its origin. Flags, such as --depth=1, go to git clone.
func (r *Repo) Clone(flags ...string) *Repo {
	r.t.Helper()
	return create(r.t, append([]string{"clone", "--no-local", r.Dir}, flags...))
}

func create(t testing.TB, args []string) *Repo {
	t.Helper()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	r := &Repo{Dir: dir, t: t}
	r.Git(append(args, "--template=", ".")...)
	// The code under test honours these two settings of the user's, unless the repository has its own.
	r.Git("config", "core.excludesFile", filepath.Join(dir, ".git", "no-excludes"))
	r.Git("config", "core.autocrlf", "false")
	return r
}

// Git runs git in the repository and returns its output, trimmed.
func (r *Repo) Git(args ...string) string {
	r.t.Helper()
	cmd := r.Command(args...)
	cmd.Stderr = new(bytes.Buffer)
	out, err := cmd.Output()
	if err != nil {
		r.t.Fatalf("git %s: %v\n%s%s", strings.Join(args, " "), err, out, cmd.Stderr)
	}
	return string(bytes.TrimSpace(out))
}

// Command prepares a git command, for a step that needs input or is meant to fail.
func (r *Repo) Command(args ...string) *exec.Cmd {
	cmd := exec.CommandContext(r.t.Context(), "git", append([]string{"-c", "gc.auto=0", "-c", "maintenance.auto=false"}, args...)...)
	cmd.Dir = r.Dir
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "LC_ALL=C", "GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL=" + os.DevNull}
	for _, role := range []string{"GIT_AUTHOR", "GIT_COMMITTER"} {
		cmd.Env = append(cmd.Env, role+"_NAME=test", role+"_EMAIL=test@example.invalid", role+"_DATE=2020-01-01T00:00:00Z")
	}
	return cmd
}

// Write writes a file, and its folders if need be. The path has slashes.
func (r *Repo) Write(path, content string) {
	r.t.Helper()
	if err := os.WriteFile(r.place(path), []byte(content), 0o666); err != nil {
		r.t.Fatal(err)
	}
}

// Symlink makes path a symbolic link to target, or skips the test where there are none.
func (r *Repo) Symlink(path, target string) {
	r.t.Helper()
	r.Remove(path)
	if err := os.Symlink(target, r.place(path)); err != nil {
		r.t.Skip(err)
	}
}

// Remove removes a file or a folder from the work tree.
func (r *Repo) Remove(path string) {
	r.t.Helper()
	if err := os.RemoveAll(filepath.Join(r.Dir, path)); err != nil {
		r.t.Fatal(err)
	}
}

// Commit commits the whole work tree and returns the commit's id.
func (r *Repo) Commit(message string) string {
	r.t.Helper()
	r.Git("add", "--all")
	r.Git("commit", "--quiet", "--allow-empty", "--message", message)
	return r.Git("rev-parse", "HEAD")
}

func (r *Repo) place(path string) string {
	r.t.Helper()
	path = filepath.Join(r.Dir, path)
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		r.t.Fatal(err)
	}
	return path
}
