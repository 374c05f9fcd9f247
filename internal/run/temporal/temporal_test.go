package temporal

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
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

	"skillrun/engine"
	"skillrun/internal/harness/model/scripted"
	"skillrun/internal/harness/settings"
	"skillrun/internal/run"
	"skillrun/internal/run/journal"
	"skillrun/internal/run/remote"
	"skillrun/internal/run/store"
	"skillrun/internal/run/temporal/devserver"
	"skillrun/internal/view/timeline"
)

// A rig is a client and a worker in this process, with a real server and a scripted model.
type rig struct {
	*testing.T
	env        run.Env
	runs       *store.Store
	connection remote.Connection
	server     client.Client
	home       string
	url        string
	calls      atomic.Int64
}

func newRig(t *testing.T, address string, cluster Cluster, answer func(scripted.Request) scripted.Answer) *rig {
	r := &rig{T: t, home: t.TempDir()}
	for _, entry := range os.Environ() {
		if name, _, _ := strings.Cut(entry, "="); name != "PATH" && name != "" {
			t.Setenv(name, "")
			r.check(os.Unsetenv(name))
		}
	}
	t.Setenv("HOME", r.home)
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
	r.env = run.NewEnv(r.home, settings.Folders{Config: r.home, Data: r.home})
	r.runs, err = r.env.OpenStore()
	r.check(err)
	t.Cleanup(func() { r.runs.Close() })
	r.connection, err = cluster.Connect(t.Context(), remote.Config{Address: address, TaskQueue: rand.Text(), Data: r.home})
	r.check(err)
	t.Cleanup(r.connection.Close)
	return r
}

func (r *rig) check(err error) {
	if r.Helper(); err != nil {
		r.Fatal(err)
	}
}

// work starts a worker, which has the model's URL.
func (r *rig) work() {
	log, written := io.Pipe()
	opener := remote.Opener{Env: r.env, BaseURL: r.url}
	var worker sync.WaitGroup
	worker.Go(func() {
		written.CloseWithError(r.connection.Work(r.Context(), remote.Worker{Tasks: 32, Open: opener.Open, Log: written}))
	})
	r.Cleanup(worker.Wait)
	_, err := log.Read(make([]byte, 1)) // it has started
	r.check(err)
	worker.Go(func() { _, _ = io.Copy(io.Discard, log) })
}

func (r *rig) skill(steps string) string {
	dir := r.TempDir()
	r.check(os.WriteFile(filepath.Join(dir, "SKILL.md"), []byte("---\ndescription: A test\n---\n"+strings.ReplaceAll(steps, "~~~", "```")), 0o666))
	return dir
}

// request asks for a run of a skill on the scripted model.
func (r *rig) request(skill string) run.Request {
	workspace, err := r.env.Open(r.Context(), "", nil)
	r.check(err)
	target, err := workspace.CompileSkill(skill)
	r.check(err)
	request := target.NewRequest()
	request.Model, request.BaseURL, request.Concurrency = "scripted", r.url, engine.DefaultConcurrency
	return request
}

// start has the workers do a new run. If it is to end as remote.Detached, it leaves the run to them.
func (r *rig) start(want engine.Status, request run.Request) (id string, value any) {
	r.Helper()
	s := r.session(request, want == remote.Detached)
	r.check(s.Begin(r.runs))
	return s.ID, r.run(s, want)
}

func (r *rig) resume(want engine.Status, id string, answers map[string]string) (value any) {
	r.Helper()
	info, err := r.runs.Find(id)
	r.check(err)
	stored, err := r.env.Restore(r.Context(), info)
	r.check(err)
	stored.Answers = answers
	s := r.session(stored.Request, false)
	r.check(s.Resume(r.runs, info))
	return r.run(s, want)
}

// session pauses at a question for which the request has no answer.
func (r *rig) session(request run.Request, detach bool) *run.Session {
	ask := func(_ context.Context, path string, q *engine.Question) (any, error) {
		if answer, given := request.Answers[path]; given {
			return q.Output.Parse(answer)
		}
		return nil, engine.ErrPaused
	}
	s, err := run.NewSession(request, run.Options{Ask: ask, Executor: &remote.Executor{Connection: r.connection, Detach: detach}})
	r.check(err)
	return s
}

func (r *rig) run(s *run.Session, want engine.Status) (value any) {
	r.Helper()
	result, err := s.Run(r.Context(), func(engine.Event) {})
	r.check(errors.Join(err, result.StoreErr))
	if result.Status != want {
		r.Fatalf("the run ends as %s, want %s: %.2000v", result.Status, want, result.Err)
	}
	return result.Value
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
		request := r.request(skill)
		request.Concurrency, request.Answers = 3, map[string]string{"early": "yes"}
		id, _ := r.start(remote.Detached, request)
		r.resume(engine.Paused, id, nil)
		if got := r.resume(engine.OK, id, map[string]string{"late": "yes"}); got != "1 2 3 4 5 6 7 8 9 10 11 12" || r.calls.Load() != 12 {
			t.Errorf("the result is %v, after %d calls", got, r.calls.Load())
		}
		if stored, err := run.ReadUsage(r.runs, id); err != nil || stored.Calls != 12 {
			t.Errorf("the store has %d calls, want 12: %v", stored.Calls, err)
		}
		if links := len(r.histories(id)); links < 3 {
			t.Errorf("the run has %d histories, want at least 3", links)
		}
	})

	t.Run("an item that is too large is split", func(t *testing.T) {
		r := newRig(t, address, Cluster{}, func(request scripted.Request) scripted.Answer {
			if len(request.User()) > 1 {
				return scripted.Answer{Error: "this exceeds the maximum context length"}
			}
			return echo(request)
		})
		r.work()
		skill := r.skill("## Items\n~~~step\nfor: x in [['a', 'b'], ['c']]\nsplit: chunk(x, 1)\n~~~\n{{ join(x, '') }}\n## All\n~~~step\nvalue: join(items, ' ')\n~~~\n")
		if _, got := r.start(engine.OK, r.request(skill)); got != "a b c" {
			t.Errorf("the result is %v", got)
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
		id, result := r.start(engine.OK, r.request(skill))
		if text, _ := result.(string); len(text) != size {
			t.Errorf("the result has %d bytes, want %d", len(text), size)
		}
		if got := len(r.raw(id)); got > 20<<10 {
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
		r.url = strings.Replace(r.url, "//", "//user:made-up-secret-password@", 1) + "?token=made-up-secret-token"
		r.work()
		skill := r.skill("## Items\n~~~step\nfor: n in 1..2\non_error: continue\n~~~\n{{ n }}\n")
		run, _ := r.start(engine.Partial, r.request(skill))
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
		request := r.request(skill)
		request.Budget.Calls = 1
		run, _ := r.start(remote.Detached, request)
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
		run, _ := r.start(engine.Failed, r.request(r.skill("## Broken\n~~~step\nrun: exit 7\n~~~\n")))
		r.resume(engine.Failed, run, nil)
		shown := timeline.New()
		r.check(journal.Replay(r.runs, run, shown.Observe))
		if len(shown.Pauses) != 1 {
			t.Errorf("the run has %d pauses, want 1", len(shown.Pauses))
		}
	})

	if *update {
		t.Run("record", func(t *testing.T) { newRig(t, address, Cluster{}, echo).record() })
	}
}
