//go:build unix

package tool

import (
	"errors"
	"os"
	"path/filepath"
	"syscall"
	"testing"
)

func TestOddFiles(t *testing.T) {
	dir := folder(t, map[string]string{"two\nlines": "text", "sparse": ""})
	alias := filepath.Join(t.TempDir(), "alias")
	err := errors.Join(syscall.Mkfifo(filepath.Join(dir, "fifo"), 0o600), os.Truncate(filepath.Join(dir, "sparse"), 8<<30), os.Symlink(dir, alias))
	if err != nil {
		t.Fatal(err)
	}
	expect(t, workspace(t, alias).Files(""), [][2]string{
		{readCall("fifo"), "error: fifo is a pipe⋯"},
		{readCall(filepath.Join(alias, "sparse")), "error: sparse is a binary file⋯"},
		{`Grep {"pattern": "text"}`, "Found 1 file\n" + `"two\nlines"`},
	})
}
