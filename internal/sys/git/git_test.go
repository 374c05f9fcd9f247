package git_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"

	"skillrun/internal/sys/git"
	"skillrun/internal/sys/git/gittest"
)

func open(t *testing.T, dir string) *git.Repo {
	t.Helper()
	repo, err := git.Open(t.Context(), dir)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { repo.Close() })
	return repo
}

func wantError(t *testing.T, err error, words string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), words) {
		t.Errorf("got error %v, want one with %q", err, words)
	}
}

func TestOpenFails(t *testing.T) {
	for dir, cure := range map[string]string{t.TempDir(): "git init", gittest.New(t).Dir + "/.git": "git worktree add"} {
		_, err := git.Open(t.Context(), dir)
		wantError(t, err, cure)
		if !errors.Is(err, git.ErrNoRepository) {
			t.Errorf("%v is not ErrNoRepository", err)
		}
	}
	t.Setenv("PATH", t.TempDir())
	_, err := git.Open(t.Context(), ".")
	wantError(t, err, "install it")
}

func TestInit(t *testing.T) {
	repo, err := git.Init(t.Context(), filepath.Join(t.TempDir(), "new"))
	if err != nil {
		t.Fatal(err)
	}
	out, err := repo.Run(t.Context(), "commit", "--allow-empty", "-m", "first")
	if err != nil || !strings.HasPrefix(out, "[main ") {
		t.Errorf("commit printed %q, %v", out, err)
	}
	_, err = repo.Run(t.Context(), "cat-file", "-p", "nothing")
	wantError(t, err, "Not a valid object name nothing")
}

func TestListings(t *testing.T) {
	r := gittest.New(t)
	r.Write("a/한 글.txt", "four")
	r.Write(".gitignore", "*.log\n")
	r.Symlink("link", "a")
	first := r.Commit("first")
	r.Git("update-index", "--add", "--cacheinfo", "160000,"+first+",module")
	r.Git("commit", "-m", "second")
	r.Write("a.new", "")
	r.Write("a/ignored.log", "")

	repo := open(t, filepath.Join(r.Dir, "a"))
	if repo.Root() != r.Dir {
		t.Errorf("Root is %s, want %s", repo.Root(), r.Dir)
	}
	files, err := repo.WorkingFiles(t.Context())
	if diff := cmp.Diff([]string{".gitignore", "a.new", "a/한 글.txt", "link", "module/"}, files); diff != "" || err != nil {
		t.Error(diff, err)
	}
	want := git.Listing{{Path: ".gitignore", Size: 6}, {Path: "a/한 글.txt", Size: 4}, {Path: "link", Size: 1, Kind: git.Symlink}, {Path: "module", Kind: git.Submodule}}
	for i := range want {
		want[i].ID = r.Git("rev-parse", "HEAD:"+want[i].Path)
	}
	tree, err := repo.Tree(t.Context(), "HEAD")
	if diff := cmp.Diff(want, tree); diff != "" || err != nil {
		t.Error(diff, err)
	}
	_, err = repo.Tree(t.Context(), "--name-only")
	wantError(t, err, "Not a valid object name")
}

func TestBlob(t *testing.T) {
	r := gittest.New(t)
	content := func(path string) string { return strings.Repeat(path+"\n\x00", 20_000) }
	for i := range 20 {
		r.Write(fmt.Sprint(i), content(fmt.Sprint(i)))
	}
	commit := r.Commit("first")
	repo := open(t, r.Dir)
	tree, err := repo.Tree(t.Context(), commit)
	if err != nil {
		t.Fatal(err)
	}

	// Callers that fail or give up must not disturb the others.
	var wg sync.WaitGroup
	for i, entry := range tree {
		wg.Go(func() {
			if got, err := repo.Blob(t.Context(), entry.ID); err != nil || string(got) != content(entry.Path) {
				t.Errorf("blob of %s: %d bytes, %v", entry.Path, len(got), err)
			}
		})
		wg.Go(func() {
			ctx, cancel := context.WithCancel(t.Context())
			go cancel()
			if _, err := repo.Blob(ctx, entry.ID); err != nil && !errors.Is(err, context.Canceled) {
				t.Error(err)
			}
		})
		wg.Go(func() {
			id := []string{commit, strings.Repeat("1", 40), entry.ID + "\n" + entry.ID}[i%3]
			if _, err := repo.Blob(t.Context(), id); err == nil {
				t.Errorf("%q was read as a blob", id)
			}
		})
	}
	wg.Wait()
	repo.Close()
	_, err = repo.Blob(t.Context(), tree[0].ID)
	wantError(t, err, "closed")
}

func TestUserSettingsThatApply(t *testing.T) {
	r := gittest.New(t)
	r.Git("config", "--unset", "core.excludesFile")
	r.Write("kept", "")
	r.Write("notes.swp", "")
	home := t.TempDir()
	if err := os.CopyFS(home, fstest.MapFS{"git/ignore": {Data: []byte("*.swp\n")}}); err != nil {
		t.Fatal(err)
	}
	for name, value := range map[string]string{
		"XDG_CONFIG_HOME": home, "GIT_CONFIG_GLOBAL": os.DevNull, "GIT_CONFIG_NOSYSTEM": "1", "GIT_CONFIG_COUNT": "2",
		"GIT_CONFIG_KEY_0": "core.excludesFile", "GIT_CONFIG_VALUE_0": os.DevNull,
		"GIT_CONFIG_KEY_1": "safe.directory", "GIT_CONFIG_VALUE_1": "/checkout",
	} {
		t.Setenv(name, value)
	}
	repo := open(t, r.Dir)
	if files, err := repo.WorkingFiles(t.Context()); err != nil || !cmp.Equal(files, []string{"kept"}) {
		t.Errorf("files are %q, %v", files, err)
	}
	if out, err := repo.Run(t.Context(), "config", "safe.directory"); err != nil || out != "/checkout" {
		t.Errorf("safe.directory is %q, %v", out, err)
	}
}

func TestKeysAreNotInherited(t *testing.T) {
	t.Setenv("OPENAI_API_KEY", "made-up")
	t.Setenv("GITHUB_TOKEN", "made-up")
	out, err := open(t, gittest.New(t).Dir).Run(t.Context(), "-c", "alias.env=!env", "env")
	if err != nil || !strings.Contains(out, "LC_ALL=C") || strings.Contains(out, "made-up") {
		t.Errorf("git's environment is %s, %v", out, err)
	}
}
