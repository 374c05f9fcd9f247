package temporal

import (
	"errors"

	"skillrun/engine"
	"skillrun/internal/lang/shape"
	"skillrun/internal/run/journal"
)

// A taskOutcome is how a task ended, or the question that it cannot go on without.
type taskOutcome struct {
	Value    journal.Lossless `json:"value,omitzero"`
	Error    journal.Lossless `json:"error,omitzero"`
	Kind     string           `json:"kind,omitempty"` // of the error
	Question *question        `json:"question,omitempty"`
}

// The kinds of errors that the scheduler tells apart.
const (
	kindSkipped   = "skipped"
	kindPaused    = "paused"
	kindFatal     = "fatal"
	kindShortfall = "shortfall"
	kindTooLarge  = "too large"
)

// A question is asked by a step, by an agent, or about a writer that was cut off.
type question struct {
	Path string `json:"path"`
	engine.Question
}

// An unansweredError is the error with which a task gives its worker back until the answer has come.
type unansweredError struct{ question }

func (u unansweredError) Error() string { return "paused for an answer: " + u.Text }
func (unansweredError) Unwrap() error   { return engine.ErrPaused }

func outcomeOf(value any, err error) taskOutcome {
	if err == nil {
		return taskOutcome{Value: journal.Lossless{Value: value}}
	}
	if u, ok := errors.AsType[unansweredError](err); ok {
		return taskOutcome{Question: &u.question}
	}
	o := taskOutcome{Error: journal.Lossless{Value: err.Error()}}
	switch shortfall, fellShort := errors.AsType[*engine.Shortfall](err); {
	case fellShort:
		o.Kind, o.Value.Value = kindShortfall, shortfall.Value
	case errors.Is(err, engine.ErrSkipped):
		o.Kind = kindSkipped
	case errors.Is(err, engine.ErrTooLarge):
		o.Kind = kindTooLarge
	case errors.Is(err, engine.ErrPaused):
		o.Kind = kindPaused
	case engine.Halts(err):
		o.Kind = kindFatal
	}
	return o
}

func (o taskOutcome) err() error {
	if o.Error.Value == nil {
		return nil
	}
	err := errors.New(shape.Text(o.Error.Value))
	switch o.Kind {
	case kindShortfall:
		return &engine.Shortfall{Value: o.Value.Value, Reason: err.Error()}
	case kindSkipped:
		return engine.ErrSkipped
	case kindTooLarge:
		return engine.ErrTooLarge
	case kindPaused:
		return pausedError{err}
	case kindFatal:
		return engine.Fatal(err)
	}
	return err
}

// A pausedError is engine.ErrPaused with a task's own message.
type pausedError struct{ error }

func (pausedError) Unwrap() error { return engine.ErrPaused }
