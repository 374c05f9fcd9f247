package demo

import (
	"go/format"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

func shopFiles(t *testing.T, changed bool) map[string]string {
	t.Helper()
	dir := t.TempDir()
	if err := write(dir, changed); err != nil {
		t.Fatal(err)
	}
	paths, _ := filepath.Glob(filepath.Join(dir, "*", "*"))
	files := map[string]string{}
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		files[filepath.ToSlash(path[len(dir)+1:])] = string(data)
	}
	return files
}

func TestTheShopIsWellFormedGo(t *testing.T) {
	for _, changed := range []bool{false, true} {
		for path, text := range shopFiles(t, changed) {
			if formatted, err := format.Source([]byte(text)); filepath.Ext(path) == ".go" && string(formatted) != text {
				t.Errorf("%s is not as gofmt leaves it (%v):\n%s", path, err, text)
			}
		}
	}
}

// A reader may open the places that the scripted answers cite in prose, which nothing anchors.
func TestTheScriptCitesTheRightLines(t *testing.T) {
	holds := map[string]string{"api/routes.go": "/api/export", "api/server.go": "max(n, 1)", "store/export.go": "FROM customers"}
	files := shopFiles(t, true)
	for _, part := range script {
		answer := part.turns[len(part.turns)-1].Calls[0].Arguments
		for _, cited := range regexp.MustCompile(`([\w/]+\.go):(\d+)`).FindAllStringSubmatch(answer, -1) {
			number, _ := strconv.Atoi(cited[2])
			if line := strings.Split(files[cited[1]], "\n")[number-1]; !strings.Contains(line, holds[cited[1]]) {
				t.Errorf("%s is %q, which lacks %q", cited[0], line, holds[cited[1]])
			}
			delete(holds, cited[1])
		}
	}
	if len(holds) > 0 {
		t.Errorf("the script no longer cites %v", holds)
	}
}
