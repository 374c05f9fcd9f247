package journal

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"skillrun/engine"
	"skillrun/internal/lang/ir"
	"skillrun/internal/lang/shape"
	"skillrun/internal/lang/toolname"
	"skillrun/internal/run/store"
)

// When a skill is mended between a run and its resume, an unchanged task keeps its key, and is recalled as always.
// A changed one has a new key, and would simply run. This file finds what such a task did before, so that
// the person hears of it, and is asked before a write is repeated.

// A Mend is what the changes to a run's skill have done to its steps, by their paths in the plan.
type Mend struct {
	Gone  map[string]bool `json:"gone,omitempty"` // true for a writer
	Added map[string]bool `json:"added,omitempty"`
	// Writers is set only in the resume that brings a change. One that succeeded, and whose result did not fit, may fit now.
	Writers map[string]bool `json:"-"`
}

// Earlier is the work that a run with a mended skill did before this resume.
type Earlier struct {
	Mend
	steps  map[string]*earlierStep // by the path in the plan
	passed map[string]bool         // the paths that have ended well

	claimed, told sync.Map    // the keys that a task of this resume has taken; the steps that the person has heard of
	wrote         atomic.Bool // a writer has run, so what commands read before may be stale
	asking        sync.Mutex
	answers       map[string]bool // by step, for all its items and rounds
}

// An earlierStep has the work of one step, by ir.Counters.
type earlierStep struct {
	work map[string]work
	last work
}

// A work is a task's entry. Without a Key it stands for an agent that made writing calls, and did not finish.
type work struct {
	store.Entry
	logged bool // its agent's writes are known one by one, so another try at its path repeats none
}

// ReopenMended is [Reopen] for a run whose skill has changed.
func ReopenMended(s *store.Store, info store.Info, mend Mend) (*store.Run, *Earlier, error) {
	run, err := reopen(s, info, &mend)
	if err != nil {
		return nil, nil, err
	}
	earlier, err := readEarlier(s, info.ID, mend)
	if err != nil {
		return nil, nil, errors.Join(err, run.End(info.Status, info.Error, info.Result, info.Usage))
	}
	return run, earlier, nil
}

func readEarlier(s *store.Store, id string, mend Mend) (*Earlier, error) {
	e := &Earlier{Mend: mend, steps: map[string]*earlierStep{}, passed: map[string]bool{}, answers: map[string]bool{}}
	began := map[string]bool{}
	err := Replay(s, id, func(event engine.Event) {
		if event.Kind == engine.StepFinished && event.Status == engine.OK {
			e.passed[event.Path] = true
		} else if event.Kind == engine.ToolCalled && toolname.Writes(event.Title) {
			began[outermostJob(event.Path)] = true
		}
	})
	if err != nil {
		return nil, err
	}
	entries, err := s.Entries(id)
	logged := map[string]bool{}
	for _, entry := range entries {
		if path, _, _ := strings.Cut(entry.Path, "@"); strings.HasPrefix(entry.Key, writePrefix) {
			logged[path] = true
		}
	}
	for path := range began {
		e.add(work{store.Entry{Path: path}, logged[path]})
	}
	for _, entry := range entries {
		var rec struct{ Done bool }
		if strings.HasPrefix(entry.Key, taskPrefix) && ir.Caller(entry.Path) == "" &&
			(entry.State != store.Failed || e.passed[entry.Path] && json.Unmarshal(entry.Value, &rec) == nil && rec.Done) {
			entry.Value = nil // it is read again if it is needed
			e.add(work{Entry: entry})
		}
	}
	return e, err
}

func outermostJob(path string) string {
	for ir.Caller(path) != "" {
		path = ir.Caller(path)
	}
	return path
}

// stepOf returns the path in the plan of the step that a task belongs to.
func stepOf(path string) string {
	step, _ := ir.CutInline(ir.PlanPath(path))
	return step
}

func (e *Earlier) add(w work) {
	step := cmp.Or(e.steps[stepOf(w.Path)], &earlierStep{work: map[string]work{}})
	step.work[ir.Counters(w.Path)], step.last, e.steps[stepOf(w.Path)] = w, w, step
}

// find returns what a step did for the same item and round as a path has, unless a task has taken that.
// If a loop was put around it or taken away, any of its work may be the same.
func (e *Earlier) find(step, path string) (w work, found bool) {
	s := e.steps[step]
	if s == nil {
		return w, false
	}
	if w, found = s.work[ir.Counters(path)]; !found && ir.Counters(ir.FirstPath(path)) != ir.Counters(ir.FirstPath(s.last.Path)) {
		_, isInline := ir.CutInline(path)
		_, wasInline := ir.CutInline(s.last.Path)
		w, found = s.last, isInline == wasInline
	}
	_, taken := e.claimed.Load(w.Key)
	return w, found && !taken
}

// claim reports whether no task of this resume has had an entry yet.
func (e *Earlier) claim(key string) bool {
	_, taken := e.claimed.LoadOrStore(key, true)
	return !taken
}

