package review

import (
	"strings"
	"testing"

	"skillrun/internal/sys/git/gittest"
)

func TestAFindingIsPlacedByItsWholeFile(t *testing.T) {
	filler := strings.Repeat("filler\n", 20)
	// The diff of this text begins at line 69, and adds the lines 72 to 74.
	old := "top\n" + filler + "if open {\n\n    use(conn)\n}\n" + filler + "use(conn) // again\nif open {\nretry()\n" + filler + "edge()\nb\nc\n"
	repo := gittest.New(t)
	repo.Write("unix.txt", old)
	repo.Write("dos.txt", strings.ReplaceAll(old, "\n", "\r\n"))
	repo.Write("same.txt", old)
	repo.Write("a/new.txt", old)
	repo.Commit("base")
	added := "if open {\n\tuse(conn)\n}\n"
	repo.Write("unix.txt", old+added)
	repo.Write("dos.txt", strings.ReplaceAll(old+added, "\n", "\r\n"))
	repo.Write("new.txt", added+"fresh()\n")
	repo.Commit("head")
	change, err := Collect(t.Context(), repo.Dir, "HEAD")
	if err != nil {
		t.Fatal(err)
	}

	type place struct {
		path string
		line int
	}
	check := func(t *testing.T, quote string, from, want place, wantAtOnce bool) {
		t.Helper()
		f := AnchorFindings([]Finding{{Path: from.path, Line: from.line, Quote: quote}}, change)[0]
		if got := (place{f.Path, f.Line}); wantAtOnce && got != want {
			t.Errorf("%q at %v: the skeptic is told %v", quote, from, got)
		}
		r := mustMerge(t, repo.Dir, Reviews{Change: change, Reviews: []GroupReview{{Findings: []TracedFinding{{Finding: f}}, Refuted: []AsideFinding{{Finding: f}}}}})
		for _, f := range []Finding{r.Findings[0].Finding, r.Refuted[0].Finding} {
			if got := (place{f.Path, f.Line}); got != want {
				t.Errorf("%q at %v: got %v, want %v", quote, from, got, want)
			}
		}
	}
	t.Run("right", func(t *testing.T) {
		for _, path := range []string{"unix.txt", "dos.txt", "same.txt", "a/new.txt"} {
			for _, tt := range []struct {
				quote string
				line  int
			}{
				{"\tuse(conn)", 24},
				{"use(conn)", 46},
				{"24:    use(conn)", 24},
				{"if open {\r\n\tuse(conn)\r\n}", 22},
				{"if open {\n\tuse(conn)\n}", 24},
				{"if open {\n...\nfiller", 47},
				{"filler\nedge()", 68},
				{"filler\nedge()", 69},
			} {
				check(t, tt.quote, place{path, tt.line}, place{path, tt.line}, true)
			}
		}
	})
	t.Run("miscounted", func(t *testing.T) {
		check(t, "use(conn)", place{"unix.txt", 25}, place{"unix.txt", 24}, false)
		check(t, "use(conn)", place{"unix.txt", 1}, place{"unix.txt", 73}, false)
		check(t, "use(conn)", place{"dos.txt", 900}, place{"dos.txt", 73}, false)
		check(t, "use(conn)", place{"b/unix.txt", 71}, place{"unix.txt", 73}, false)
		check(t, "if open {\nuse(conn)\n}", place{"unix.txt", 47}, place{"unix.txt", 72}, false)
		check(t, "retry()", place{"same.txt", 5}, place{"same.txt", 48}, false)
		check(t, "fresh()", place{"same.txt", 5}, place{"new.txt", 4}, false)
		check(t, "fresh()", place{"b/new.txt", 4}, place{"new.txt", 4}, false)
		check(t, "invented()", place{"unix.txt", 5}, place{"unix.txt", 0}, false)
		check(t, "invented()", place{"gone.txt", 5}, place{"gone.txt", 0}, false)
	})
}
