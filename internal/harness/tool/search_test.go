package tool

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"skillrun/internal/sys/git/gittest"
)

func TestStaleIndexListsOnlyWhatIsThere(t *testing.T) {
	repo := gittest.New(t)
	for _, name := range []string{"kept.txt", "gone.txt", "now-a-folder", "now-outside/secret.txt", "now-inside/twin.txt", "real/twin.txt"} {
		repo.Write(name, "text\n")
	}
	first := repo.Commit("Start")
	repo.Git("update-index", "--add", "--cacheinfo", "160000,"+first+",absent")
	for _, name := range []string{"gone.txt", "now-a-folder", "now-outside", "now-inside"} {
		if err := os.RemoveAll(filepath.Join(repo.Dir, name)); err != nil {
			t.Fatal(err)
		}
	}
	repo.Write("now-a-folder/new.txt", "text\n")
	repo.Write("absent/stray.txt", "text\n")
	repo.Symlink("now-outside", folder(t, map[string]string{"secret.txt": "text\n"}))
	repo.Symlink("now-inside", "real")

	const there = "kept.txt\nnow-a-folder/new.txt\nreal/twin.txt"
	expect(t, workspace(t, repo.Dir).Files(""), [][2]string{
		{`Glob {"pattern": "**"}`, there},
		{`Grep {"pattern": "text"}`, "Found 3 files\n" + there},
		{`Glob {"pattern": "absent/*"}`, "absent/stray.txt"},
	})
}

// In a revision that is larger than the cache, git chooses the files to read.
func TestLargeRevisionIsSearchedAsTheDiskIs(t *testing.T) {
	repo := gittest.New(t)
	repo.Write("filler.bin", strings.Repeat("\x00", cacheSize+1))
	repo.Write(".gitattributes", "*.txt -diff\n")
	repo.Write("plain.txt", "one Task\r\ntwo\r\n")
	repo.Write("odd: name.txt", "-e a.b \xff task\n")
	repo.Write("folded.txt", "ta\u017F\u212A É\n")
	repo.Write("late.txt", strings.Repeat("x", 9000)+"\x00\ntask\n")
	repo.Write("binary.txt", "\x00task\n")
	repo.Symlink("link.txt", "plain.txt")
	commit := repo.Commit("Start")
	for _, setting := range [][2]string{{"grep.patternType", "perl"}, {"color.ui", "always"}, {"submodule.recurse", "true"}} {
		repo.Git("config", setting[0], setting[1])
	}

	w := workspace(t, repo.Dir)
	for _, search := range []string{
		`"pattern": "task"`, `"pattern": "task", "-i": true`, `"pattern": "-e a\\.b|two"`, `"pattern": "É"`,
		`"pattern": "Task\\r\\ntwo", "multiline": true`, `"pattern": "x\\x00"`, `"pattern": "absent"`,
		`"pattern": "Task\\ntwo", "multiline": true`, `"pattern": "[ké]\\n\\w", "multiline": true`,
	} {
		line := `Grep {"output_mode": "content", ` + search + "}"
		if got, want := call(t, w.Files(commit), line), call(t, w.Files(""), line); got != want {
			t.Errorf("%s\ngot  %q\nwant %q", line, got, want)
		}
	}

	blob := repo.Git("rev-parse", commit+":folded.txt")
	files := workspace(t, repo.Dir).Files(commit)
	call(t, files, readCall("plain.txt"))
	if err := os.Remove(filepath.Join(repo.Dir, ".git", "objects", blob[:2], blob[2:])); err != nil {
		t.Fatal(err)
	}
	expect(t, files, [][2]string{{`Grep {"pattern": "É"}`, "No matches found\n(The search missed 1 file. The first: folded.txt ⋯"}})
}
