package engine

import (
	"context"
	"maps"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/fstest"
	"testing/synctest"

	"github.com/google/go-cmp/cmp"

	"skillrun/planner"
	"skillrun/skill"
)

// steps writes a skill from short forms: "## id | key: value | key: value | > text".
// Any other line is taken as it is.
func steps(lines ...string) string {
	var b strings.Builder
	for _, line := range lines {
		if !strings.HasPrefix(line, "##") {
			b.WriteString(line + "\n")
			continue
		}
		line, text, _ := strings.Cut(line, " | > ")
		heading, keys, _ := strings.Cut(line, " | ")
		b.WriteString("\n" + heading + "\n```yaml step\n" + strings.ReplaceAll(keys, " | ", "\n") + "\n```\n" + text + "\n")
	}
	return b.String()
}

func echoVocabulary() *planner.Vocabulary {
	type input struct {
		Text string `json:"text"`
	}
	vocabulary := &planner.Vocabulary{}
	echo := func(_ context.Context, in input) (string, error) { return in.Text, nil }
	planner.AddAction(vocabulary, "echo", echo)
	planner.AddAction(vocabulary, "save", echo).Writes = true
	return vocabulary
}

// compile takes a skill, which may call a second one by the name "other".
func compile(t *testing.T, main string, other ...string) *planner.Plan {
	t.Helper()
	return compileIn(t, t.TempDir(), map[string]string{"main": main, "other": strings.Join(other, "")}, echoVocabulary())
}

func compileIn(t *testing.T, workspace string, texts map[string]string, vocabulary *planner.Vocabulary) *planner.Plan {
	t.Helper()
	skills := fstest.MapFS{}
	for name, text := range texts {
		skills[name+"/SKILL.md"] = &fstest.MapFile{Data: []byte(text)}
	}
	library, err := skill.NewLibrary(skill.Places{Workspace: workspace, Skills: skills, Agents: fstest.MapFS{
		"critic.md": {Data: []byte("---\nname: critic\ndescription: Judges\nmodel: small\n---\nYou judge.")},
		"quoter.md": {Data: []byte("---\nname: quoter\ndescription: Quotes\n---\nYou judge $ARGUMENTS.")},
	}})
	if err != nil {
		t.Fatal(err)
	}
	main, err := library.Skill("builtin:main", nil)
	if err != nil {
		t.Fatal(err)
	}
	plan, problems := planner.Compile(main, library, vocabulary)
	if plan == nil {
		t.Fatalf("%v\n%s", problems, strings.Join(slices.Sorted(maps.Values(texts)), "\n\n"))
	}
	return plan
}

func exited(code int, stdout string) any {
	return map[string]any{"code": code, "stdout": stdout, "stderr": ""}
}

type runnerFunc func(context.Context, *Job) (any, error)

func (f runnerFunc) Run(ctx context.Context, job *Job) (any, error) { return f(ctx, job) }

// defaultAnswer is the scripted answer to a task: its path, or yes.
func defaultAnswer(job *Job) any {
	switch {
	case job.Command != nil:
		return exited(0, job.Path+"\n")
	case job.Question != nil:
		return true
	}
	return job.Path
}

// A finishedRun is a finished run.
type finishedRun struct {
	Result
	events []Event
	tasks  map[string]*Task // the last at each path
	order  []string         // in which the Runner got them
}

// try runs a plan. Without a Runner every task gets its usual answer.
func try(ctx context.Context, t *testing.T, plan *planner.Plan, options Options) finishedRun {
	t.Helper()
	var mu sync.Mutex
	tr, runner := finishedRun{tasks: map[string]*Task{}}, options.Runner
	options.Observe = func(e Event) { tr.events = append(tr.events, e) }
	options.Runner = runnerFunc(func(ctx context.Context, job *Job) (any, error) {
		mu.Lock()
		tr.tasks[job.Path], tr.order = job.Task, append(tr.order, job.Path)
		mu.Unlock()
		if runner == nil {
			return defaultAnswer(job), nil
		}
		return runner.Run(ctx, job)
	})
	var err error
	if tr.Result, err = Run(ctx, plan, options); err != nil {
		t.Error(err)
	}
	checkAllFinish(t, tr.events)
	return tr
}

func (tr finishedRun) paths(kind EventKind, status Status) []string {
	var paths []string
	for _, e := range tr.events {
		if e.Kind == kind && e.Status == status {
			paths = append(paths, e.Path)
		}
	}
	slices.Sort(paths)
	return paths
}

func (tr finishedRun) expect(t *testing.T, status Status, message string) {
	t.Helper()
	if tr.Status != status || (tr.Err == nil) != (message == "") || tr.Err != nil && !strings.Contains(tr.Err.Error(), message) {
		t.Errorf("the run is %s with error %v, want %s with %q", tr.Status, tr.Err, status, message)
	}
}

func checkAllFinish(t *testing.T, events []Event) {
	t.Helper()
	running := map[string]bool{}
	for _, e := range events {
		switch e.Kind {
		case StepStarted:
			if running[e.Path] {
				t.Errorf("%s started while it was running", e.Path)
			}
			running[e.Path] = true
		case StepFinished:
			delete(running, e.Path)
		}
	}
	for path := range running {
		t.Errorf("%s started and never finished", path)
	}
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

// A manualRun is a run in a synctest bubble, whose tasks wait until the test ends them.
type manualRun struct {
	t      *testing.T
	cancel context.CancelCauseFunc
	done   chan finishedRun

	mu      sync.Mutex
	waiting map[string]chan error
}

func runManually(t *testing.T, text string, concurrency int, drive func(*manualRun)) {
	t.Helper()
	plan := compile(t, text)
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithCancelCause(t.Context())
		defer cancel(nil)
		s := &manualRun{t: t, cancel: cancel, done: make(chan finishedRun, 1), waiting: map[string]chan error{}}
		go func() { s.done <- try(ctx, t, plan, Options{Runner: s, Concurrency: concurrency}) }()
		drive(s)
	})
}

func (s *manualRun) Run(ctx context.Context, job *Job) (any, error) {
	end := make(chan error)
	s.mu.Lock()
	s.waiting[job.Path] = end
	s.mu.Unlock()
	defer func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.waiting, job.Path)
	}()
	select {
	case err := <-end:
		return defaultAnswer(job), err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// running checks which tasks are under way once nothing else can move.
func (s *manualRun) running(paths ...string) {
	s.t.Helper()
	synctest.Wait()
	if got := slices.Sorted(maps.Keys(s.waiting)); !slices.Equal(got, paths) {
		s.t.Fatalf("running %q, want %q", got, paths)
	}
}

// end has a task succeed or fail, and checks which are under way after that.
func (s *manualRun) end(path string, err error, running ...string) {
	s.t.Helper()
	synctest.Wait()
	s.waiting[path] <- err
	s.running(running...)
}
