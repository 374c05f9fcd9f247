package textfile_test

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"skillrun/internal/sys/textfile"
)

func TestAFileKeepsItsEncoding(t *testing.T) {
	for saved, want := range map[string]string{
		"":                  "b",
		"\xe9":              "\xe9b",
		"\xef\xbb\xbfa\xe9": "\xef\xbb\xbfa\xe9b",
		"\xff\xfea\x00":     "\xff\xfea\x00b\x00",
		"\xfe\xff\x00a":     "\xfe\xff\x00a\x00b",
	} {
		dir := t.TempDir()
		path := filepath.Join(dir, "new", "a.md")
		created := textfile.Create(dir, path, saved)
		f, err := textfile.Read(path)
		if err := errors.Join(created, err, f.Replace(f.Text+"b")); err != nil {
			t.Fatal(err)
		}
		if !errors.Is(f.Replace("c"), textfile.ErrChanged) || !errors.Is(textfile.Create(dir, path, "c"), textfile.ErrExists) {
			t.Errorf("%q: a text that was not read should not be written over", saved)
		}
		if got, _ := os.ReadFile(path); string(got) != want {
			t.Errorf("%q became %q, want %q", saved, got, want)
		}
	}
}
