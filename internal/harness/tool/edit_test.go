package tool

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"

	"skillrun/internal/harness/permission"
	"skillrun/internal/sys/git/gittest"
)

const bom = "\ufeff"

// gated is a caller behind a real gate.
func gated(t *testing.T, files *Files, allow, deny string) *Caller {
	t.Helper()
	parse := func(text string) []permission.Rule {
		rules, err := permission.Parse(text)
		if err != nil {
			t.Fatal(err)
		}
		return rules
	}
	scratch := t.TempDir()
	gate := permission.NewGate(permission.Policy{Allow: parse(allow), Deny: parse(deny), Workspace: files.workspace.dir})
	return &Caller{Files: files, Seen: new(SeenFiles), Scratch: scratch, Permit: func(ctx context.Context, r permission.Request) error {
		return gate.Check(ctx, r, permission.Scope{Scratch: scratch})
	}}
}

func writeCall(path, content string) string {
	return fmt.Sprintf(`Write {"file_path": %q, "content": %q}`, path, content)
}

func editCall(path, before, after string) string {
	return fmt.Sprintf(`Edit {"file_path": %q, "old_string": %q, "new_string": %q}`, path, before, after)
}

func contentOf(t *testing.T, path ...string) string {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(path...))
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

func TestChanges(t *testing.T) {
	const all = `Edit {"file_path": "f", "old_string": "x", "new_string": "y\nz", "replace_all": true}`
	for _, c := range []struct{ before, call, says, after string }{
		{"a\nb\n", editCall("f", "b\n", ""), "Edited f at line 2.", "a\n"},
		{"a\r\nb\r\nc", editCall("f", "a\nb", "1\n2\n3"), "Edited⋯", "1\r\n2\r\n3\r\nc"},
		{"a\r\nb", editCall("f", "\nb", "\nb\r\nc"), "Edited⋯", "a\r\nb\r\nc"},
		{"a\r\nb", editCall("f", "b", "b\nc"), "Edited⋯", "a\r\nb\r\nc"},
		{"x\r\nx\nx\r\n", all, "Edited f in 3 places, from line 1.", "y\r\nz\r\ny\nz\ny\r\nz\r\n"},
		{bom + "a\xe9\r", editCall("f", "a", "b"), "Edited f at line 1.", bom + "b\xe9\r"},
		{bom + "a\r\nb\r\n", editCall("f", "a\nb\n", ""), "Edited⋯", bom},
		{bom + "a\n" + bom + "a\n", editCall("f", bom+"a", "a"), "Edited f at line 2.", bom + "a\na\n"},
		{bom + "a", writeCall("f", bom+"b"), "Replaced f.", bom + "b"},
		{bom + "a\r\n", writeCall("f", "b\nc\n"), "Replaced f.", bom + "b\r\nc\r\n"},
		{"a", writeCall("f", ""), "Replaced f.", ""},
		{"a\nb\na", editCall("f", "a", "c"), "error: old_string occurs 2 times in f, from line 1 to line 3⋯", "a\nb\na"},
		{"aaa", editCall("f", "aa", "c"), "error: old_string occurs 2 times⋯", "aaa"},
		{"a", editCall("f", "b", "c"), "error: old_string is not in f; Read⋯", "a"},
		{"\ta b", editCall("f", "  a b", "c"), "error: ⋯other spaces⋯", "\ta b"},
		{"a", editCall("f", "", "c"), "error: old_string is empty⋯", "a"},
		{"a", editCall("f", "a", "a"), "error: ⋯the same⋯", "a"},
		{"a\x00", editCall("f", "a", "b"), "error: f is a binary file⋯", "a\x00"},
		{"a", editCall("g", "a", "b"), "error: g does not exist⋯", "a"},
		{"a", writeCall("f/g", "b"), "error: f/g cannot be written⋯", "a"},
		{"a", writeCall(".", "b"), "error: . is a folder⋯", "a"},
		{"a", `Write {"file_path": "f"}`, "error: content is required⋯", "a"},
	} {
		dir := folder(t, map[string]string{"f": c.before})
		expect(t, workspace(t, dir).Files(""), [][2]string{{readCall("f"), "⋯"}, {c.call, c.says}})
		if left, _ := os.ReadDir(dir); contentOf(t, dir, "f") != c.after || len(left) != 1 {
			t.Errorf("%s left %v, with %q; want %q", c.call, left, contentOf(t, dir, "f"), c.after)
		}
	}
}

func TestModeIsKept(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("no modes")
	}
	for mode, says := range map[fs.FileMode]string{0o775: "Edited⋯", 0o600: "Edited⋯", 0o444: "error: ⋯marked read-only"} {
		dir := folder(t, map[string]string{"f": "a"})
		if err := os.Chmod(filepath.Join(dir, "f"), mode); err != nil {
			t.Fatal(err)
		}
		expect(t, workspace(t, dir).Files(""), [][2]string{{editCall("f", "a", "b"), says}})
		if info, err := os.Stat(filepath.Join(dir, "f")); err != nil || info.Mode() != mode {
			t.Errorf("%v became %v, %v", mode, info.Mode(), err)
		}
	}
}

