package temporal

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/history/v1"
	"go.temporal.io/sdk/client"

	"skillrun/internal/cli"
	"skillrun/internal/harness/model/scripted"
	"skillrun/internal/run/journal"
	"skillrun/internal/run/store"
	"skillrun/internal/run/temporal/devserver"
	"skillrun/internal/view/report"
	"skillrun/internal/view/timeline"
)

// A rig is a client and a worker in this process, with a real server and a scripted model.
type rig struct {
	*testing.T
	cluster Cluster
	server  client.Client
	home    string
	url     string
	calls   atomic.Int64
	said    string // by the latest client
}

func newRig(t *testing.T, address string, cluster Cluster, answer func(scripted.Request) scripted.Answer) *rig {
	r := &rig{T: t, cluster: cluster, home: t.TempDir()}
	for _, entry := range os.Environ() {
		if name, _, _ := strings.Cut(entry, "="); name != "PATH" && name != "" {
			t.Setenv(name, "")
			r.check(os.Unsetenv(name))
		}
	}
	for name, value := range map[string]string{"HOME": r.home, "SKILLRUN_HOME": r.home, "TEMPORAL_ADDRESS": address, "TEMPORAL_TASK_QUEUE": rand.Text()} {
		t.Setenv(name, value)
	}
	model, err := scripted.Start(func(_ context.Context, request scripted.Request) scripted.Answer {
		r.calls.Add(1)
		return answer(request)
	})
	r.check(err)
	t.Cleanup(model.Close)
	r.url = model.URL
	r.server, err = client.Dial(client.Options{HostPort: address, Logger: quiet})
	r.check(err)
	t.Cleanup(r.server.Close)
	return r
}

func (r *rig) check(err error) {
	if r.Helper(); err != nil {
		r.Fatal(err)
	}
}

func (r *rig) program() cli.Program {
	return cli.Program{Name: "skillrun-temporal", Cluster: r.cluster}
}

func (r *rig) work(flags ...string) {
	log, written := io.Pipe()
	var worker sync.WaitGroup
	worker.Go(func() {
		defer written.Close()
		r.program().Execute(r.Context(), append([]string{"worker"}, flags...), nil, io.Discard, written)
	})
	_, _ = log.Read(make([]byte, 1)) // it has started
	worker.Go(func() { _, _ = io.Copy(io.Discard, log) })
	r.Cleanup(worker.Wait)
}

func (r *rig) skill(steps string) string {
	dir := r.TempDir()
	r.check(os.WriteFile(filepath.Join(dir, "SKILL.md"), []byte("---\ndescription: A test\n---\n"+strings.ReplaceAll(steps, "~~~", "```")), 0o666))
	return dir
}

func (r *rig) run(want int, args ...string) (record report.Record) {
	r.Helper()
	var out, said bytes.Buffer
	if code := r.program().Execute(r.Context(), append(args, "--json", "-q"), strings.NewReader(""), &out, &said); code != want {
		r.Fatalf("%q exits with %d, want %d:\n%.2000s", args, code, want, &said)
	}
	r.said = said.String()
	r.check(json.Unmarshal(out.Bytes(), &record))
	return record
}

// histories returns those of a run's latest session, the first one first.
func (r *rig) histories(run string) (chain []*history.History) {
	for execution := ""; execution != "" || chain == nil; {
		h := &history.History{}
		for events := r.server.GetWorkflowHistory(r.Context(), run, execution, false, enums.HISTORY_EVENT_FILTER_TYPE_ALL_EVENT); events.HasNext(); {
			e, err := events.Next()
			r.check(err)
			h.Events = append(h.Events, e)
		}
		chain, execution = append([]*history.History{h}, chain...), h.Events[0].GetWorkflowExecutionStartedEventAttributes().GetContinuedExecutionRunId()
	}
	return chain
}

// raw has every payload as it is, where JSON would have base64.
func (r *rig) raw(run string) (all []byte) {
	for _, h := range r.histories(run) {
		data, err := h.Marshal()
		r.check(err)
		all = append(all, data...)
	}
	return all
}

func echo(request scripted.Request) scripted.Answer { return scripted.Answer{Text: request.User()} }