// reconcile prepares the entry of a task of a mended skill.
func (r *recorder) reconcile(ctx context.Context, job *engine.Job, key string) error {
	e, step := r.options.Earlier, stepOf(job.Path)
	if e == nil || job.Question != nil || job.Isolation != nil || ir.Caller(job.Path) != "" { // an agent's own log covers what it calls
		return nil
	}
	entry, found, err := r.storage.read(key)
	if err != nil {
		return err
	}
	if found {
		if e.claim(key); job.Command != nil && !job.Writes && job.Worktree == nil && e.wrote.Load() && (entry.State == store.Done || e.passed[job.Path]) {
			e.tell(job, "as a step above it has written since")
			return r.markUndone(job, key)
		}
		return nil
	}
	if same, err := r.sameWork(job); same != "" || err != nil {
		return cmp.Or(err, r.copyEntry(same, key, job.Path))
	}
	old, did := e.find(step, job.Path)
	for _, gone := range slices.Sorted(maps.Keys(e.Gone)) {
		if !did && e.Added[step] && e.Gone[gone] && job.Writes {
			old, did = e.find(gone, job.Path)
		}
	}
	switch {
	case !did || old.logged && old.Path == job.Path:
		did = false
	case old.State == store.Started: // the person is asked about it as about any that was cut off
		return r.copyEntry(old.Key, key, job.Path)
	case job.Writes:
		if again, err := r.askToRedo(ctx, job, old); err != nil {
			return err
		} else if !again {
			return r.keep(job, key, old)
		}
	}
	if job.Worktree != nil && e.passedAround(job.Path) {
		return engine.Fatal(errors.New("it cannot run, as its work in a worktree was done before the skill changed; undo that change, or start a new run"))
	}
	if job.Writes {
		e.wrote.Store(true)
	}
	if did {
		e.tell(job, "as it, or what it is given, has changed")
	}
	if !did || !job.Writes {
		return nil
	}
	return r.markUndone(job, key) // so that the next resume does not ask again
}

// markUndone gives a task an entry that says that it has yet to run. It is written at once, as it is read next.
func (r *recorder) markUndone(job *engine.Job, key string) error {
	return r.save(unit{key: key, path: job.Path, writes: true}, store.Failed, record{})
}

// passedAround reports whether a path, or one that it lies in, has ended well.
func (e *Earlier) passedAround(path string) bool {
	return e.passed[path] || slices.ContainsFunc(slices.Collect(ir.Around(path)), func(outer string) bool { return e.passed[outer] })
}

// sameWork returns the key of an entry that is the task's in all but its path: its step was renamed, or its item has moved.
func (r *recorder) sameWork(job *engine.Job) (key string, err error) {
	e, task := r.options.Earlier, *job.Task
	for gone := range e.Gone {
		if old, found := e.find(gone, job.Path); found {
			if task.Path = old.Path; Key(&task) == old.Key && e.claim(old.Key) {
				return old.Key, nil
			}
		}
	}
	var moved position
	if found, err := readValue(r.storage, positionPrefix+workOf(job), &moved); !found || moved.Path == job.Path {
		return "", err
	}
	if old, found := e.find(stepOf(moved.Path), moved.Path); found && old.Key == moved.Key && e.claim(old.Key) {
		return old.Key, nil
	}
	return "", nil
}

// askToRedo asks about a writer that would do again what it, or a step that is gone, has done. One answer holds for all its items.
func (r *recorder) askToRedo(ctx context.Context, job *engine.Job, old work) (bool, error) {
	e, step := r.options.Earlier, ir.PlanPath(job.Path)
	e.asking.Lock()
	defer e.asking.Unlock()
	if again, answered := e.answers[step]; answered {
		return again, nil
	}
	question := fmt.Sprintf("`%s` has finished, and since then it or what it is given has changed. Run it again? No keeps what it gave.", step)
	if was := ir.PlanPath(old.Path); was != step {
		question = fmt.Sprintf("`%s` is new, and may repeat the writes of `%s`, which is gone from the skill. Run it? No goes on without it.", step, was)
	} else if old.Key == "" {
		question = fmt.Sprintf("`%s` had begun to write before the skill changed, and may repeat that. Run it again? No goes on without it.", step)
	}
	again, err := r.confirm(ctx, step, question)
	if err == nil {
		e.answers[step] = again
	}
	return again, err
}

// keep gives a task that is not to run the result that it had, or has it skipped if there is none of the right kind.
func (r *recorder) keep(job *engine.Job, key string, old work) error {
	entry, found, err := r.storage.read(old.Key)
	var rec record
	if err != nil {
		return err
	} else if !found || stepOf(old.Path) != stepOf(job.Path) || json.Unmarshal(entry.Value, &rec) != nil || !fits(job, rec.Value.Value) {
		rec = record{Skipped: true}
	}
	return r.save(unit{key: key, path: job.Path, writes: true}, store.Done, rec)
}

// fits reports whether a task could have given a value.
func fits(job *engine.Job, value any) bool {
	status, _ := value.(map[string]any)
	if job.Prompt == nil {
		return (job.Command != nil) == (status["code"] != nil && status["stdout"] != nil)
	}
	_, err := cmp.Or(shape.Unwrap(job.Prompt.Output), shape.String).Conform(value)
	return err == nil
}

// tell says, once for each step, that it is done again.
func (e *Earlier) tell(job *engine.Job, why string) {
	if _, told := e.told.LoadOrStore(stepOf(job.Path), true); !told {
		job.Emit(engine.Event{Kind: engine.Warned, Message: "is done again, " + why})
	}
}
