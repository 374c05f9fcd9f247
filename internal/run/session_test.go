package run_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"skillrun/engine"
	"skillrun/internal/harness/model/scripted"
	"skillrun/internal/harness/settings"
	"skillrun/internal/harness/steering"
	"skillrun/internal/run"
	"skillrun/internal/run/store"
)

// greet asks a model, then the user, and then writes a file.
const greet = "---\ndescription: Greets\n---\n" +
	"## draft\n```step\n```\nGreet $ARGUMENTS.\n\n" +
	"## sure\n```step\nask: Send it?\noutput: bool\n```\n\n" +
	"## sent\n```step\nwhen: sure\nrun: echo sent {{ draft }}\n```\n"

// A fixture is a user with a workspace, a run store and a scripted model.
type fixture struct {
	*testing.T
	env   run.Env
	dir   string
	runs  *store.Store
	url   string
	calls atomic.Int64
}

func newFixture(t *testing.T) *fixture {
	f := &fixture{T: t, dir: t.TempDir(), env: run.NewEnv(t.TempDir(), settings.Folders{Config: t.TempDir(), Data: t.TempDir()})}
	f.write(f.dir, "greet/SKILL.md", greet)
	server, err := scripted.Start(func(context.Context, scripted.Request) scripted.Answer {
		f.calls.Add(1)
		return scripted.Answer{Text: "hello"}
	})
	f.check(err)
	t.Cleanup(server.Close)
	f.url = server.URL
	f.runs, err = f.env.OpenStore()
	f.check(err)
	t.Cleanup(func() { f.runs.Close() })
	return f
}

func (f *fixture) check(err error) {
	if f.Helper(); err != nil {
		f.Fatal(err)
	}
}

func (f *fixture) write(dir, name, content string) {
	path := filepath.Join(dir, name)
	f.check(os.MkdirAll(filepath.Dir(path), 0o777))
	f.check(os.WriteFile(path, []byte(content), 0o666))
}

func (f *fixture) request() run.Request {
	f.Helper()
	workspace, err := f.env.Open(f.Context(), f.dir, nil)
	f.check(err)
	target, err := workspace.CompileSkill("./greet")
	f.check(err)
	r := target.NewRequest()
	r.Arguments, r.Model, r.BaseURL = "Ada", "scripted", f.url
	return r
}

func (f *fixture) session(r run.Request, o run.Options) *run.Session {
	f.Helper()
	s, err := run.NewSession(r, o)
	f.check(err)
	return s
}

// run runs a session, which must end with a status.
func (f *fixture) run(s *run.Session, want engine.Status) run.Result {
	f.Helper()
	result, err := s.Run(f.Context(), func(engine.Event) {})
	f.check(errors.Join(err, result.StoreErr))
	if result.Status != want {
		f.Fatalf("the run is %s (%v), want %s", result.Status, result.Err, want)
	}
	return result
}

// start stores and runs a request, and returns what the store has of it.
func (f *fixture) start(r run.Request, o run.Options, want engine.Status) store.Info {
	f.Helper()
	s := f.session(r, o)
	f.check(s.Begin(f.runs))
	f.run(s, want)
	return f.last()
}

func (f *fixture) last() store.Info {
	f.Helper()
	info, err := f.env.Find(f.runs, "last", f.dir)
	f.check(err)
	return info
}

var agreeing = run.Options{Ask: func(context.Context, string, *engine.Question) (any, error) { return true, nil }}

func TestAStoredRunIsReadBack(t *testing.T) {
	f := newFixture(t)
	info := f.start(f.request(), agreeing, engine.OK)

	r, err := run.ReadRequest(info)
	f.check(err)
	result, _, err := run.ReadResult(info)
	f.check(err)
	usage, err := run.ReadUsage(f.runs, info.ID)
	f.check(err)
	if r.Arguments != "Ada" || r.BaseURL != f.url || result.Status != engine.OK || result.Value != "sent hello" || usage.Calls != 1 {
		t.Errorf("got the request %+v, the result %+v and the usage %+v", r.Request, result, usage)
	}
}

func TestAPausedRunResumesWithoutAskingTheModelAgain(t *testing.T) {
	f := newFixture(t)
	r := f.request()
	r.NoCache = true // so that only the journal can spare the second call
	info := f.start(r, run.Options{}, engine.Paused)

	restored, err := f.env.Restore(t.Context(), info)
	f.check(err)
	s := f.session(restored.Request, agreeing)
	f.check(s.Resume(f.runs, info))
	result := f.run(s, engine.OK)
	if result.Value != "sent hello" || f.calls.Load() != 1 || s.Usage.Calls != 1 {
		t.Errorf("got %q after %d calls, of which %d were counted", result.Value, f.calls.Load(), s.Usage.Calls)
	}
	if last := f.last(); last.ID != info.ID || last.Status != string(engine.OK) {
		t.Errorf("the last run is %s, which is %s", last.ID, last.Status)
	}
}

