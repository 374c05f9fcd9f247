package skilltest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"sync"

	"skillrun/engine"
	"skillrun/internal/term"
	"skillrun/skill"
)

// A Past is a run that has ended.
type Past struct {
	ID        string
	Status    engine.Status
	Arguments string
	Inputs    map[string]any
	// Workspace, Scratch and Home are folders of the machine, which a case should not name.
	Workspace, Scratch, Home string
	// Outcome returns what came of a task.
	Outcome func(*engine.Task) (any, error)
}

// Save writes a past run as a new case of the suite's skill, and keeps it only if it passes.
func (s *Suite) Save(ctx context.Context, past Past, name string) (skill.Location, error) {
	file := s.Folder().Join(name + ".yaml")
	content, err := s.recount(ctx, past)
	if err != nil {
		return file, err
	}
	if err := create(file.Path(), content); errors.Is(err, os.ErrExist) {
		return file, fmt.Errorf("%s is there already; choose another name with --case", file)
	} else if err != nil {
		return file, err
	}
	trial := Suite{Skill: s.Skill, Cases: []skill.Location{file}, Partial: true, library: s.library}
	report, err := trial.Run(ctx)
	if err == nil && report.Cases[0].Status != Passed {
		err = fmt.Errorf("run %s is not saved, as its case would not pass:\n%s", past.ID, report.Text(term.Style{}))
	}
	if err != nil {
		_ = os.Remove(file.Path()) // the first error is the one to tell
	}
	return file, err
}

func create(path string, content []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	_, err = f.Write(content)
	return errors.Join(err, f.Close())
}

// recount plays the run again on its own outcomes, to learn its tasks and the results of its steps.
func (s *Suite) recount(ctx context.Context, past Past) ([]byte, error) {
	if !slices.Contains(endings.Choices, string(past.Status)) {
		return nil, fmt.Errorf("run %s is %s; let it end first, with `skillrun resume %[1]s`", past.ID, past.Status)
	}
	w, err := newWorkspace()
	if err != nil {
		return nil, err
	}
	defer w.remove()
	plan, problems := w.compile(s)
	if plan == nil {
		return nil, problems
	}
	if err := errors.Join(w.reset(), w.furnish(ctx, fixtures{})); err != nil {
		return nil, err
	}
	t, r := newTrace(plan, w.dir), &replay{past: past}
	t.result, err = engine.Run(ctx, plan, engine.Options{Arguments: past.Arguments, Inputs: past.Inputs, Scratch: past.Scratch, Journal: r, Observe: t.observe})
	if err == nil && (t.result.Status != past.Status || engine.Halts(t.result.Err)) {
		err = cmp.Or(t.result.Err, errors.New("it would now end as "+t.ending()))
	}
	if err != nil {
		return nil, fmt.Errorf("run %s cannot be played again on %s; if the skill has changed or the run broke off, run it anew: %w", past.ID, s.Skill.ID, err)
	}
	slices.SortFunc(r.outcomes, func(a, b outcome) int {
		return cmp.Or(slices.Compare(a.task.Order, b.task.Order), cmp.Compare(a.task.Path, b.task.Path), a.task.Attempt-b.task.Attempt)
	})
	return newWriter(past, t).write(r.outcomes)
}

// A replay is an engine.Journal that collects the outcomes which a case must script.
type replay struct {
	past     Past
	mu       sync.Mutex
	outcomes []outcome
}

type outcome struct {
	task  *engine.Task
	value any
	err   error
}

func (r *replay) Admit(*engine.Task) {}

func (r *replay) Do(_ context.Context, job *engine.Job, do func() (any, error)) (any, error) {
	value, err := r.past.Outcome(job.Task)
	// An action that gives the same in an empty workspace stays real, and so stays under test.
	if err == nil && isHarmless(job.Task) {
		if again, err := do(); err == nil && reflect.DeepEqual(again, value) {
			return value, nil
		}
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.outcomes = append(r.outcomes, outcome{job.Task, value, err})
	return value, err
}
