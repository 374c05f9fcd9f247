package tool

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/fstest"
	"time"

	"skillrun/internal/sys/git/gittest"
)

func readCall(path string) string { return fmt.Sprintf(`Read {"file_path": %q}`, path) }

func TestNothingOutsideIsReached(t *testing.T) {
	outside := folder(t, map[string]string{"private.txt": "private"})
	repo := gittest.New(t)
	up, err := filepath.Rel(repo.Dir, outside)
	if err != nil {
		t.Fatal(err)
	}
	repo.Write("docs/a.txt", "public")
	repo.Write(".git/private.txt", "private")
	for name, target := range map[string]string{
		"out-file": filepath.Join(outside, "private.txt"), "out-dir": up, "to-git": ".git", "loop": "loop", "dangling": "gone",
		"in-file": "docs/a.txt", "in-dir": "docs", "in-absolute": filepath.Join(repo.Dir, "docs", "a.txt"), "docs/top": "..",
	} {
		repo.Symlink(name, target)
	}
	const escapes, inGit, public = "error: ⋯leads outside the workspace⋯", "error: ⋯is in .git⋯", "     1\tpublic"
	for _, at := range []string{"", repo.Commit("Start")} {
		expect(t, workspace(t, repo.Dir).Files(at), [][2]string{
			{readCall(filepath.Join(up, "private.txt")), escapes},
			{readCall(filepath.Join(outside, "private.txt")), escapes},
			{readCall(repo.Dir + "-sibling/a.txt"), escapes},
			{readCall("out-file"), escapes},
			{readCall("out-dir/private.txt"), escapes},
			{readCall("out-dir/absent.txt"), escapes},
			{`Glob {"pattern": "../*"}`, escapes},
			{`Glob {"pattern": "out-dir/*"}`, escapes},
			{`Grep {"pattern": "private", "path": "out-dir"}`, escapes},
			{readCall(".git/private.txt"), inGit},
			{readCall(".GIT/private.txt"), inGit},
			{readCall("to-git/private.txt"), inGit},
			{`Glob {"pattern": ".git/*"}`, inGit},
			{readCall("loop"), "error: loop is a loop⋯"},
			{readCall("in-file"), public},
			{readCall("in-absolute"), public},
			{readCall("docs/top/in-dir/a.txt"), public},
			{readCall(filepath.Join(repo.Dir, "docs", "a.txt")), public},
			{`Glob {"pattern": "**"}`, "docs/a.txt\nin-absolute\nin-file"},
			{`Glob {"pattern": "in-dir/*"}`, "in-dir/a.txt"},
			{fmt.Sprintf(`Glob {"pattern": %q}`, filepath.ToSlash(repo.Dir)+"/docs/*"), "docs/a.txt"},
			{`Grep {"pattern": "private"}`, "No matches found"},
		})
	}
}

func TestIgnoredFiles(t *testing.T) {
	repo := gittest.New(t)
	for _, name := range []string{"src/kept", "src/deleted", "src/debug.log", "build/out", "nested/kept", "nested/own"} {
		repo.Write(name, "text")
	}
	repo.Write(".gitignore", "*.log\nbuild/\n")
	repo.Git("add", "src")
	repo.Remove("src/deleted")
	repo.Write("src/untracked", "text")
	repo.Git("init", "nested")
	repo.Write("nested/.gitignore", "own\n")
	expect(t, workspace(t, repo.Dir).Files(""), [][2]string{
		{`Glob {"pattern": "**"}`, ".gitignore\nnested/.gitignore\nnested/kept\nsrc/kept\nsrc/untracked"},
		{`Grep {"pattern": "text", "path": "src"}`, "Found 2 files\nsrc/kept\nsrc/untracked"},
		{`Grep {"pattern": "text", "path": "build"}`, "Found 1 file\nbuild/out"},
		{`Glob {"pattern": "build/*"}`, "build/out"},
		{readCall("src/debug.log"), "     1\ttext"},
	})
	expect(t, workspace(t, filepath.Join(repo.Dir, "src")).Files(""), [][2]string{
		{`Glob {"pattern": "**"}`, "kept\nuntracked"},
		{readCall("../.gitignore"), "error: ⋯outside⋯"},
	})
}

