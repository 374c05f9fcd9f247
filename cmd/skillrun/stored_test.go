package main

import (
	"context"
	"database/sql"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"skillrun/internal/harness/model/scripted"
)

// Each folder of testdata/store has a whole run as a release left it: its request, events, entries and calls.
func TestARunOfEveryReleaseIsShownAndResumed(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the stored runs have the paths of a Unix system")
	}
	releases, _ := filepath.Glob("../../testdata/store/*")
	if len(releases) == 0 {
		t.Fatal("there are no stored runs")
	}
	for _, release := range releases {
		t.Run(filepath.Base(release), func(t *testing.T) {
			t.Parallel()
			r := newRig(t, "")
			r.restore(release)
			r.serve(func(context.Context, scripted.Request) scripted.Answer {
				return scripted.Answer{Error: "a finished prompt was asked again"}
			})
			for _, c := range []struct {
				line   string
				code   int
				prints []string
			}{
				{"runs", 0, []string{"release", "paused"}},
				{"show last", 0, []string{"notes[1]", "exited with code 3", "3 model calls"}},
				{"show last tag", 0, []string{"wörld"}},
				{"show last summary", 0, []string{"Sum up the ledger.", "Glob", "Scripted."}},
				{"show last --html -", 0, []string{"Judge the release."}},
				{"resume last --answer channel=beta", 3, []string{"wörld two small Scripted. failed beta"}},
			} {
				cmd := r.command(strings.Fields(c.line)...)
				printed, _ := cmd.CombinedOutput()
				for _, want := range c.prints {
					if code := cmd.ProcessState.ExitCode(); code != c.code || !strings.Contains(string(printed), want) {
						t.Fatalf("skillrun %s exited with %d, want %d and %q in:\n%.3000s", c.line, code, c.code, want, printed)
					}
				}
			}
			if _, err := os.Stat(filepath.Join(r.dir, "ledger")); err == nil {
				t.Error("a finished writer was run again")
			}
		})
	}
}

// restore puts a release's skill in the workspace, and its run in the store.
func (r *rig) restore(release string) {
	skill, err := os.ReadFile(filepath.Join(release, "SKILL.md"))
	r.check(err)
	r.save("release/SKILL.md", string(skill))
	workspace, err := filepath.EvalSymlinks(r.dir)
	r.check(err)
	dump, err := os.ReadFile(filepath.Join(release, "store.sql"))
	r.check(err)
	r.check(os.MkdirAll(r.store(), 0o700))
	db, err := sql.Open("sqlite", filepath.Join(r.store(), "store.db"))
	r.check(err)
	_, err = db.Exec(strings.ReplaceAll(string(dump), "$WORK", workspace))
	r.check(err)
	r.check(db.Close())
}