func TestAChangedSkillIsNotRestored(t *testing.T) {
	f := newFixture(t)
	info := f.start(f.request(), run.Options{}, engine.Paused)
	f.write(f.dir, "greet/SKILL.md", strings.Replace(greet, "Greet ", "Insult ", 1))
	if _, err := f.env.Restore(t.Context(), info); err == nil || !strings.Contains(err.Error(), "SKILL.md has changed since run "+info.ID) {
		t.Errorf("got %v", err)
	}
}

func TestAKeyInTheBaseURLIsNotStored(t *testing.T) {
	f := newFixture(t)
	r := f.request()
	r.BaseURL = strings.Replace(f.url, "://", "://me:hunter2@", 1)
	info := f.start(r, agreeing, engine.OK)
	stored, err := run.ReadRequest(info)
	f.check(err)
	if !stored.PrivateURL || strings.Contains(string(info.Request), "hunter2") {
		t.Errorf("the store has %s", info.Request)
	}
}

func TestARunThatWasNotBegunLeavesNothing(t *testing.T) {
	f := newFixture(t)
	temporary := t.TempDir()
	t.Setenv("TMPDIR", temporary)
	result := f.run(f.session(f.request(), agreeing), engine.OK)

	infos, err := f.runs.Runs()
	f.check(err)
	left, err := os.ReadDir(temporary)
	f.check(err)
	if result.Value != "sent hello" || len(infos) > 0 || len(left) > 0 {
		t.Errorf("got %q, the runs %v and the files %v", result.Value, infos, left)
	}
}

func TestARequestWithoutAModelIsRefusedButCanBeDryRun(t *testing.T) {
	f := newFixture(t)
	r := f.request()
	r.Model, r.BaseURL = "", ""
	if _, err := run.NewSession(r, agreeing); err == nil || !strings.Contains(err.Error(), "this skill needs a model") {
		t.Errorf("got %v", err)
	}
	events := 0
	result, err := run.DryRun(t.Context(), r, run.Options{}, func(engine.Event) { events++ })
	if err != nil || result.Err != nil || events == 0 || f.calls.Load() > 0 {
		t.Errorf("got %v and %v, after %d events and %d calls", err, result.Err, events, f.calls.Load())
	}
}

func TestTheSettingsAreReadOnceUntilAReload(t *testing.T) {
	f := newFixture(t)
	f.write(f.env.Folders.Config, "settings.yaml", "model: mine/scripted\nprofiles: {mine: {base_url: '"+f.url+"'}}\n")
	f.request()
	f.write(f.env.Folders.Config, "settings.yaml", "[")

	r := f.request()
	r.Model, r.BaseURL = "", "" // so that only the settings name a model
	f.run(f.session(r, agreeing), engine.OK)
	if _, err := run.NewSession(r, run.Options{Isolated: true}); err == nil {
		t.Error("an isolated run has the user's model")
	}
	if _, err := f.env.Reload().Open(t.Context(), f.dir, nil); err == nil {
		t.Error("a reload did not see the broken settings")
	}
}

// fakeExecutor does no task, and ends each session in one way.
type fakeExecutor struct {
	result   engine.Result
	err      error
	reopened string
}

func (x *fakeExecutor) Reopen(runs *store.Store, info store.Info) (*store.Run, error) {
	x.reopened = info.ID
	return runs.Resume(info.ID)
}

func (*fakeExecutor) Mailbox(*run.Session) *steering.Mailbox { return nil }

func (x *fakeExecutor) Execute(_ context.Context, _ *run.Session, observe func(engine.Event)) (engine.Result, error) {
	observe(engine.Event{Kind: engine.Warned, Message: "from afar"})
	return x.result, x.err
}

func TestAnExecutorDoesTheRunAndTheSessionStoresItsEnd(t *testing.T) {
	f := newFixture(t)
	r := f.request()
	r.Model = "" // which only the executor may refuse
	x := &fakeExecutor{result: engine.Result{Status: engine.Failed, Err: errors.New("no luck")}}
	info := f.start(r, run.Options{Executor: x}, engine.Failed)
	if info.Status != string(engine.Failed) || info.Error != "no luck" {
		t.Errorf("the store has the status %q and the error %q", info.Status, info.Error)
	}

	x.result = engine.Result{Status: engine.OK, HasValue: true, Value: "done"}
	s := f.session(r, run.Options{Executor: x})
	f.check(s.Resume(f.runs, info))
	var seen []string
	_, err := s.Run(t.Context(), func(e engine.Event) { seen = append(seen, e.Message) })
	f.check(err)
	result, _, err := run.ReadResult(f.last())
	f.check(err)
	if x.reopened != info.ID || len(seen) != 1 || result.Value != "done" || f.calls.Load() > 0 {
		t.Errorf("%q was reopened, with the events %q, the result %+v and %d calls", x.reopened, seen, result, f.calls.Load())
	}

	x.err = errors.New("no worker")
	if _, err := f.session(r, run.Options{Executor: x}).Run(t.Context(), func(engine.Event) {}); !errors.Is(err, x.err) {
		t.Errorf("got %v", err)
	}
}
