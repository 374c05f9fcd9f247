package timeline

import "skillrun/engine"

// A State is how far a step, an item or a round has come. After a retry it is that of the last attempt.
// A view that must stay small keeps only this of each step, and a [Trace] keeps the rest too.
type State struct {
	Status  engine.Status `json:"status"` // empty before it starts, and then Running until it ends
	Error   string        `json:"error,omitempty"`
	Cause   string        `json:"cause,omitempty"` // the step under it where its error arose
	Excused bool          `json:"-"`               // it failed, and the run went on
	Order   []int         `json:"-"`               // its place, top to bottom
}

// Observe folds in one of the step's own events.
func (s *State) Observe(e engine.Event) {
	if s.Order == nil {
		s.Order = e.Order
	}
	switch e.Kind {
	case engine.StepStarted:
		s.Status = Running
	case engine.StepFinished:
		s.Status, s.Error, s.Cause, s.Excused = e.Status, e.Message, e.Cause, e.Excused
		if s.Cause == e.Path {
			s.Cause = ""
		}
	}
}

// FellShort reports whether it is ok, although it or a step under it did not do all of its work. Error says why.
func (s *State) FellShort() bool { return s.Status == engine.OK && s.Error != "" }

// HasProblem reports whether it failed or fell short.
func (s *State) HasProblem() bool { return s.Status == engine.Failed || s.FellShort() }
