package temporal

import (
	"errors"

	"skillrun/engine"
	"skillrun/internal/lang/shape"
	"skillrun/internal/run/journal"
)

// An outcome is how a task ended, or the question that it cannot go on without.
type outcome struct {
	Value    journal.Exact `json:"value,omitzero"`
	Error    journal.Exact `json:"error,omitzero"`
	Kind     string        `json:"kind,omitempty"` // of the error
	Question *question     `json:"question,omitempty"`
}

// The kinds of errors that the scheduler tells apart.
const (
	skipped = "skipped"
	paused  = "paused"
	fatal   = "fatal"
	short   = "shortfall"
)

// A question is put by a step, by an agent, or about a writer that was cut off.
type question struct {
	Path string `json:"path"`
	engine.Question
}

// An unanswered is the error with which a task gives its worker back until the answer has come.
type unanswered struct{ question }

func (u unanswered) Error() string { return "paused for an answer: " + u.Text }
func (unanswered) Unwrap() error   { return engine.ErrPaused }

func outcomeOf(value any, err error) outcome {
	if err == nil {
		return outcome{Value: journal.Exact{Value: value}}
	}
	if u, ok := errors.AsType[unanswered](err); ok {
		return outcome{Question: &u.question}
	}
	o := outcome{Error: journal.Exact{Value: err.Error()}}
	switch shortfall, fellShort := errors.AsType[*engine.Shortfall](err); {
	case fellShort:
		o.Kind, o.Value.Value = short, shortfall.Value
	case errors.Is(err, engine.ErrSkipped):
		o.Kind = skipped
	case errors.Is(err, engine.ErrPaused):
		o.Kind = paused
	case engine.Halts(err):
		o.Kind = fatal
	}
	return o
}

func (o outcome) err() error {
	if o.Error.Value == nil {
		return nil
	}
	err := errors.New(shape.Text(o.Error.Value))
	switch o.Kind {
	case short:
		return &engine.Shortfall{Value: o.Value.Value, Reason: err.Error()}
	case skipped:
		return engine.ErrSkipped
	case paused:
		return pause{err}
	case fatal:
		return engine.Fatal(err)
	}
	return err
}

// A pause is engine.ErrPaused in a task's own words.
type pause struct{ error }

func (pause) Unwrap() error { return engine.ErrPaused }
