package tool

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"skillrun/internal/git/gittest"
)

func TestNeedlesHideNoMatch(t *testing.T) {
	pieces := func(from ...string) *rapid.Generator[string] {
		return rapid.Map(rapid.SliceOf(rapid.SampledFrom(from)), func(s []string) string { return strings.Join(s, "") })
	}
	patterns := pieces("a", "ab", "K", "s", "é", "\uFFFD", "|", "(a|Ks)", "(?i:b)", "?", "*", "+", "{0,2}", "{2}", ".", "^", "$", `\b`, "[ab]")
	texts := pieces("a", "A", "b", "B", "k", "\u212A", "S", "\u017F", "é", "É", "\xff", " ", "\n", "\r\n")
	rapid.Check(t, func(t *rapid.T) {
		m, err := newMatcher(patterns.Draw(t, "pattern"), rapid.Bool().Draw(t, "ignore case"), false)
		if err != nil {
			t.Skip()
		}
		block := []byte(texts.Draw(t, "text"))
		matches, start := m.over(block), 0
		for line := range bytes.Lines(block) {
			text, _ := chomp(line)
			if got := matches != nil && matches(start, text); got != m.re.Match(text) {
				t.Fatalf("%q: got %v with needles %q", text, got, m.needles)
			}
			start += len(line)
		}
	})
}

// BenchmarkSearch sets the tools beside git on 20,000 files of 4 KiB.
func BenchmarkSearch(b *testing.B) {
	repo := gittest.New(b)
	body := strings.Repeat("\tif err := client.Send(ctx, request); err != nil { return err }\n", 64)
	for i := range 20_000 {
		repo.Write(fmt.Sprintf("area%d/part%d/file%d.go", i%20, i%1000, i), fmt.Sprintf("%sfunc Handler%d() {}\n", body, i))
	}
	repo.Git("config", "gc.auto", "0")
	commit := repo.Commit("Start")
	const search = `Grep {"pattern": "Handler1999\\w", "output_mode": "content"}`
	for _, c := range []struct{ name, at, call, git string }{
		{"glob", "", `Glob {"pattern": "**/file1999?.go"}`, "ls-files -co --exclude-standard **/file1999?.go"},
		{"grep", "", search, `grep --untracked -nE Handler1999\w`},
		{"grep-i", "", `Grep {"pattern": "handler1999\\w|absent", "-i": true}`, `grep --untracked -liE handler1999\w|absent`},
		{"grep-at", commit, search, `grep -nE Handler1999\w HEAD`},
	} {
		b.Run(c.name+"/git", func(b *testing.B) {
			for b.Loop() {
				repo.Git(strings.Fields(c.git)...)
			}
		})
		b.Run(c.name+"/first", func(b *testing.B) {
			for b.Loop() {
				w := NewWorkspace(repo.Dir)
				call(b, w.Files(c.at), c.call)
				w.Close()
			}
		})
		b.Run(c.name+"/again", func(b *testing.B) {
			files := workspace(b, repo.Dir).Files(c.at)
			if out := call(b, files, c.call); !strings.Contains(out, "file19999.go") {
				b.Fatal(out)
			}
			for b.Loop() {
				call(b, files, c.call)
			}
		})
	}
}