func TestConcurrentEditsAreAllKeptAndSeen(t *testing.T) {
	var lines strings.Builder
	for i := range 20 {
		fmt.Fprintf(&lines, "old %d.\n", i)
	}
	text := lines.String()
	dir := folder(t, map[string]string{"f": text})
	w := workspace(t, dir)
	var wg sync.WaitGroup
	for i := range 20 {
		wg.Go(func() {
			changed := fmt.Sprintf("new %d.", i)
			expect(t, w.Files(""), [][2]string{
				{readCall("f"), "⋯ 0.⋯ 19."},
				{editCall("f", fmt.Sprintf("old %d.", i), changed), "Edited⋯"},
				{readCall("f"), "⋯" + changed + "⋯"},
			})
		})
	}
	wg.Wait()
	if got := contentOf(t, dir, "f"); got != strings.ReplaceAll(text, "old", "new") {
		t.Errorf("got %q", got)
	}
}

func TestWritesAreConfined(t *testing.T) {
	outside, skill := t.TempDir(), folder(t, map[string]string{"a": "a"})
	repo := gittest.New(t)
	repo.Write("src/a", "a")
	repo.Write("runs/1/scratch/a", "a")
	for name, target := range map[string]string{
		"src/out": outside, "src/dangling": filepath.Join(outside, "new"), "src/git": "../.git", "src/runs": "../runs", "src/top": "..", "in": "src/a",
	} {
		repo.Symlink(name, target)
	}
	w := workspace(t, repo.Dir, filepath.Join(repo.Dir, "runs"), filepath.Join(repo.Dir, "later"))
	caller := gated(t, w.Files("", Folder{Path: skill}), "Edit(src/**)", "")
	caller.Scratch = filepath.Join(repo.Dir, "runs", "1", "scratch")
	const escapes, inGit, ours = "error: ⋯outside the workspace⋯", "error: ⋯is in .git⋯", "error: ⋯own settings⋯"
	expectAs(t, caller, [][2]string{
		{writeCall("src/new/deep/b", "b"), "Created src/new/deep/b."},
		{editCall("in", "a", "b"), "Edited in at line 1."},
		{readCall("src/a"), "     1\tb"},
		{writeCall(filepath.Join(caller.Scratch, "b"), "b"), "Created ⋯"},
		{writeCall("b", "b"), "error: Write(b) is not permitted⋯"},
		{writeCall("src/top/b", "b"), "error: Write(b) is not permitted⋯"},
		{writeCall("../b", "b"), escapes},
		{writeCall("src/out/b", "b"), escapes},
		{writeCall("src/dangling", "b"), escapes},
		{editCall(filepath.Join(skill, "a"), "a", "b"), escapes},
		{writeCall("src/git/config", "b"), inGit},
		{writeCall("src/.GiT/config", "b"), inGit},
		{writeCall("src/.g\u200cit", "b"), inGit},
		{writeCall("src/runs/b", "b"), ours},
		{writeCall("RUNS/b", "b"), ours},
		{writeCall("later/b", "b"), ours},
	})
	for _, c := range []*Caller{{Files: w.Files(""), Readonly: true}, {Files: w.Files(repo.Commit("Start"))}} {
		expectAs(t, c, [][2]string{{writeCall("src/a", "c"), "error: this task is read-only⋯"}})
	}
	if left, _ := os.ReadDir(outside); len(left) > 0 {
		t.Errorf("outside lies %v", left)
	}
}

func TestDeniedFilesAreNotSeen(t *testing.T) {
	repo := gittest.New(t)
	repo.Write("a.txt", "key")
	repo.Write("sub/.env", "key")
	repo.Symlink("link", "sub/.env")
	repo.Symlink(".env", "a.txt")
	const denied = "error: ⋯the rule Read(.env) denies it⋯"
	for _, at := range []string{"", repo.Commit("Start")} {
		files := workspace(t, repo.Dir).Files(at)
		expectAs(t, gated(t, files, "Edit", "Read(.env)"), [][2]string{
			{readCall("sub/.env"), denied},
			{readCall("link"), denied},
			{readCall(".env"), denied},
			{readCall("sub"), "error: ⋯holds no files\n(This leaves out 1 withheld file.)"},
			{editCall("sub/.env", "key", "x"), denied},
			{`Grep {"pattern": "key", "path": "link"}`, denied},
			{`Grep {"pattern": "key"}`, "Found 1 file\na.txt\n(This leaves out 3 withheld files.)"},
			{`Glob {"pattern": "**"}`, "a.txt\n(This leaves out 3 withheld files.)"},
			{`Glob {"pattern": "sub/.env"}`, "No files found\n(This leaves out 1 withheld file.)"},
		})
		expectAs(t, gated(t, files, "", "Grep TodoWrite"), [][2]string{
			{`Grep {"pattern": "key"}`, "error: Grep is not permitted⋯"},
			{`TodoWrite {"todos": []}`, "error: TodoWrite is not permitted⋯"},
		})
	}
}

func TestTodoWrite(t *testing.T) {
	expect(t, workspace(t, t.TempDir()).Files(""), [][2]string{
		{`TodoWrite {"todos": [{"content": "a", "status": "completed", "id": "1"}, {"content": "b", "status": "in_progress"}]}`, "[x] a\n[>] b\n(1 of 2 done.)"},
		{`TodoWrite {"todos": [{"content": "a", "status": "done"}]}`, "error: step 1 needs⋯"},
		{`TodoWrite {"todos": "a"}`, "error: todos cannot be a JSON string⋯"},
	})
}
