package temporal

import (
	"bytes"
	"context"
	"encoding/json"
	"flag"
	"log/slog"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"go.temporal.io/api/history/v1"
	"go.temporal.io/api/temporalproto"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/converter"
	"go.temporal.io/sdk/log"
	sdk "go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"

	"skillrun/agents"
	"skillrun/engine"
	"skillrun/internal/run"
	"skillrun/internal/run/remote"
	"skillrun/internal/run/sharedfs"
	"skillrun/planner"
	"skillrun/skill"
)

var (
	update = flag.Bool("update", false, "record the history again, which needs a server")
	quiet  = log.NewStructuredLogger(slog.New(slog.DiscardHandler))
)

const (
	recordedSkill = "./testdata/recorded"
	recording     = "testdata/recorded.txtar"
)

// If this fails, a new worker could not take over the runs that are under way.
func TestReplay(t *testing.T) {
	if err := replayHistory(t, recordedSkill); err != nil {
		t.Error(err)
	}
}

func TestReplayNoticesAnotherSkill(t *testing.T) {
	text, err := os.ReadFile(filepath.Join(recordedSkill, "SKILL.md"))
	dir := t.TempDir()
	if err == nil {
		err = os.WriteFile(filepath.Join(dir, "SKILL.md"), bytes.Replace(text, []byte("in words"), []byte("in words[1:]"), 1), 0o666)
	}
	if err != nil {
		t.Fatal(err)
	}
	if replayHistory(t, dir) == nil {
		t.Error("a skill with fewer tasks replays the history")
	}
}

func replayHistory(t *testing.T, skillDir string) error {
	check := func(err error) {
		if t.Helper(); err != nil {
			t.Fatal(err)
		}
	}
	archive, err := txtar.ParseFile(recording)
	check(err)
	shared := t.TempDir()
	check(txtar.Write(archive, shared))
	recorded, err := client.HistoryFromJSON(bytes.NewReader(archive.Files[0].Data), client.HistoryJSONOptions{})
	check(err)

	library, err := skill.NewLibrary(skill.Places{Workspace: "."})
	check(err)
	found, err := library.Skill(skillDir, nil)
	check(err)
	plan, problems := planner.Compile(found, library, nil)
	if plan == nil {
		t.Fatal(problems)
	}
	w := &worker{shared: sharedfs.Folder(shared), runs: map[string]*openRun{}}
	w.Open = func(context.Context, remote.SessionSpec, run.AskFunc, string) (remote.Opened, error) {
		runner, err := agents.NewRunner(agents.Config{Library: library})
		return remote.Opened{Plan: plan, Options: engine.Options{Concurrency: 2}, Runner: runner}, err
	}
	replayer := sdk.NewWorkflowReplayer()
	replayer.RegisterWorkflowWithOptions(w.runWorkflow, workflow.RegisterOptions{Name: workflowName})
	return replayer.ReplayWorkflowHistory(quiet, recorded)
}

// ofThisMachine matches the fields of a history that name a host, a process or a binary.
var ofThisMachine = regexp.MustCompile(`"(identity|buildId|binaryChecksum|name)":"[^"]*[@:][^"]*"|"(buildId|binaryChecksum)":"[^"]*"`)

// record writes the history, with the outcomes that it names and a session that holds no path.
func (r *rig) record() {
	r.work()
	request := r.request(recordedSkill)
	request.Concurrency, request.Answers = 2, map[string]string{"sure": "yes"}
	run, _ := r.start(engine.Partial, request)
	recorded := r.histories(run)[0]
	var s workflowInput
	r.check(converter.GetDefaultDataConverter().FromPayloads(recorded.Events[0].GetWorkflowExecutionStartedEventAttributes().GetInput(), &s))
	values := foldersOf("", s).values
	archive := &txtar.Archive{
		Comment: []byte("A run of recorded/SKILL.md with scripted answers, and its part of the shared folder. `go test -update` records it again.\n"),
		Files:   []txtar.File{{Name: "history.json", Data: r.anonymous(recorded)}, {Name: values.Path(s.Session), Data: []byte(`{"HistoryEvents": 10000}`)}},
	}
	kept := map[string]bool{"": true}
	for _, e := range recorded.Events {
		var hash string
		if r.check(converter.GetDefaultDataConverter().FromPayloads(e.GetActivityTaskCompletedEventAttributes().GetResult(), &hash)); !kept[hash] {
			data, err := os.ReadFile(filepath.Join(r.home, "shared", values.Path(hash)))
			r.check(err)
			kept[hash], archive.Files = true, append(archive.Files, txtar.File{Name: values.Path(hash), Data: data})
		}
	}
	r.check(os.WriteFile(recording, txtar.Format(archive), 0o666))
}

// anonymous writes a history with one event a line.
func (r *rig) anonymous(h *history.History) []byte {
	var lines []string
	for _, e := range h.Events {
		line, err := temporalproto.CustomJSONMarshalOptions{}.Marshal(e)
		r.check(err)
		var compact bytes.Buffer
		r.check(json.Compact(&compact, line))
		lines = append(lines, ofThisMachine.ReplaceAllString(compact.String(), `"$1$2":"test"`))
	}
	return []byte("{\"events\": [\n" + strings.Join(lines, ",\n") + "\n]}")
}
