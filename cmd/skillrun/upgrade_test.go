package main

import (
	"context"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"skillrun/internal/harness/model/scripted"
)

// The store in testdata/upgrade is of the first release. It has a review, and a conversation whose budget
// ran out after two writes. A change to a tool's description would make that one start over.
func TestRunsOutliveAnUpgrade(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the stored runs have the paths of a Unix system")
	}
	t.Parallel()
	r := newRig(t, "")
	r.restore("../../testdata/upgrade")
	r.serve(func(_ context.Context, request scripted.Request) scripted.Answer {
		if len(request.Messages) < 5 {
			return scripted.Answer{Error: "an answered call was asked again"}
		}
		return scripted.Answer{Text: "Both are added."}
	})
	listed, err := r.command("runs").Output()
	r.check(err)
	review := strings.Fields(strings.Split(string(listed), "\n")[2])[0]

	prints := func(line string, code int, want string) {
		t.Helper()
		cmd := r.command(strings.Fields(line)...)
		if printed, _ := cmd.CombinedOutput(); cmd.ProcessState.ExitCode() != code || !strings.Contains(string(printed), want) {
			t.Errorf("skillrun %s exited with %d, want %d and %q in:\n%.3000s", line, cmd.ProcessState.ExitCode(), code, want, printed)
		}
	}
	for _, how := range []string{"", "--json", "--html -", "--format markdown", "--format json", "--format sarif", "--format github"} {
		prints("show "+review+" "+how, 0, "The limit is negative")
	}
	prints("resume "+review, 2, "has finished, and the bundled code-review/")
	prints("resume last", 0, "Both are added.")
	if _, err := os.Stat(filepath.Join(r.dir, "ledger")); err == nil {
		t.Error("a finished write was repeated")
	}
}
