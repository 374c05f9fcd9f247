package git

import (
	"fmt"
	"strings"
	"testing"

	"skillrun/internal/sys/git/gittest"
)

// source is a file with some lines that all have, and some of its own.
func source(name string, common, own int) string {
	var b strings.Builder
	for i := range common {
		fmt.Fprintf(&b, "// the licence, line %03d\n", i)
	}
	for i := range own {
		fmt.Fprintf(&b, "var x%03d = %13q\n", i, name)
	}
	return b.String()
}

func TestEditedRenamesArePairedPastGitsLimit(t *testing.T) {
	const files = maxGitRenames + 5
	r := gittest.New(t)
	for i := range files {
		r.Write(fmt.Sprint("old/a", i), source(fmt.Sprint(i), 12, 8))
	}
	r.Write("gone", source("gone", 0, 20))
	base := r.Commit("before")
	r.Git("rm", "-rq", ".")
	want := map[string]string{"gone": "gone", "fresh": "", "lookalike": "", "empty": ""}
	for i := range files {
		r.Write(fmt.Sprint("new/b", i), source(fmt.Sprint(i), 12, 8)+strings.Repeat("edited\n", 1+i%20))
		want[fmt.Sprint("new/b", i)] = fmt.Sprint("old/a", i)
	}
	r.Write("fresh", source("fresh", 0, 20))
	r.Write("lookalike", source("lookalike", 12, 8))
	r.Write("empty", "")
	repo, err := Open(t.Context(), r.Dir)
	if err != nil {
		t.Fatal(err)
	}
	defer repo.Close()
	deltas, err := repo.Deltas(t.Context(), base, r.Commit("after"), Scope{})
	if err != nil || len(deltas) != len(want) {
		t.Fatalf("got %d files and error %v, want %d", len(deltas), err, len(want))
	}
	for _, d := range deltas {
		if d.Old.Path != want[d.Path()] {
			t.Errorf("%s comes from %q, want %q", d.Path(), d.Old.Path, want[d.Path()])
		}
	}
}

func TestAFileIsComparedWithFewOthers(t *testing.T) {
	const files = 500
	for name, c := range map[string]struct {
		common, own int
		prefix      string // of an added file's own lines
		pairs       int
	}{
		"renamed":                       {0, 20, "", files},
		"renamed, mostly boilerplate":   {18, 2, "", files},
		"unrelated":                     {8, 12, "new", 0},
		"unrelated, mostly boilerplate": {15, 5, "new", files},
	} {
		side := func(content string) *renameSide {
			return &renameSide{delta: &Delta{}, size: len(content), pieces: cutPieces([]byte(content))}
		}
		var added, deleted []*renameSide
		for i := range files {
			deleted = append(deleted, side(source(fmt.Sprint(i), c.common, c.own)))
			added = append(added, side(source(fmt.Sprint(c.prefix, i), c.common, c.own)+"edited\n"))
		}
		x, pairs := newRenameIndex(deleted), 0
		x.pair(added)
		for _, side := range added {
			if side.paired {
				pairs++
			}
		}
		if pairs != c.pairs || x.comparisons > 20*files {
			t.Errorf("%s: %d pairs, want %d; %d comparisons for %d files", name, pairs, c.pairs, x.comparisons, files)
		}
	}
}
