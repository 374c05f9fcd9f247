package skilltest

import (
	"context"
	"path/filepath"
	"sync"

	"skillrun/engine"
	"skillrun/internal/lang/definition"
	"skillrun/internal/lang/ir"
	"skillrun/internal/lang/syntax"
	"skillrun/planner"
)

// A Trial is one run of an eval's case, in which the prompts and commands that have no answer are really done.
// Its caller does the run: it calls SetUp, uses the Trial as a part of the run's journal, and last calls Check.
type Trial struct {
	Repository string   // the absolute path of a clone, or ""
	Statements []string // for a judge
	Defects    []Defect // nil unless the case has the key, and empty for a change that has none
	// LeftOut has the lines of the expectations that do not fit this version of the skill.
	LeftOut []int

	c     *testCase
	file  definition.Location
	other bool // the case was written for another version of the skill
	// lostAnswer says that an answer was left out. It may have stood in for a command that must not run, so none does.
	lostAnswer bool

	mu    sync.Mutex // guards the trace, as agents emit events while tasks are admitted
	trace *trace
}

// NewTrial returns a trial that asks for nothing yet, of a plan that was compiled to work in dir.
func NewTrial(plan *planner.Plan, dir, arguments string) *Trial {
	t := &Trial{c: newCase(&workspace{dir: dir, scratch: filepath.Join(filepath.Dir(dir), "scratch"), plan: plan, taken: map[gateBranch]bool{}})}
	t.c.trial, t.c.arguments, t.trace = t, arguments, t.c.newTrace(nil)
	return t
}

// Read reads the trial's case from a file. With other set, the plan is not of the version that the case was
// written for, and the inputs, answers and expectations that name what it lacks are left out.
func (t *Trial) Read(file definition.Location, other bool) syntax.Diagnostics {
	t.file, t.other = file, other
	c := t.c
	c.readFile(file)
	if !other && !t.ChecksAnything() && !c.problems.Failed() {
		c.problems.Errorf(c.text, "this case checks nothing; list conditions under `expect`, statements under `judge` or known `defects`, or give a `status`")
	}
	if t.Repository != "" && (c.fixtures.files != nil || c.fixtures.branches != nil) {
		c.problems.Errorf(c.place("files", "branches"), "a case with a `repository` starts from that; put what it adds under `change`")
	}
	return syntax.Diagnostics(c.problems).Sorted()
}

// AddFile adds a file to those that the trial starts with.
func (t *Trial) AddFile(name, content string) {
	t.c.fixtures.files = append(t.c.fixtures.files, file{path: name, content: content})
}

// Given returns what the case gives to the skill.
func (t *Trial) Given() (arguments string, inputs map[string]any) { return t.c.arguments, t.c.inputs }

// ChecksAnything reports whether the case says anything that a run could fail to meet.
func (t *Trial) ChecksAnything() bool {
	_, hasStatus := t.c.keys["status"]
	return hasStatus || t.c.expectations != nil || t.Statements != nil || t.Defects != nil
}

// Messages returns what the stop and fail steps showed, once the run has been checked.
func (t *Trial) Messages() string { return t.trace.messages() }

// SetUp makes the trial's workspace.
func (t *Trial) SetUp(ctx context.Context) error {
	t.c.fixtures.repository = t.Repository
	return t.c.setUp(ctx, t.c.fixtures)
}

// Admit is as in engine.Journal. A case knows nothing of the tasks of delegates.
func (t *Trial) Admit(task *engine.Task) {
	if ir.Caller(task.Path) == "" {
		t.mu.Lock()
		defer t.mu.Unlock()
		t.trace.Admit(task)
	}
}

// Observe takes the run's events.
func (t *Trial) Observe(e engine.Event) {
	if ir.Caller(e.Path) == "" {
		t.mu.Lock()
		defer t.mu.Unlock()
		t.trace.observe(e)
	}
}

// Do is as in engine.Journal. It gives a scripted answer, or else calls do unless the task is a question or an action that needs one.
func (t *Trial) Do(ctx context.Context, job *engine.Job, do func() (any, error)) (any, error) {
	if job.Isolation != nil {
		return do()
	}
	task := &task{Task: job.Task}
	if ir.Caller(job.Path) == "" {
		task = t.trace.taskOf(job.Task)
		if a := t.c.answerTo(task); a != nil {
			return t.c.play(ctx, a, task)
		}
	}
	if !t.c.mayRun(task) {
		return nil, errUnanswered
	}
	return do()
}

// Check compares the run that has ended with the case's status and expectations. The problems are the case's own faults.
func (t *Trial) Check(result engine.Result) (failures []Failure, problems syntax.Diagnostics) {
	t.trace.end(result)
	if t.c.reportMissing(t.trace); t.c.problems.Failed() {
		return nil, syntax.Diagnostics(t.c.problems).Sorted()
	}
	return t.c.check(t.trace), nil
}
