package tool

import (
	"os"
	"path/filepath"
	"testing"
)

func TestAStrayNULDoesNotMakeAFileBinary(t *testing.T) {
	dir := folder(t, map[string]string{"a.go": "package a\n// x\x00y\n", "a.png": "\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR package"})
	caller := trusted(workspace(t, dir).Files(""))
	for _, c := range [][2]string{
		{`Read {"file_path": "a.go"}`, "     1\tpackage a\n     2\t// x\\x00y"},
		{`Grep {"pattern": "package"}`, "Found 1 file\na.go"},
		{`Write {"file_path": "a.go", "content": ""}`, `error: a.go was not replaced: it has a NUL byte, which Read shows as \x00 and which would be lost; change it with Edit`},
		{`Edit {"file_path": "a.go", "old_string": "package a", "new_string": "package b"}`, "Edited a.go at line 1."},
	} {
		if got := callAs(t, caller, c[0]); got != c[1] {
			t.Errorf("%s: got %q, want %q", c[0], got, c[1])
		}
	}
	if got, err := os.ReadFile(filepath.Join(dir, "a.go")); string(got) != "package b\n// x\x00y\n" {
		t.Errorf("the file holds %q: %v", got, err)
	}
}
