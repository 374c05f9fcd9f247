package trace

import (
	"slices"
	"strings"
	"time"

	"skillrun/engine"
	"skillrun/internal/ir"
)

// A Step is one step, item or round, over all of its attempts and resumes.
type Step struct {
	Path, Title string
	Kind        ir.Kind
	Loop        bool // it is a `for` or an `until` as a whole
	Parent      *Step
	Steps       []*Step // those directly under it, a prompt's delegates too

	Status       engine.Status
	Error        string
	Cause        string // the path at which its failure arose
	Excused      bool
	When, Until  *Gate
	Conditionals []Gate // in its `value` or its `for`
	After        string // the path of the step that it waited for last
	Notes        []string
	Value        any
	Attempts     []*Attempt
	Usage        engine.Usage // with that of the steps under it

	Started    bool
	Start, End time.Duration
	Spans      []*Span // of a task

	order    []int
	ended    engine.Status // how it ended before it was started again
	recalled bool          // the outcome under way comes from the journal
	steered  []string
	items    []any // their names
}

// A Gate is how a condition fell.
type Gate struct {
	Condition string `json:"condition"`
	Holds     bool   `json:"holds"`
	Why       string `json:"why,omitempty"`
}

// IsTask reports whether the step does work of its own, which takes time.
func (s *Step) IsTask() bool {
	return !s.Loop && slices.Contains([]ir.Kind{ir.Prompt, ir.Run, ir.Uses, ir.Ask}, s.Kind)
}

// Item names the item that the step is for, if it is one of a loop and its name is known.
func (s *Step) Item() (name string) {
	if s.Parent == nil {
		return ""
	}
	if i := s.order[len(s.order)-1]; i < len(s.Parent.items) {
		name, _ = s.Parent.items[i].(string)
	}
	return name
}

// PlanPath is the step's path in the plan, which has no items and no rounds.
func (s *Step) PlanPath() string {
	ids := strings.Split(s.Path, ".")
	for i, id := range ids {
		if end := strings.IndexAny(id, "[#"); end >= 0 && !strings.Contains(id, "/") {
			ids[i] = id[:end]
		}
	}
	return strings.Join(ids, ".")
}

func (s *Step) observe(e engine.Event, now time.Duration, sitting int) {
	s.Usage.Add(e.Usage)
	switch e.Kind {
	case engine.StepStarted:
		s.start(e, now, sitting)
	case engine.StepFinished:
		s.finish(e, now)
	case engine.Gated:
		s.gate(e)
	case engine.FannedOut:
		s.items, _ = e.Value.([]any)
	case engine.Recalled:
		s.recalled = true
	case engine.Retried:
		s.retry(e, now)
	case engine.Noticed, engine.Warned:
		if !slices.Contains(s.Notes, e.Message) {
			s.Notes = append(s.Notes, e.Message)
		}
	case engine.Steered:
		if !slices.Contains(s.steered, e.Message) {
			s.steered = append(s.steered, e.Message)
		}
	case engine.Prompted:
		s.enter(Model, now)
		s.converse(e)
	case engine.ModelCalled:
		s.enter(Tools, now)
		s.converse(e)
	}
}

func (s *Step) gate(e engine.Event) {
	switch gate := (Gate{e.Condition, e.Holds, e.Message}); {
	case e.Title == "when":
		s.When = &gate
	case e.Title == "until":
		s.Until = &gate
	case !slices.Contains(s.Conditionals, gate):
		s.Conditionals = append(s.Conditionals, gate)
	}
}

func (s *Step) start(e engine.Event, now time.Duration, sitting int) {
	if !s.Started {
		s.Started, s.Start, s.After = true, now, e.After
	}
	s.ended, s.Status, s.Loop, s.recalled = s.Status, Running, e.Loop, false
	if s.IsTask() {
		s.Spans = append(s.Spans, &Span{step: s, sitting: sitting, open: true, Phases: []Phase{{s.firstActivity(), now, now}}})
	}
}

func (s *Step) firstActivity() Activity {
	switch s.Kind {
	case ir.Prompt:
		return Queued
	case ir.Ask:
		return Person
	}
	return Work
}

func (s *Step) retry(e engine.Event, now time.Duration) {
	// A group is never recalled: a resume goes through its attempts again.
	if replayed := s.recalled || !s.IsTask() && s.ended != "" && e.Count <= len(s.Attempts); !replayed {
		s.endAttempt(e.Message)
	}
	s.recalled = false
	s.enter(s.firstActivity(), now)
}

func (s *Step) finish(e engine.Event, now time.Duration) {
	wasRunning := s.Status == Running
	if !wasRunning {
		s.ended = s.Status
	}
	s.Status, s.Error, s.Cause, s.Excused, s.Value = e.Status, e.Message, e.Cause, e.Excused, e.Value
	s.enter("", now)
	worked := wasRunning && s.IsTask()
	if worked {
		s.Spans[len(s.Spans)-1].open = false
	}
	switch {
	case worked && s.recalled && len(s.Spans) > 1:
		s.Spans = s.Spans[:len(s.Spans)-1]
	case worked:
		s.End = now
		s.endAttempt(e.Message)
	case s.Status != s.ended || s.Status == engine.Blocked:
		s.End = now
	}
	if !s.Started {
		s.Start = s.End
	}
}
