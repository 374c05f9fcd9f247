package timeline

import (
	"slices"
	"time"

	"skillrun/engine"
	"skillrun/internal/lang/ir"
)

// A Step is one step, item or round, over all of its attempts and resumes. Its JSON is a part of `show RUN PATH --json`.
type Step struct {
	Path  string  `json:"path"`
	Title string  `json:"title"`
	Item  string  `json:"item,omitempty"` // its name, for an item of a loop
	Kind  ir.Kind `json:"kind"`

	State
	Critical     bool         `json:"critical"`        // it is a task on the critical path
	After        string       `json:"after,omitempty"` // the path of the step that it waited for last
	When         *Gate        `json:"when,omitempty"`
	Until        *Gate        `json:"until,omitempty"`
	Conditionals []Gate       `json:"conditionals,omitempty"` // in its `value` or its `for`
	Filled       string       `json:"filled,omitempty"`       // its question, or its command with the values in their places
	Notes        []string     `json:"notes,omitempty"`
	Usage        engine.Usage `json:"usage"` // with that of the steps under it
	Attempts     []*Attempt   `json:"attempts,omitempty"`
	Value        any          `json:"value"`

	Loop       bool          `json:"-"` // it is a `for` or an `until` as a whole
	Parent     *Step         `json:"-"`
	Steps      []*Step       `json:"-"` // those directly under it, a prompt's delegates too
	FannedOut  bool          `json:"-"` // it is a `for` whose list is known
	Width      int           `json:"-"` // the length of that list
	Started    bool          `json:"-"`
	Start, End time.Duration `json:"-"`
	Spans      []*Span       `json:"-"` // of a task

	previous engine.Status // how it ended before it was started again
	recalled bool          // the outcome under way comes from the journal
	steered  []string
	items    []any // the names of its items
}

// A Gate is a condition, and whether it held.
type Gate struct {
	Condition string `json:"condition"`
	Holds     bool   `json:"holds"`
	Why       string `json:"why,omitempty"`
}

// IsTask reports whether the step does work of its own, which takes time.
func (s *Step) IsTask() bool { return !s.Loop && s.Kind.IsTask() }

// Fired reports whether it is a `fail` step that did its work, which the engine reports as ok.
func (s *Step) Fired() bool { return !s.Loop && s.Kind == ir.Fail && s.Status == engine.OK }

// addChild puts a step directly under s.
func (s *Step) addChild(inner *Step) {
	inner.Parent, s.Steps = s, append(s.Steps, inner)
	if i := inner.Order[len(inner.Order)-1]; i < len(s.items) && ir.IsItem(inner.Path) {
		inner.Item, _ = s.items[i].(string)
	}
}

func (s *Step) observe(e engine.Event, now time.Duration, resumes int) {
	before := s.Status
	s.advance(now)
	s.Observe(e)
	s.Usage.Add(e.Usage)
	switch e.Kind {
	case engine.StepStarted:
		s.previous = before
		s.start(e, now, resumes)
	case engine.StepFinished:
		s.finish(e, before, now)
	case engine.Gated:
		s.gate(e)
	case engine.FannedOut:
		s.FannedOut, s.Width = true, e.Count
		s.items, _ = e.Value.([]any)
	case engine.Filled:
		s.Filled, _ = e.Value.(string)
	case engine.Recalled:
		s.recalled = true
	case engine.Retried:
		s.retry(e, now)
	case engine.Noticed, engine.Warned, engine.Patched:
		if e.Message != "" && !slices.Contains(s.Notes, e.Message) {
			s.Notes = append(s.Notes, e.Message)
		}
	case engine.Steered:
		s.steered = append(s.steered, e.Message)
	case engine.Prompted:
		s.enter(Model, now)
		s.addMessages(e)
	case engine.ModelCalled:
		s.enter(Tools, now)
		s.addMessages(e)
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

func (s *Step) start(e engine.Event, now time.Duration, resumes int) {
	if !s.Started {
		s.Started, s.Start, s.After = true, now, e.After
	}
	s.Loop, s.recalled = e.Loop, false
	if s.IsTask() {
		s.Spans = append(s.Spans, &Span{step: s, resumes: resumes, Phases: []Phase{{firstActivity[s.Kind], now, now}}})
	}
}

func (s *Step) retry(e engine.Event, now time.Duration) {
	// A group is never recalled: a resume goes through its attempts again.
	if replayed := s.recalled || !s.IsTask() && s.previous != "" && e.Count <= len(s.Attempts); !replayed {
		s.endAttempt(e.Message)
	}
	s.recalled = false
	s.enter(firstActivity[s.Kind], now)
}

func (s *Step) finish(e engine.Event, before engine.Status, now time.Duration) {
	worked := before == Running && s.IsTask()
	if before != Running {
		s.previous = before
	}
	s.Value = e.Value
	switch {
	case worked && s.recalled && len(s.Spans) > 1: // a recalled task keeps the time of its real run
		s.Spans = s.Spans[:len(s.Spans)-1]
	case worked:
		s.End = now
		s.endAttempt(e.Message)
	case s.Status != s.previous || s.Status == engine.Blocked:
		s.End = now
	}
	if !s.Started {
		s.Start = s.End
	}
}
