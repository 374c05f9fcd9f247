//go:build unix

package extract

import (
	"encoding/hex"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"skillrun/internal/sys/git"
)

// files has each file's content, or for a link "-> " and its target.
type files map[string]string

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func newRepo(t *testing.T) *git.Repo {
	t.Setenv("HOME", t.TempDir())
	repo := must(git.Init(t.Context(), filepath.Join(t.TempDir(), "shop")))
	t.Cleanup(func() { repo.Close() })
	return repo
}

func commit(t *testing.T, repo *git.Repo, tree files) string {
	for name, content := range tree {
		path := filepath.Join(repo.Root(), name)
		must(0, os.MkdirAll(filepath.Dir(path), 0o777))
		if target, isLink := strings.CutPrefix(content, "-> "); isLink {
			must(0, os.Symlink(target, path))
		} else {
			must(0, os.WriteFile(path, []byte(content), 0o666))
		}
	}
	must(repo.Run(t.Context(), "add", "--all"))
	must(repo.Run(t.Context(), "commit", "--message", "Change"))
	return must(repo.Commit(t.Context(), "HEAD"))
}

func contents(dir string) files {
	found := files{}
	must(0, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if path := filepath.Join(dir, name); entry.Type() == fs.ModeSymlink {
			found[name] = "-> " + must(os.Readlink(path))
		} else if !entry.IsDir() {
			found[name] = string(must(os.ReadFile(path)))
		}
		return err
	}))
	return found
}

var wantKeep = Part{Needs: func(string) []string { return []string{"keep"} }}

func TestWriteFollowsLinksOnlyWithinTheCommit(t *testing.T) {
	repo := newRepo(t)
	id := commit(t, repo, files{
		"keep/a": "A", "keeper": "no", "other/b": "B", "other/c": "no", "shared/x/y": "Y", "tools/t.md": "T", "tools/t.sh": "S",
		"keep/file": "-> ../other/b", "keep/folder": "-> ../hop/x", "hop": "-> shared", "named": "-> tools",
		"keep/up": "-> ../..", "keep/absolute": "-> " + repo.Root(), "keep/loop": "-> loop",
		"keep/self": "-> .", "keep/around": "-> self/../..",
	})
	part := Part{Needs: wantKeep.Needs, Named: []string{"named/t.md", "../outside.md", "other"}}
	want := files{
		"keep/a": "A", "other/b": "B", "shared/x/y": "Y", "tools/t.md": "T", "tools/t.sh": "S",
		"keep/file": "-> ../other/b", "keep/folder": "-> ../shared/x", "hop": "-> shared", "named": "-> tools", "keep/self": "-> .",
	}
	if diff := cmp.Diff(want, contents(must(Write(t.Context(), repo, id, part, t.TempDir())))); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestWriteLeavesOutPathsThatNoCheckoutHas(t *testing.T) {
	repo, ctx, parent := newRepo(t), t.Context(), t.TempDir()
	inner := must(repo.Run(ctx, "rev-parse", commit(t, repo, files{"a": "A"})+"^{tree}"))
	var object []byte
	for _, name := range []string{"..", ".GIT", "fine"} {
		object = append(append(object, "40000 "+name+"\x00"...), must(hex.DecodeString(inner))...)
	}
	file := filepath.Join(t.TempDir(), "tree")
	must(0, os.WriteFile(file, object, 0o666))
	id := must(repo.Run(ctx, "hash-object", "-w", "-t", "tree", "--literally", file))

	dir := must(Write(ctx, repo, id, Part{Needs: func(file string) []string { return []string{file} }}, parent))
	if diff := cmp.Diff(files{"shop/fine/a": "A"}, contents(filepath.Dir(dir))); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestWriteNamesAFolderByItsContent(t *testing.T) {
	repo, parent := newRepo(t), t.TempDir()
	write := func(tree files) string {
		return must(Write(t.Context(), repo, commit(t, repo, tree), wantKeep, parent))
	}
	first := write(files{"keep/a": "1"})
	if again := write(files{"other": "1"}); again != first {
		t.Errorf("the same files are in %s and in %s", first, again)
	}
	second := write(files{"keep/a": "2"})
	if contents(first)["keep/a"] != "1" || contents(second)["keep/a"] != "2" {
		t.Errorf("%s and %s do not hold a version each", first, second)
	}

	long := time.Now().Add(-2 * maxIdle)
	must(0, os.Chtimes(filepath.Dir(first), long, long))
	write(files{"keep/a": "3"})
	if _, err := os.Stat(first); err == nil || len(must(os.ReadDir(parent))) != 2 {
		t.Errorf("want only the idle folder gone, and have %v", must(os.ReadDir(parent)))
	}
}
