package main

import (
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"skillrun/internal/harness/model/scripted"
	"skillrun/internal/view/report"
)

// A rig runs the real program from Go, for what a script cannot say: many processes, chance and load.
type rig struct {
	*testing.T
	dir, home string
	url       string // of the model
}

// newRig makes a workspace of the files in a txtar archive.
func newRig(t *testing.T, archive string) *rig {
	r := &rig{T: t, dir: t.TempDir(), home: t.TempDir()}
	r.check(txtar.Write(txtar.Parse([]byte(archive)), r.dir))
	return r
}

func (r *rig) check(err error) {
	if r.Helper(); err != nil {
		r.Fatal(err)
	}
}

func (r *rig) serve(answer func(context.Context, scripted.Request) scripted.Answer) {
	server, err := scripted.Start(answer)
	r.check(err)
	r.Cleanup(server.Close)
	r.url = server.URL
}

func (r *rig) command(args ...string) *exec.Cmd {
	cmd := exec.CommandContext(r.Context(), "skillrun", args...) // TestMain has put it on the PATH
	cmd.Dir, cmd.Env = r.dir, []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + r.home, "TMPDIR=" + r.home, "SKILLRUN_HOME=" + r.store(), "GORACE=atexit_sleep_ms=0",
		"SKILLRUN_MODEL=scripted", "SKILLRUN_BASE_URL=" + r.url,
	}
	return cmd
}

func (r *rig) store() string { return filepath.Join(r.home, "state") }

// finish runs a command line that must end well, and returns its record. It may be called from any goroutine.
func (r *rig) finish(args ...string) (record report.Record) {
	r.Helper()
	var warnings strings.Builder
	cmd := r.command(append(args, "--json", "--quiet")...)
	cmd.Stderr = &warnings
	printed, err := cmd.Output()
	if err == nil {
		err = json.Unmarshal(printed, &record)
	}
	if err != nil || warnings.Len() > 0 {
		r.Errorf("skillrun %q: error %v, and on stderr:\n%.2000s", args, err, &warnings)
	}
	return record
}