func TestOnServer(t *testing.T) {
	address := devserver.Address(t)

	t.Run("a long run continues as new, with its question and its early answer", func(t *testing.T) {
		r := newRig(t, address, Cluster{historyEvents: 30}, echo)
		r.work()
		skill := r.skill("## Items\n~~~step\nfor: n in 1..12\n~~~\n{{ n }}\n## Early\n~~~step\nask: First?\n~~~\n## Late\n~~~step\nask: Second?\n~~~\n" +
			"## All\n~~~step\nvalue: join(items, ' ')\n~~~\n")
		run := r.run(0, skill, "--base-url", r.url, "--model", "scripted", "--concurrency", "3", "--answer", "early=yes", "--detach").Run
		r.run(5, "resume", run)
		if advice := "skillrun-temporal resume " + run + " --answer"; !strings.Contains(r.said, advice) {
			t.Errorf("a pause does not advise %q:\n%s", advice, r.said)
		}
		if got := r.run(0, "resume", run, "--answer", "late=yes"); got.Result != "1 2 3 4 5 6 7 8 9 10 11 12" || r.calls.Load() != 12 {
			t.Errorf("the result is %v, after %d calls", got.Result, r.calls.Load())
		}
		if stored := r.run(0, "show", run).Usage.Calls; stored != 12 {
			t.Errorf("the store has %d calls, want 12", stored)
		}
		if links := len(r.histories(run)); links < 3 {
			t.Errorf("the run has %d histories, want at least 3", links)
		}
	})

	t.Run("large tasks, results and transcripts stay out of the history", func(t *testing.T) {
		const size = 3 << 20
		r := newRig(t, address, Cluster{}, func(request scripted.Request) scripted.Answer {
			return scripted.Answer{Text: strconv.Itoa(len(request.User()))}
		})
		r.work()
		skill := r.skill("## Much\n~~~step\nrun: head -c 3145728 /dev/zero | tr '\\0' x\n~~~\n## Echo\n~~~step\ncontext: fork\n~~~\n{{ much }}\n" +
			"## Same\n~~~step\nvalue: much[:int(echo)]\n~~~\n")
		record := r.run(0, skill, "-C", skill, "--base-url", r.url, "--model", "scripted")
		if text, _ := record.Result.(string); len(text) != size {
			t.Errorf("the result has %d bytes, want %d", len(text), size)
		}
		if got := len(r.raw(record.Run)); got > 20<<10 {
			t.Errorf("the history has %d bytes", got)
		}
	})

	t.Run("no key enters the history or the shared folder", func(t *testing.T) {
		var sent atomic.Value
		r := newRig(t, address, Cluster{}, func(request scripted.Request) scripted.Answer {
			if sent.Store(request.Header.Get("Authorization")); request.User() == "2" {
				return scripted.Answer{Error: "not this one"}
			}
			return echo(request)
		})
		t.Setenv("SKILLRUN_API_KEY", "made-up-secret-key")
		url := strings.Replace(r.url, "//", "//user:made-up-secret-password@", 1) + "?token=made-up-secret-token"
		r.work("--base-url", url)
		skill := r.skill("## Items\n~~~step\nfor: n in 1..2\non_error: continue\n~~~\n{{ n }}\n")
		run := r.run(3, skill, "--base-url", url, "--model", "scripted").Run
		if sent.Load() != "Bearer made-up-secret-key" {
			t.Errorf("the model was sent %q", sent.Load())
		}
		if raw := r.raw(run); bytes.Contains(raw, []byte("made-up-secret")) || !bytes.Contains(raw, []byte(`"outcome"`)) {
			t.Errorf("the history holds a key, or its payloads cannot be searched:\n%q", raw)
		}
		r.check(filepath.WalkDir(filepath.Join(r.home, "shared"), func(path string, _ fs.DirEntry, err error) error {
			if data, _ := os.ReadFile(path); bytes.Contains(data, []byte("made-up-secret")) {
				t.Errorf("%s holds a key", path)
			}
			return err
		}))
	})

	t.Run("a cancel stops the tasks that a spent budget lets finish", func(t *testing.T) {
		r := newRig(t, address, Cluster{}, echo)
		r.work()
		skill := r.skill("## Nap\n~~~step\nrun: sleep 600\nreadonly: true\n~~~\n## Items\n~~~step\nfor: n in 1..2\nreadonly: true\n~~~\n{{ n }}\n")
		run := r.run(0, skill, "--base-url", r.url, "--model", "scripted", "--max-calls", "1", "--detach").Run
		events := r.server.GetWorkflowHistory(t.Context(), run, "", true, enums.HISTORY_EVENT_FILTER_TYPE_ALL_EVENT)
		// The workflow must have seen both prompts end, or the cancel would come before the pause.
		for prompts, seen := 0, false; !seen && events.HasNext(); {
			e, err := events.Next()
			r.check(err)
			if e.GetEventType() == enums.EVENT_TYPE_ACTIVITY_TASK_COMPLETED {
				prompts++
			}
			seen = prompts == 2 && e.GetEventType() == enums.EVENT_TYPE_WORKFLOW_TASK_COMPLETED
		}
		r.check(r.server.CancelWorkflow(t.Context(), run, ""))
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		r.check(r.server.GetWorkflow(ctx, run, "").Get(ctx, nil))
	})

	t.Run("a resume leaves the time in between out of the run's", func(t *testing.T) {
		r := newRig(t, address, Cluster{}, echo)
		r.work()
		run := r.run(1, r.skill("## Broken\n~~~step\nrun: exit 7\n~~~\n")).Run
		r.run(1, "resume", run)
		runs, err := store.Open(r.home)
		r.check(err)
		defer runs.Close()
		shown := timeline.New()
		r.check(journal.Replay(runs, run, shown.Observe))
		if len(shown.Pauses) != 1 {
			t.Errorf("the run has %d pauses, want 1", len(shown.Pauses))
		}
	})

	if *update {
		t.Run("record", func(t *testing.T) { newRig(t, address, Cluster{}, echo).record() })
	}
}