func TestRevision(t *testing.T) {
	repo := gittest.New(t)
	repo.Write("top", "old")
	repo.Write("sub/file", "old")
	repo.Commit("Start")
	repo.Write("sub/file", "new")
	repo.Write("sub/added", "new")
	sub := filepath.Join(repo.Dir, "sub")
	w := workspace(t, sub)
	// A skill whose folder is the workspace does not open the working tree.
	expect(t, w.Files("HEAD", Folder{Path: sub}), [][2]string{
		{`Glob {"pattern": "**"}`, "sub/file\ntop"},
		{`Grep {"pattern": "new"}`, "No matches found"},
		{readCall(filepath.Join(sub, "file")), "     1\told"},
		{readCall("file"), "error: file does not exist; did you mean sub/file?"},
		{readCall("sub/added"), "error: sub/added does not exist⋯"},
	})
	before := w.Files("HEAD")
	expect(t, before, [][2]string{{readCall("top"), "     1\told"}})
	repo.Commit("Change")
	expect(t, before, [][2]string{{readCall("sub/file"), "     1\told"}})
	expect(t, w.Files("HEAD"), [][2]string{{readCall("sub/file"), "     1\tnew"}})

	for at, exists := range map[string]bool{
		"": true, "main": true, "HEAD^{tree}": true, "nowhere": false, "--all": false, "HEAD:top": false, strings.Repeat("1", 40): false,
	} {
		if err := w.Files(at).Check(t.Context()); (err == nil) != exists {
			t.Errorf("Check of %q: %v", at, err)
		}
	}
	if err := workspace(t, t.TempDir()).Files("HEAD").Check(t.Context()); err == nil {
		t.Error("Check passed outside a repository")
	}
}

func TestEqualBlobsAreReadOnce(t *testing.T) {
	repo := gittest.New(t)
	var want []string
	for i := range 100 {
		name, text := fmt.Sprintf("%02d", i), strings.Repeat("x", 1+i%40) // some are the same blob
		repo.Write(name, text)
		want = append(want, name+":1:"+text)
	}
	files := workspace(t, repo.Dir).Files(repo.Commit("Start"))
	expect(t, files, [][2]string{{`Grep {"pattern": "x", "output_mode": "content"}`, strings.Join(want, "\n")}})
	if cached := len(files.workspace.contents.items); cached != 40 {
		t.Errorf("%d blobs are cached, want 40", cached)
	}
}

func TestFolders(t *testing.T) {
	scratch := filepath.ToSlash(folder(t, map[string]string{"notes.txt": "noted"}))
	skill := filepath.ToSlash(filepath.Join(t.TempDir(), "bundled"))
	bundled := fstest.MapFS{"references/guide.md": {Data: []byte("guided")}}
	files := workspace(t, t.TempDir()).Files("", Folder{Path: scratch}, Folder{Path: skill, FS: bundled})
	expect(t, files, [][2]string{
		{readCall(scratch + "/notes.txt"), "     1\tnoted"},
		{readCall(scratch + "/note.txt"), "error: ⋯did you mean " + scratch + "/notes.txt?"},
		{readCall(scratch + "/.."), "error: ⋯outside⋯"},
		{readCall(skill + "/references/guide.md"), "     1\tguided"},
		{readCall("references/guide.md"), "error: ⋯did you mean " + skill + "/references/guide.md?"},
		{fmt.Sprintf(`Grep {"pattern": "guided", "path": %q}`, skill), "Found 1 file\n" + skill + "/references/guide.md"},
		{`Glob {"pattern": "**"}`, "No files found"},
	})
}

func TestChangesAreSeen(t *testing.T) {
	dir := t.TempDir()
	files, name, stamp := workspace(t, dir).Files(""), filepath.Join(dir, "file"), time.Now()
	for i := range 10 {
		if err := errors.Join(os.WriteFile(name, fmt.Append(nil, i), 0o600), os.Chtimes(name, stamp, stamp)); err != nil {
			t.Fatal(err)
		}
		expect(t, files, [][2]string{{readCall("file"), fmt.Sprint("     1\t", i)}})
	}
}

func TestCacheLoadsOnceAndStaysBounded(t *testing.T) {
	c := &NewWorkspace(t.TempDir()).contents
	var loads atomic.Int32
	get := func(changed int64) {
		e := entry{size: blockSize, version: version{name: "file", changed: changed}}
		if _, err := c.item(e).Try(func() ([]byte, error) { loads.Add(1); return nil, nil }); err != nil {
			t.Error(err)
		}
	}
	var wg sync.WaitGroup
	for range 8 {
		wg.Go(func() { get(0) })
	}
	wg.Wait()
	for changed := range int64(100) {
		get(changed)
	}
	if loads.Load() != 100 || len(c.items)*blockSize > cacheSize {
		t.Errorf("%d loads, %d items", loads.Load(), len(c.items))
	}
}
