// Package timeline works out from a run's events what each step did, and when.
// A [State] is the least that a view needs of one step, and a [Trace] is all that is known of every step.
//
// A trace's clock counts from the first event and stands still between a run's end and its
// resume. A step that a resume recalls keeps the time and the conversation that it really had.
package timeline

import (
	"slices"
	"time"

	"skillrun/engine"
	"skillrun/internal/lang/ir"
)

const (
	// Resumed is the kind of the event that a resume stores before all others.
	Resumed engine.EventKind = "resumed"
	// Running is the status of a run or a step that is still under way.
	Running engine.Status = "running"
)

// A Trace is a run, step by step. It is complete once it is closed.
type Trace struct {
	Steps   []*Step // all of them, in the skill's order
	Elapsed time.Duration
	Pauses  []Pause

	byPath map[string]*Step
	latest time.Time
}

// A Pause is the time before a resume, which the clock leaves out.
type Pause struct {
	At     time.Duration `json:"at"`
	Length time.Duration `json:"length"`
}

// New returns the trace of a run in which nothing has happened yet.
func New() *Trace { return &Trace{byPath: map[string]*Step{}} }

// Step returns the step at a path, or nil.
func (t *Trace) Step(path string) *Step { return t.byPath[path] }

// Observe folds an event in.
func (t *Trace) Observe(e engine.Event) {
	var passed time.Duration
	if !t.latest.IsZero() {
		passed = max(0, e.Time.Sub(t.latest))
	}
	if e.Time.After(t.latest) { // events from several machines are not in the order of their clocks
		t.latest = e.Time
	}
	if e.Kind == Resumed {
		t.blockRunning()
		t.Pauses = append(t.Pauses, Pause{t.Elapsed, passed})
		return
	}
	t.Elapsed += passed

	path, inline := ir.CutInline(e.Path)
	if path == "" || inline && e.Kind == engine.Recalled {
		return
	}
	s := t.byPath[path]
	if s == nil {
		s = &Step{Path: path}
		t.byPath[path] = s
	}
	if s.Order == nil && e.Order != nil {
		s.Title, s.Kind = e.Title, ir.Kind(e.Step)
		t.Steps = append(t.Steps, s)
	}
	s.observe(e, t.Elapsed, len(t.Pauses))
}

// blockRunning marks as blocked the steps that were under way when the events stopped.
func (t *Trace) blockRunning() {
	for _, s := range t.Steps {
		if s.Status == Running {
			s.observe(engine.Event{Kind: engine.StepFinished, Status: engine.Blocked}, t.Elapsed, len(t.Pauses))
		}
	}
}

// Close ends the trace of a run with that status. If it is Running, what is under way lasts until now.
func (t *Trace) Close(status engine.Status, now time.Time) {
	if status != Running {
		t.blockRunning()
	} else if !t.latest.IsZero() {
		t.Elapsed += max(0, now.Sub(t.latest))
	}
	slices.SortStableFunc(t.Steps, func(a, b *Step) int { return slices.Compare(a.Order, b.Order) })
	for _, s := range t.Steps {
		if s.Status == Running {
			s.advance(t.Elapsed)
			s.End = t.Elapsed
		}
		s.mergeAttempts()
		for path := range ir.Around(s.Path) {
			if parent := t.byPath[path]; parent != nil && parent.Order != nil {
				parent.addChild(s)
				break
			}
		}
	}
	for _, s := range slices.Backward(t.Steps) {
		if s.Parent != nil {
			s.Parent.Usage.Add(s.Usage)
			s.Parent.End = max(s.Parent.End, s.End)
		}
	}
	t.markCriticalPath()
}
