package jsonfile

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestRead(t *testing.T) {
	for _, tt := range []struct {
		content, problem string
		found            bool
	}{
		{content: `{"n": 1}`, found: true},
		{content: "\uFEFF{\r\n\"N\": 1\r\n}\r\n", found: true},
		{content: " \n"},
		{content: "{ /* a */\n\"n\": 1,\n} // b", found: true},
		{content: "{\n\"n\": 1\n\"m\": 2}", problem: "f.json:3: "},
		{content: `{"n": "one"}`, problem: `expected a number in "N"`},
		{content: `[]`, problem: "expected an object"},
		{content: strings.Repeat(" ", maxSize+1), problem: "larger than the limit"},
	} {
		path := filepath.Join(t.TempDir(), "f.json")
		if err := os.WriteFile(path, []byte(tt.content), 0o600); err != nil {
			t.Fatal(err)
		}
		var v struct{ N int }
		found, err := Read(path, &v)
		if found != tt.found || found && v.N != 1 || (err == nil) != (tt.problem == "") || err != nil && !strings.Contains(err.Error(), tt.problem) {
			t.Errorf("%.20q: found %v, %+v, error %v", tt.content, found, v, err)
		}
	}
}

func TestReadWhatIsNoFile(t *testing.T) {
	dir := t.TempDir()
	if found, err := Read(filepath.Join(dir, "missing"), new(any)); found || err != nil {
		t.Errorf("a missing file: found %v, error %v", found, err)
	}
	if _, err := Read(dir, new(any)); err == nil {
		t.Error("a folder is read")
	}
}
